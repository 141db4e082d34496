//! A document links to a heading of its own that it does not have.

use super::moved_link::is_on_site;
use super::*;
use crate::lang::is_aside;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let hits = &file.facts.document.dead_anchors;
    hits.first()?;
    // A site's plugins make anchors of their own.
    if is_aside(&file.path) || is_on_site(survey, &file.path) || file.path.ends_with(".mdx") {
        return None;
    }
    let names = name_list(hits.iter().map(|link| format!("#{}", link.path)));
    let notes =
        (hits.iter()).map(|link| (link.line, format!("no heading is called `{}`", link.path)));
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Tidy,
        title: format!("Fix the links to missing headings in {}", file.path),
        commit_type: "docs",
        why: format!("{} links to {names}, and has no such heading.", file.path),
        instructions: format!(
            "`{}` links to headings that it does not have; the evidence lists each link. Point it at \
             the section that now holds the subject, here or in another document. If the section is \
             gone, remove the link.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: vec![file.path.clone()],
        non_goals: vec!["Renaming headings, or writing new sections."],
        real_problem: Rating::new(2, "No heading or id in the document has those words."),
        user_value: Rating::new(1, "A reader clicks, and nothing happens."),
        reach: Reach::Prose,
        scope: scope_of_places(hits.len()),
    })
}
