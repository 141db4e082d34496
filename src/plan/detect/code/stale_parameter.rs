//! A doc comment that describes a parameter which the function does not have.

use super::*;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let hits = &file.facts.code.stale_parameters;
    let first = hits.first().filter(|_| is_product(file))?;
    let notes = hits.iter().flat_map(|hit| {
        let name = excerpt(&hit.name, 60);
        [
            (hit.line, format!("documents `{name}`")),
            (hit.function_line, format!("takes no `{name}`")),
        ]
    });
    Some(Proposal {
        work_type: WorkType::Improvement,
        title: format!("Correct the documented parameters in {}", file.label()),
        commit_type: "docs",
        why: format!(
            "The comment on `{}` describes `{}`, which the function does not take.",
            excerpt(&first.function, 60),
            excerpt(&first.name, 60)
        ),
        instructions: format!(
            "Doc comments in `{}` describe parameters that are not in the signature; the \
             evidence lists each. If the parameter was renamed, use its present name and check \
             that the description still holds. If it is gone, remove the entry.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: vec![file.path.clone()],
        non_goals: vec!["Changing anything but comments."],
        real_problem: Rating::new(2, "The comment and the signature disagree."),
        user_value: Rating::new(1, "It misleads whoever calls the function."),
        reach: Reach::Prose,
        scope: scope_of_places(hits.len()),
    })
}
