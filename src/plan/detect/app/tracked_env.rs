//! A real `.env` is tracked although the ignore rules name it. Only its name is looked at.

use std::path::Path;

use super::*;

pub fn find(parts: &Parts<'_>) -> Proposals {
    Vec::from_iter(inspect(parts).map(|proposal| ("env".to_owned(), proposal)))
}

/// Whether the folder is one of tests, fixtures or examples, where no code would be the product's.
fn is_deliberate(dir: &str) -> bool {
    (Language::all().map(|language| path::join(dir, &format!("file.{}", language.extension()))))
        .all(|code| is_aside(&code) || Class::of(Path::new(&code)) != Class::Source)
}

/// The rubric defers this one, so it is shown to a person and never handed to an agent by default.
fn inspect(parts: &Parts<'_>) -> Option<Proposal> {
    let files: Vec<&str> = ([".env", ".env.local"].iter())
        .flat_map(|name| parts.survey.named(name).iter().copied())
        .filter(|file| !is_deliberate(path::parent(file)) && parts.survey.is_ignored(file))
        .collect();
    let names = name_list(&files);
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Users,
        title: format!("Stop tracking {names}"),
        commit_type: "chore",
        why: format!(
            "The ignore rules name {names}, yet it is committed. Run `git rm --cached` on it, and replace its secrets."
        ),
        instructions: format!(
            "Delete {names} without opening it. Say in your summary that its secrets stay in the history."
        ),
        evidence: vec![
            cite(files.first()?, "is tracked; it was not opened"),
            cite(".gitignore", "says that it should not be"),
        ],
        write: unique(files.iter().copied()),
        non_goals: vec!["Rewriting history."],
        real_problem: Rating::new(2, "It is both ignored and tracked; what it holds is not known."),
        user_value: Rating::new(3, "Whoever can read the repository can read its secrets."),
        reach: Reach::Tooling,
        scope: scope_of_places(files.len()),
    })
}
