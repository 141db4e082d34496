//! A runtime dependency of a package that nothing names.

use std::collections::HashSet;
use std::path::Path;

use super::*;
use crate::analysis::app::App;
use crate::lang::api::build::{Folder, Manifest, Unused};
use crate::lang::page;

pub fn find(parts: &Parts<'_>) -> Proposals {
    (parts.maintained_manifests())
        .filter_map(|manifest| Some((manifest.path.clone(), inspect(parts, manifest)?)))
        .collect()
}

/// Opens the few files whose facts do not show all that they use: configs, scripts and generated code.
fn unnamed_elsewhere(parts: &Parts<'_>, manifest: &str, mut names: Vec<String>) -> Vec<String> {
    for file in parts.survey.files.under(path::parent(manifest)) {
        if names.is_empty() {
            break;
        }
        let is_known = (parts.survey.content.get(file))
            .is_some_and(|parsed| parsed.facts.app != App::default());
        let is_opened = match Class::of(Path::new(file)) {
            Class::Config | Class::Script => path::name(file) != path::name(manifest),
            Class::Vendored | Class::Fixture => false,
            // A stylesheet can also load a package by `@use`, `@plugin` or `url()`.
            _ if page::is_stylesheet(file) => true,
            _ => !is_known && (Language::of(file).is_some() || page::is_template(file)),
        };
        if let Some(text) = is_opened.then(|| parts.survey.files.text(file)).flatten() {
            names.retain(|name| !text.contains(name) && !text.contains(&name.replace('-', "_")));
        }
    }
    names
}

fn inspect(parts: &Parts<'_>, parsed: &Manifest) -> Option<Proposal> {
    let Manifest { path: manifest, lockfile, .. } = parsed;
    let folder = Folder::top(parts.survey.files, "").at(path::parent(manifest));
    // Examples and nested packages may lean on the manifest above them.
    let below = parts.survey.content.under(folder.dir).iter().map(|file| &file.facts.app);
    let imported: HashSet<&str> = below
        .flat_map(|app| app.imports.iter().map(|import| &import.name).chain(&app.crates))
        .map(String::as_str)
        .collect();
    let Unused { mut names, advice } = (parsed.planning().unused)(folder, &imported)?;
    let text = parts.survey.files.text(manifest)?;
    names.retain(|name| text.matches(name.as_str()).count() == 1);
    let unused = unnamed_elsewhere(parts, manifest, names);
    if unused.is_empty() || imported.is_empty() {
        return None;
    }
    let notes = unused.iter().filter_map(|name| {
        let (line, _) = (1..).zip(text.lines()).find(|(_, line)| line.contains(name))?;
        Some((line, format!("no code, script or config names `{name}`")))
    });
    let offline = if lockfile.is_some() { format!(" {advice}") } else { String::new() };
    let names = name_list(&unused);
    Some(Proposal {
        work_type: WorkType::Improvement,
        impact: Impact::Tidy,
        title: format!("Drop the unused {names} from {manifest}"),
        commit_type: "build",
        why: format!("{manifest} makes every install fetch {names}, which nothing uses."),
        instructions: format!(
            "Search for each dependency that the evidence names, and remove it from `{manifest}`.{offline} \
             Never edit a lockfile by hand. If one is loaded in a way that a search misses, stop and say how."
        ),
        evidence: parts.survey.quote(manifest, notes),
        write: unique([manifest.to_owned()].into_iter().chain(lockfile.clone())),
        non_goals: vec!["Upgrading or adding dependencies."],
        real_problem: Rating::new(
            2,
            "It is declared and named nowhere; nothing was built without it.",
        ),
        user_value: Rating::new(1, "Installs are slower, and audits flag code that never runs."),
        reach: Reach::Code,
        scope: scope_of_places(unused.len()),
    })
}
