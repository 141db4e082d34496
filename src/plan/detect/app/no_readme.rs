//! A program of some size has no word on what it is or how to run it.

use super::*;

const MIN_SOURCES: usize = 8;
/// A README within these limits is a title and a line or so.
const MAX_WORDS: usize = 25;
const MAX_BYTES: usize = 300;

pub fn inspect(parts: &Parts<'_>) -> Option<Proposal> {
    let survey = parts.survey;
    let is_brief = |file: &str| {
        (survey.files.text(file)).is_some_and(|text| {
            text.len() < MAX_BYTES
                && text.split_whitespace().count() <= MAX_WORDS
                && !text.contains("http")
        })
    };
    let is_readme = |file: &str| {
        path::name(file).get(..6).is_some_and(|start| start.eq_ignore_ascii_case("readme"))
    };
    let is_guide = |file: &&str| {
        is_readme(file) && matches!(path::parent(file), "" | ".github")
            || file.starts_with("docs/") && file.ends_with(".md")
    };
    if !survey.is_whole_repository() || !survey.files.paths().filter(is_guide).all(is_brief) {
        return None;
    }

    let sources = parts
        .files()
        .filter(|file| file.class == Class::Source && Language::of(&file.path).is_some());
    let size = sources.clone().count();
    let entry =
        sources.min_by_key(|file| (!file.path.to_lowercase().contains("main"), file.path.len()))?;
    if size < MIN_SOURCES {
        return None;
    }
    let existing = parts.readme("");
    let note = format!("is one of {size} source files that no README describes");
    let too_brief =
        existing.iter().map(|readme| cite(readme, "does not say how to run the project"));
    let evidence = too_brief.chain([cite(&entry.path, &note)]).collect();
    let file = existing.unwrap_or_else(|| "README.md".to_owned());
    Some(Proposal {
        work_type: WorkType::Improvement,
        impact: Impact::Maintainers,
        title: format!("Say in {file} what this is and how to run it"),
        commit_type: "docs",
        why: format!(
            "The project has {size} source files, and nothing tells a newcomer how to run them."
        ),
        instructions: format!(
            "Write in `{file}` what the project does, what it needs, and the commands that set it up, run it \
             and test it. Keep what is there. State only what the code and the manifests show."
        ),
        evidence,
        write: vec![file],
        non_goals: vec!["Badges, a licence, or features that do not exist."],
        real_problem: Rating::new(2, "The README is absent, or little more than a title."),
        user_value: Rating::new(1, "A visitor has to read the code to start it."),
        reach: Reach::Prose,
        // The whole document is written.
        scope: scope_of_places(4),
    })
}
