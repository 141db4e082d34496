//! A relative link is broken, and exactly one file has its target's name.

use super::survey::cite;
use super::{Detector, Lead, Leads, Parts, Proposal, Rating, Reach, Survey};
use crate::analysis::Parsed;
use crate::analysis::markdown::Link;
use crate::contract::WorkType;
use crate::lang::Class;
use crate::sys::path;

/// Files and folders that make the Markdown beside or below them a site, with its own link rules.
const SITE_MARKERS: [&str; 12] = [
    ".vitepress",
    ".vuepress",
    "mkdocs.yml",
    "mkdocs.yaml",
    "book.toml",
    "conf.py",
    "_config.yml",
    "hugo.toml",
    "hugo.yaml",
    "docusaurus.config.js",
    "docusaurus.config.ts",
    "astro.config.mjs",
];

pub struct MovedLink;

impl Detector for MovedLink {
    fn name(&self) -> &'static str {
        "moved_link"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        parts.by_file(inspect)
    }
}

fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Lead> {
    let links = &file.facts.document.links;
    // A template's links are meant from wherever it is put.
    if links.is_empty() || file.path.to_lowercase().contains("template") {
        return None;
    }
    let page = Page::new(survey, &file.path);
    let broken: Vec<&Link> = links.iter().filter(|link| page.is_broken(link)).collect();
    let hits: Vec<(&Link, &str)> =
        (broken.iter()).filter_map(|link| Some((*link, page.new_home(link)?))).collect();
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
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: match hits.len() {
            1 => format!("Fix the link to {}", path::name(home)),
            _ => format!("Fix the links to moved files in {}", path::label(&file.path)),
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
        non_goals: vec!["Moving files.".into(), "Rewriting the rest of the document.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(2, "The target is missing, and one file has its name."),
        user_value: Rating::new(1, "A reader meets a dead link, and can search for the file."),
        reach: Reach::Prose,
        places: hits.len(),
    })
}

pub(super) fn is_on_site(survey: &Survey<'_>, path: &str) -> bool {
    let has_marker =
        |dir| (SITE_MARKERS.iter()).any(|name| survey.files.resolves(&path::join(dir, name)));
    // What is at the root is read on the forge, even when a site is built from the same place.
    path.contains('/')
        && (path::ancestors(path::parent(path)))
            .any(|dir| path::name(dir) == "content" || has_marker(dir))
}

struct Page<'a> {
    survey: &'a Survey<'a>,
    path: &'a str,
    on_site: bool,
}

impl<'a> Page<'a> {
    fn new(survey: &'a Survey<'a>, path: &'a str) -> Self {
        let on_site = is_on_site(survey, path);
        Self { survey, path, on_site }
    }

    fn is_broken(&self, link: &Link) -> bool {
        let dir = path::parent(self.path);
        // A link that leaves the project, such as `../../issues`, is not ours to judge.
        let missing_from =
            |dir| path::resolve(dir, &link.path).map(|target| self.survey.is_missing(&target));
        if missing_from(dir) != Some(true) {
            return false;
        }
        // A site serves pages and assets under other names, and may resolve from its own root.
        !self.on_site
            || (path::extension(&link.path) == "md"
                && path::ancestors(dir).all(|dir| missing_from(dir) != Some(false)))
    }

    fn new_home(&self, link: &Link) -> Option<&'a str> {
        let name = path::name(&link.path);
        let stem = path::stem_and_extension(name).0.to_lowercase();
        let says_nothing =
            matches!(stem.as_str(), "readme" | "index" | "mod" | "main" | "__init__");
        // Without `.md`, the link may be to a page whose extension the renderer supplies.
        let is_page = || {
            let target = path::resolve(path::parent(self.path), &format!("{}.md", link.path));
            target.is_some_and(|page| self.survey.files.contains(&page))
        };
        // No task is about a licence, a changelog, a fixture or the like.
        let is_task = |file: &str| {
            let class = Class::of(file.as_ref());
            class.is_maintained() || class == Class::Data
        };
        match self.survey.named(name) {
            [only] if *only != self.path && !says_nothing && !is_page() && is_task(only) => {
                Some(only)
            }
            _ => None,
        }
    }
}
