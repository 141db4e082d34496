//! The same operand on both sides of `and`, `or` or `==`.

use super::*;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let in_tests = file.class == Class::Test;
    let hits: Vec<_> = (file.facts.code.repeated_operands.iter())
        .filter(|hit| !(in_tests && hit.is_comparison()))
        .collect();
    let first = hits.first()?;
    let notes = hits.iter().map(|hit| {
        let note = format!("`{}` is on both sides of `{}`", hit.operand, hit.operator);
        (hit.line, note)
    });
    let write = if in_tests { vec![file.path.clone()] } else { survey.with_tests(&file.path) };
    let (user_value, reach) = if in_tests {
        (Rating::new(1, "A test checks less than it seems to."), Reach::Tests)
    } else {
        (Rating::new(3, "A wrong condition gives users wrong results."), Reach::Code)
    };
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: if in_tests { Impact::Maintainers } else { Impact::Users },
        title: format!("Correct the repeated operand in {}", file.label()),
        commit_type: if in_tests { "test" } else { "fix" },
        why: format!(
            "`{}` stands on both sides of `{}`, so whatever one side was meant to test goes untested.",
            excerpt(&first.operand, 60),
            first.operator
        ),
        instructions: format!(
            "A condition in `{}` names the same operand twice; the evidence lists each place. Work \
             out from the code around it what the other operand was meant to be, and put that in. \
             Drop the repeat only if nothing else was meant. If the boundary holds tests for this \
             code, add one that fails without your change.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write,
        non_goals: vec!["Restructuring the code around the condition."],
        real_problem: Rating::new(3, "The syntax shows it: one side can never change the result."),
        user_value,
        reach,
        scope: scope_of_places(hits.len()),
    })
}
