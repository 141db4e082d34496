//! A line of a test that looks like a check, and cannot fail it.

use super::*;
use crate::lang::api::suite::TestRule;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let effect = |rule| match rule {
        TestRule::Unawaited => "is not awaited, so the test may end before it is checked",
        TestRule::AfterRaise => "never runs, as the exception has left the block by then",
        TestRule::OnlyInCatch => "passes if nothing is thrown, as it asserts only in the handler",
        _ => "reads like an assertion, and asserts nothing",
    };
    let idle = &file.facts.code.idle_tests.assertions;
    let hits = Vec::from_iter(idle.iter().map(|&(line, rule)| (line, effect(rule))));
    let (line, effect) =
        hits.first().filter(|_| holds_tests(survey, file) && !is_aside(&file.path))?;
    let noun = if hits.len() == 1 { "assertion" } else { "assertions" };
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Maintainers,
        title: format!("Make the idle {noun} in {} count", file.label()),
        commit_type: "test",
        why: format!("Line {line} of {} {effect}.", file.path),
        instructions: format!(
            "`{}` has checks that cannot fail their test; the evidence says why for each. Make each a \
             real assertion, in the way that the other tests do it, and run it. If it fails because the \
             expected value is out of date, correct the value. If it shows a bug, report that you are blocked.",
            file.path
        ),
        evidence: survey.quote(&file.path, hits.iter().copied()),
        write: vec![file.path.clone()],
        non_goals: vec!["Changing the code under test, or deleting the check."],
        real_problem: Rating::new(3, "The syntax shows it: the test passes without this check."),
        user_value: Rating::new(1, "A case that looks tested is not."),
        reach: Reach::Tests,
        scope: scope_of_places(hits.len()),
    })
}
