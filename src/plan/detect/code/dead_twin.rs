//! A branch, key or definition repeats an earlier one, so one of the two has no effect.

use super::*;
use crate::analysis::DiagnosticKind::{self, *};

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let hits = &file.facts.code.diagnostics;
    // A translation spells out each form, whether or not they differ.
    let is_logic = || is_product(file) && !says(&file.path, &["locale", "i18n"]);
    let first = hits.first().filter(|_| is_logic())?;
    let (line, (what, effect, _)) = (first.line, describe(first.kind));
    let notes = hits.iter().flat_map(|hit| {
        let (_, effect, original) = describe(hit.kind);
        [(hit.line, effect)]
            .into_iter()
            .chain(original.map(|line| (line, "the one that it repeats")))
    });
    // A branch that is never reached loses a case. The other kinds nearly always lose nothing.
    let loses_a_case = hits.iter().any(|hit| matches!(hit.kind, RepeatedCondition(_)));
    let impact = if loses_a_case { Impact::Users } else { Impact::Tidy };
    Some(Proposal {
        work_type: WorkType::Repair,
        impact,
        title: format!("Resolve the {what} in {}", file.label()),
        commit_type: "fix",
        why: format!(
            "Line {line} of {} {effect}, so what was written for one case never applies.",
            file.path
        ),
        instructions: format!(
            "`{}` has code that repeats its neighbour; the evidence lists each place. Work out from the \
             code around it and from `git log` whether the two were meant to differ. If so, put in what \
             was meant, with a test if the boundary holds any. If not, keep the one that takes effect.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: survey.with_tests(&file.path),
        non_goals: vec!["Restructuring the code around it."],
        real_problem: Rating::new(3, "The syntax shows it: one of the two changes nothing."),
        user_value: Rating::new(
            1,
            "It is a slip that hides a case, or dead code that seems to handle one.",
        ),
        reach: Reach::Code,
        scope: scope_of_places(hits.len()),
    })
}

/// What it is, what it does, and the line that it repeats.
fn describe(kind: DiagnosticKind) -> (&'static str, &'static str, Option<u32>) {
    match kind {
        RepeatedCondition(line) => ("repeated condition", "can never be reached", Some(line)),
        Redefinition(line) => {
            ("function defined twice", "replaces the first definition", Some(line))
        }
        RepeatedKey(line) => ("repeated key", "replaces the first value", Some(line)),
        SameBranches => ("identical branches", "does the same whatever its condition", None),
    }
}
