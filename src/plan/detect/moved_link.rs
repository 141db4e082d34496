//! A relative link is broken, and exactly one file has its target's name.

use super::survey::cite;
use super::*;
use crate::analysis::markdown::Link;
use crate::lang::{Class, names};
use crate::sys::path;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let links = &file.facts.document.links;
    // A template's links are meant from wherever it is put.
    if links.is_empty() || file.path.to_lowercase().contains("template") {
        return None;
    }
    let on_site = is_on_site(survey, &file.path);
    let broken: Vec<&Link> =
        links.iter().filter(|link| is_broken(survey, &file.path, link, on_site)).collect();
    let hits: Vec<(&Link, &str)> = (broken.iter())
        .filter_map(|link| Some((*link, new_home(survey, &file.path, link)?)))
        .collect();
    let (first, home) = hits.first()?;
    // Most links lead to nothing at all in a document that was copied from another project.
    if (broken.len() - hits.len()) * 2 > links.len() {
        return None;
    }

    let notes = hits.iter().map(|(link, home)| {
        let way = path::relative(path::parent(&file.path), home);
        (link.line, format!("{} does not exist; the file is at {way}", link.path))
    });
    let mut evidence = survey.quote(&file.path, notes);
    evidence.push(cite(home, "the only file of that name"));
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Tidy,
        title: match hits.len() {
            1 => format!("Fix the link to {}", path::name(home)),
            _ => format!("Fix the links to moved files in {}", file.label()),
        },
        commit_type: "docs",
        why: format!("{} links to {}, but that file is at {home}.", file.path, first.path),
        instructions: format!(
            "`{}` has relative links to files that are somewhere else; the evidence lists each \
             with the way to the only file of that name. Check that it is the file meant, and \
             point the link at it. Keep the link's anchor.",
            file.path
        ),
        evidence,
        write: vec![file.path.clone()],
        non_goals: vec!["Moving files.", "Rewriting the rest of the document."],
        real_problem: Rating::new(2, "The target is missing, and one file has its name."),
        user_value: Rating::new(1, "A reader meets a dead link, and can search for the file."),
        reach: Reach::Prose,
        scope: scope_of_places(hits.len()),
    })
}

pub(super) fn is_on_site(survey: &Survey<'_>, path: &str) -> bool {
    let has_marker = |dir| {
        crate::lang::page::site_markers().any(|name| survey.files.resolves(&path::join(dir, name)))
    };
    // What is at the root is read on the forge, even when a site is built from the same place.
    path.contains('/')
        && (path::ancestors(path::parent(path)))
            .any(|dir| path::name(dir) == "content" || has_marker(dir))
}

fn is_broken(survey: &Survey<'_>, page: &str, link: &Link, on_site: bool) -> bool {
    let dir = path::parent(page);
    // A link that leaves the project, such as `../../issues`, is not ours to judge.
    let missing_from =
        |dir| path::resolve(dir, &link.path).map(|target| survey.is_missing(&target));
    if missing_from(dir) != Some(true) {
        return false;
    }
    let is_asset = !link.path.contains('/') && path::extension(&link.path) != "md";
    if is_asset && survey.finds_assets_by_name() {
        return false;
    }
    // A site serves pages and assets under other names, and may resolve from its own root.
    !on_site
        || (path::extension(&link.path) == "md"
            && path::ancestors(dir).all(|dir| missing_from(dir) != Some(false)))
}

/// The one file that has the name of a broken link's target.
fn new_home<'a>(survey: &Survey<'a>, page: &str, link: &Link) -> Option<&'a str> {
    let name = path::name(&link.path);
    let stem = path::stem_and_extension(name).0.to_lowercase();
    let says_nothing = stem == "readme" || names::stands_for_folder(&stem);
    // Without `.md`, the link may be to a page whose extension the renderer supplies.
    let is_page = || {
        let target = path::resolve(path::parent(page), &format!("{}.md", link.path));
        target.is_some_and(|page| survey.files.contains(&page))
    };
    // No task is about a licence, a changelog, a fixture or the like.
    let is_task = |file: &str| {
        let class = Class::of(file.as_ref());
        class.is_maintained() || class == Class::Data
    };
    match survey.named(name) {
        [only] if *only != page && !says_nothing && !is_page() && is_task(only) => Some(only),
        _ => None,
    }
}
