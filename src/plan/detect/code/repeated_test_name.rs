//! Two tests of one scope under one name.

use super::*;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let hits = &file.facts.code.idle_tests.namesakes;
    let first = hits.first().filter(|_| holds_tests(survey, file))?;
    let notes = hits.iter().flat_map(|hit| {
        let (copy, original) = (hit.copy.line, hit.original.line);
        let shared = if hit.has_same_body { "name and the body" } else { "name" };
        [
            (copy, format!("has the {shared} of the test at line {original}")),
            (original, "the first test of that name".to_owned()),
        ]
    });
    let are_copies = hits.iter().all(|hit| hit.has_same_body);
    let (harm, real_problem, user_value) = if are_copies {
        (
            "and have the same body, so the second tests nothing new",
            Rating::new(2, "Name and body are equal; no failure is known."),
            Rating::new(1, "The case that the copy was meant for is not tested."),
        )
    } else if first.hides_original {
        (
            "so the first of them never runs",
            Rating::new(3, "The later definition replaces the earlier."),
            Rating::new(2, "A test that was written is never run."),
        )
    } else {
        (
            "so a failure does not say which broke",
            Rating::new(2, "The titles are equal; both tests still run."),
            Rating::new(1, "A test report misleads whoever reads it."),
        )
    };
    let (label, noun) = (file.label(), if hits.len() == 1 { "test" } else { "tests" });
    let loses_a_test = hits.iter().any(|hit| hit.hides_original && !hit.has_same_body);
    let impact = if loses_a_test { Impact::Maintainers } else { Impact::Tidy };
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact,
        title: if are_copies {
            format!("Make the duplicated {noun} in {label} cover a new case")
        } else {
            format!("Give each test in {label} its own name")
        },
        commit_type: "test",
        why: format!("Two tests are called `{}`, {harm}.", excerpt(&first.copy.name, 60)),
        instructions: format!(
            "`{}` has tests that share a name; the evidence lists each pair. Read both, and \
             rename the one whose name does not say what sets it apart. Rename its snapshots \
             with it. If the two are the same test, make the second cover the neighbouring \
             case, and name it so. If a test that was hidden now fails, report that you are blocked.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: survey.with_snapshots(&file.path),
        non_goals: vec!["Changing the code under test.", "Telling names apart by a number."],
        real_problem,
        user_value,
        reach: Reach::Tests,
        scope: scope_of_places(hits.len()),
    })
}
