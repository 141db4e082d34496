//! A branch, key or definition repeats an earlier one, so one of the two has no effect.

use super::*;

pub struct DeadTwin;

impl Detector for DeadTwin {
    fn name(&self) -> &'static str {
        "dead_twin"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        parts.by_file(inspect)
    }
}

fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Lead> {
    let hits = file.diagnostics(|kind| match kind {
        DiagnosticKind::RepeatedCondition(first) => {
            Some(("repeated condition", "can never be reached", Some(first)))
        }
        DiagnosticKind::Redefinition(first) => {
            Some(("function defined twice", "replaces the first definition", Some(first)))
        }
        DiagnosticKind::RepeatedKey(first) => {
            Some(("repeated key", "replaces the first value", Some(first)))
        }
        DiagnosticKind::SameBranches => {
            Some(("identical branches", "does the same whatever its condition", None))
        }
    });
    // A translation spells out each form, whether or not they differ.
    let is_logic = || is_product(file) && !says(&file.path, &["locale", "i18n"]);
    let &(line, (what, effect, _)) = hits.first().filter(|_| is_logic())?;
    let notes = hits.iter().flat_map(|&(line, (_, effect, first))| {
        let first = first.map(|line| (line, "the one that it repeats".to_owned()));
        [(line, effect.to_owned())].into_iter().chain(first)
    });
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Resolve the {what} in {}", path::label(&file.path)),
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
        non_goals: vec!["Restructuring the code around it.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(3, "The syntax shows it: one of the two changes nothing."),
        user_value: Rating::new(
            1,
            "It is a slip that hides a case, or dead code that seems to handle one.",
        ),
        reach: Reach::Code,
        places: hits.len(),
    })
}
