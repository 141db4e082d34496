//! Two tests with different names and the same body.

use super::*;
use crate::analysis::syntax::CopiedTest;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    // Names that differ by a number promise no case of their own.
    let is_digit = |c: char| c.is_ascii_digit();
    let is_meant = |test: &CopiedTest| {
        let [copy, original] =
            [&test.copy, &test.original].map(|test| test.name.trim_end_matches(is_digit));
        test.names_agree || copy == original
    };
    let hits: Vec<_> = file.facts.code.copied_tests.iter().filter(|test| !is_meant(test)).collect();
    let first = hits.first().filter(|_| holds_tests(survey, file))?;
    let notes = hits.iter().flat_map(|hit| {
        let (copy, original) = (&hit.copy, &hit.original);
        [
            (copy.line, format!("has the same body as the test at line {}", original.line)),
            (original.line, "the test that it repeats".to_owned()),
        ]
    });
    let noun = if hits.len() == 1 { "test" } else { "tests" };
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Tidy,
        title: format!("Correct the copied {noun} in {}", file.label()),
        commit_type: "test",
        why: format!(
            "`{}` has the same body as `{}`, so one of them does not test what its name says.",
            excerpt(&first.copy.name, 60),
            excerpt(&first.original.name, 60)
        ),
        instructions: format!(
            "`{}` has tests that differ only in name; the evidence lists each pair. Decide which \
             of the two does not match its name, and make it test the case that the name \
             describes. If both names describe one case, remove one test, but only if the \
             contract opens the `tests` zone. If it does not, or if the new case shows a real \
             bug, report that you are blocked and say why.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: survey.with_snapshots(&file.path),
        non_goals: vec![
            "Changing the code under test.",
            "Making the bodies differ without testing anything new.",
        ],
        real_problem: Rating::new(2, "The bodies are equal token for token; no failure is known."),
        user_value: Rating::new(1, "A case that looks tested is not, which users feel only later."),
        reach: Reach::Tests,
        scope: scope_of_places(hits.len()),
    })
}
