//! Caches and other output of one machine are tracked, or a real `.env` is. Only names are looked at.

use std::collections::BTreeMap;
use std::path::Path;

use super::parts::is_aside;
use super::{
    Class, Lead, Leads, Parts, Proposal, Rating, Reach, WorkType, boundary, cite, listed, path,
};
use crate::sys::text::count;

const OUTPUT: [&str; 7] = [
    "__pycache__",
    "node_modules",
    ".pytest_cache",
    ".mypy_cache",
    ".next",
    ".DS_Store",
    "Thumbs.db",
];
const RULES: &str = ".gitignore";

pub fn find(parts: &Parts<'_>) -> Leads {
    [output(parts), env_file(parts)]
        .into_iter()
        .flatten()
        .collect()
}

fn is_deliberate(dir: &str) -> bool {
    let inside = path::join(dir, "a.py");
    is_aside(&inside) || Class::of(Path::new(&inside)) != Class::Source
}

fn output(parts: &Parts<'_>) -> Option<(String, Lead)> {
    // For each kind, its first file and where each copy of it is.
    let mut found: BTreeMap<&str, (&str, Vec<&str>)> = BTreeMap::new();
    for file in parts.survey.files.paths() {
        let Some(top) = path::ancestors(file)
            .filter(|it| OUTPUT.contains(&path::name(it)))
            .last()
        else {
            continue;
        };
        // Node finds a test's stand-in packages only under this name.
        let is_stand_in = path::name(top) == "node_modules"
            && !parts
                .survey
                .files
                .contains(&path::join(path::parent(top), "package.json"));
        let is_cache = path::name(top) == "__pycache__"
            && Class::of(Path::new(file)) == Class::Fixture
            && !file.contains("fixtures");
        if !is_stand_in && (is_cache || !is_deliberate(path::parent(top))) {
            found
                .entry(path::name(top))
                .or_insert((file, Vec::new()))
                .1
                .push(top);
        }
    }
    found.first_key_value()?;
    let names = listed(found.keys());
    let has_rules = parts.survey.files.contains(RULES);
    let mut evidence =
        Vec::from_iter(has_rules.then(|| cite(RULES, "does not keep out what is already tracked")));
    evidence.extend((found.iter()).map(|(name, (first, all))| {
        cite(
            first,
            &format!("{} tracked as `{name}`", count(all.len(), "file")),
        )
    }));
    let globs = found.iter().flat_map(|(name, (first, all))| match *name {
        "node_modules" | ".next" => boundary(all.iter().map(|top| format!("{top}/"))),
        _ if path::name(first) == *name => vec![format!("**/{name}")],
        _ => vec![format!("**/{name}/")],
    });
    let proposal = Proposal {
        work_type: WorkType::Improvement,
        title: format!("Stop tracking {names}"),
        commit_type: "chore",
        why: format!("The repository tracks {names}, which each machine makes for itself."),
        instructions: format!(
            "Delete every tracked {names}, and see that `{RULES}` names each. Create it if there is none."
        ),
        evidence,
        write: boundary([RULES.to_owned()].into_iter().chain(globs)),
        non_goals: vec!["Rewriting history, or deleting anything else.".into()],
    };
    let lead = Lead {
        proposal,
        real_problem: Rating::new(2, "Files that a tool writes by itself are tracked."),
        user_value: Rating::new(1, "They clutter clones and diffs."),
        reach: Reach::Tooling,
        places: found.len(),
    };
    Some(("output".to_owned(), lead))
}

/// The rubric defers this one, so it is shown to a person and never handed to an agent by default.
fn env_file(parts: &Parts<'_>) -> Option<(String, Lead)> {
    let files: Vec<&str> = ([".env", ".env.local"].iter())
        .flat_map(|name| parts.survey.named(name).iter().copied())
        .filter(|file| !is_deliberate(path::parent(file)) && parts.survey.is_ignored(file))
        .collect();
    let names = listed(&files);
    let mut evidence = vec![cite(files.first()?, "is tracked; it was not opened")];
    evidence.push(cite(RULES, "says that it should not be"));
    let proposal = Proposal {
        work_type: WorkType::Hardening,
        title: format!("Stop tracking {names}"),
        commit_type: "chore",
        why: format!(
            "The ignore rules name {names}, yet it is committed. Run `git rm --cached` on it, and replace its secrets."
        ),
        instructions: format!(
            "Delete {names} without opening it. Say in your summary that its secrets stay in the history."
        ),
        evidence,
        write: boundary(files.iter().copied()),
        non_goals: vec!["Rewriting history.".into()],
    };
    let lead = Lead {
        proposal,
        real_problem: Rating::new(
            2,
            "It is both ignored and tracked; what it holds is not known.",
        ),
        user_value: Rating::new(3, "Whoever can read the repository can read its secrets."),
        reach: Reach::Tooling,
        places: files.len(),
    };
    Some(("env".to_owned(), lead))
}
