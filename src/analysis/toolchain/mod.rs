//! The project's own setup and check commands: those of the packages that a boundary reaches, and
//! the steps of CI that they can run. Each language says what its packages need.

mod ci;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Files, Target};
use crate::lang::api::build::{Ci, Expander, Folder, Lint, Part, Role, matches_name, task_runner};
use crate::lang::{Class, LANGUAGES, Language, is_aside};
use crate::sys::path;
pub use steps::{
    hidden_by_a_failure, names_test_files, script_for_one_file, separate_steps,
    tests_after_other_steps,
};

/// Commands for `sh -c`, to be run in the project root.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Toolchain {
    pub setup: Vec<String>,
    /// Builds come before the tests that use them. Empty when the project has none.
    pub checks: Vec<String>,
    /// Those of `checks` that come from CI and that no test needs: lint, type and format steps, and
    /// a build. One that does not pass on the base commit can be set aside.
    pub optional: Vec<String>,
    /// One line for each CI step that checks something and is not among `checks`.
    pub not_run: Vec<String>,
    /// The files that the commands were read from.
    pub source: Option<String>,
    /// Whether the clone lacked a file, so that a later look may find other commands.
    pub is_provisional: bool,
}

/// How many folders deep the parts inside a folder are looked for.
const MAX_PART_DEPTH: usize = 3;
/// How many parts one contract checks.
const MAX_PARTS: usize = 40;

/// The toolchains nearest to the boundary entries in `focus`, or else the whole project's.
pub fn detect(files: &Files, focus: &[String]) -> Toolchain {
    detect_from(files, "", focus)
}

/// The same, but a project in a subfolder of its repository sees the workspace above it.
pub fn detect_in(target: &Target, files: &Files, focus: &[String]) -> Toolchain {
    let above = || -> Result<Option<Files>> {
        let (Some(base), Some(_)) = (&target.base, target.subdir.parent()) else {
            return Ok(None);
        };
        let whole = Target { subdir: Default::default(), ..target.clone() };
        Files::at_tree(&whole, base).map(Some)
    };
    match (above(), target.subdir.to_str()) {
        (Ok(Some(files)), Some(root)) => detect_from(&files, root, focus),
        (Err(_), _) => Toolchain { is_provisional: true, ..detect(files, focus) },
        _ => detect(files, focus),
    }
}

fn detect_from(files: &Files, root: &str, focus: &[String]) -> Toolchain {
    let (root, ci) = (Folder::top(files, root), ci::read(files));
    let mut focus: Vec<String> = (focus.iter())
        .map(|entry| path::resolve(root.dir, entry).unwrap_or_else(|| root.path(entry)))
        .collect();
    // A changelog beside the code must not bring in the checks of the whole repository.
    let is_prose = |entry: &String| {
        matches!(Class::of(Path::new(entry)), Class::Docs | Class::Changelog)
            && !files.is_folder(entry)
    };
    if !focus.iter().all(is_prose) {
        focus.retain(|entry| !is_prose(entry));
    }
    let places: BTreeSet<Place<'_>> = focus.iter().map(|entry| Place::of(files, entry)).collect();
    let mut parts: Vec<Part<'_>> = places.iter().flat_map(|place| place.parts(root, &ci)).collect();
    if parts.is_empty() {
        parts = Place { dir: root.dir, wanted: None, is_whole: focus.is_empty() }.parts(root, &ci);
    }
    let mut seen = BTreeSet::new();
    parts.retain(|part| seen.insert(part.source.clone()));
    let is_cut = parts.len() > MAX_PARTS;
    parts.truncate(MAX_PARTS);
    let mut toolchain = Toolchain::merge(&parts);
    toolchain.not_run.extend(is_cut.then(|| format!("all packages but the first {MAX_PARTS}")));
    ci::complete(&ci, files, root.dir, &parts, &mut toolchain);
    Toolchain { is_provisional: files.has_missed_a_file(), ..toolchain }
}

/// Where a boundary entry points.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    dir: &'a str,
    /// The language of the file that the entry names, as its place in `LANGUAGES`.
    wanted: Option<usize>,
    /// Whether the entry reaches into the folders below `dir`.
    is_whole: bool,
}

impl<'a> Place<'a> {
    fn of(files: &Files, entry: &'a str) -> Self {
        let is_fixture = |dir: &str| class_of_folder(dir) == Class::Fixture;
        let dir = path::ancestors(entry).find(|dir| files.is_folder(dir) && !is_fixture(dir));
        let dir = dir.unwrap_or_default();
        let rest = path::below(dir, entry).unwrap_or_default();
        Self {
            dir,
            wanted: LANGUAGES.iter().position(|language| {
                Language::of(entry).is_some_and(|own| own.name() == language.name())
                    || matches_name(language.tools().manifests, path::name(entry))
            }),
            is_whole: matches!(rest, "" | "*" | "**") || path::parent(rest).contains('*'),
        }
    }

    fn parts(&self, root: Folder<'a>, ci: &Ci) -> Vec<Part<'a>> {
        let start = root.at(self.dir);
        // What lies above the project may install it, but has other things to check.
        let upward = || (start.and_above()).take_while(|up| up.dir.len() >= up.root.len());
        let nearest = |place: &Self| {
            upward().map(|folder| place.parts_in(folder, ci)).find(|found| !found.is_empty())
        };
        // A file in a language that has no project here, such as a C extension, is the nearest's.
        let mut found = (nearest(self).or_else(|| nearest(&Self { wanted: None, ..*self })))
            .or_else(|| upward().find_map(task_runner::detect).map(|part| vec![part]))
            .or_else(|| ci::test_script(ci, root).map(|part| vec![part]))
            .unwrap_or_default();
        // A folder of workspace members, or a project such as `backend/` and `apps/web/`.
        if self.is_whole || found.is_empty() {
            let mut inner = self.parts_below(start, &found, ci);
            if found.iter().any(|part| part.has_tests) {
                inner.retain(|part| part.has_tests);
            } else if inner.iter().any(|part| part.has_tests) {
                found.clear();
            }
            found.extend(inner);
        }
        found
    }

    /// The parts whose top is this folder. Of several, that of its main language is never left out
    /// for one without tests, and a secondary one is checked only where the entry has its code.
    fn parts_in(&self, folder: Folder<'a>, ci: &Ci) -> Vec<Part<'a>> {
        let part_in = |at: usize| {
            let part = LANGUAGES[at].part(folder, ci)?;
            Some((at, Part { language: LANGUAGES[at].name(), ..part }))
        };
        let mut parts = Vec::from_iter(self.wanted.and_then(part_in));
        if self.wanted.is_none() || parts.iter().any(|(_, part)| !part.has_tests) {
            parts = (0..LANGUAGES.len()).filter_map(part_in).collect();
        }
        let several = parts.iter().filter(|_| parts.len() > 1).map(|(_, part)| part.language);
        let main = several.into_iter().find(|language| folder.is_mainly(language));
        let entry = if self.dir.len() > folder.dir.len() { folder.at(self.dir) } else { folder };
        let has_code = |language: &str| entry.code_in(language).next().is_some();
        parts.retain(|(at, part)| match (self.wanted, main) {
            _ if main == Some(part.language) => true,
            (Some(wanted), _) => wanted == *at,
            (None, Some(main)) if has_code(main) => {
                let is_secondary = LANGUAGES[*at].tools().is_often_secondary;
                part.has_tests && (!is_secondary || has_code(part.language))
            }
            (None, _) => true,
        });
        parts.into_iter().map(|(_, part)| part).collect()
    }

    /// The parts inside a folder that `outer` does not test. It stops at one more than the limit.
    fn parts_below(&self, top: Folder<'a>, outer: &[Part<'a>], ci: &Ci) -> Vec<Part<'a>> {
        let tested: BTreeSet<String> = (outer.iter().flat_map(|part| &part.checks))
            .flat_map(|check| Expander::new(top.files).command(top.root, check))
            .filter(|call| Role::of(call) == Role::Test)
            .map(|call| call.dir)
            .collect();
        let includes = |outer: &Part<'_>, inner: &Part<'_>| {
            outer.language == inner.language && inner.tested_from.contains(&outer.folder.dir)
        };
        let mut pending: VecDeque<_> = children(top).map(|child| (child, 1)).collect();
        let mut found = Vec::new();
        while let Some((folder, depth)) = pending.pop_front().filter(|_| found.len() <= MAX_PARTS) {
            if tested.contains(folder.dir) {
                continue;
            }
            let mut own = self.parts_in(folder, ci);
            if own.is_empty() && depth < MAX_PART_DEPTH {
                pending.extend(children(folder).map(|child| (child, depth + 1)));
            }
            own.retain(|part| !outer.iter().any(|outer| includes(outer, part)));
            found.extend(own);
        }
        found
    }
}

/// The class that a source file would have in this folder.
fn class_of_folder(dir: &str) -> Class {
    let extension = LANGUAGES[0].dialects()[0].extensions[0];
    Class::of(&Path::new(dir).join("any").with_extension(extension))
}

/// The folders directly inside that could hold a part of the project.
fn children(folder: Folder<'_>) -> impl Iterator<Item = Folder<'_>> {
    let dirs: BTreeSet<&str> = (folder.files.under(folder.dir))
        .filter_map(|file| {
            path::ancestors(file).skip(1).find(|dir| path::parent(dir) == folder.dir)
        })
        .collect();
    let is_part = move |dir: &&str| {
        let name = path::name(dir);
        let is_aside = matches!(name, "docs" | "website")
            || name.starts_with('.')
            || is_aside(&format!("{name}/"));
        *dir != folder.dir && !is_aside && class_of_folder(dir) == Class::Source
    };
    dirs.into_iter().filter(is_part).map(move |dir| folder.at(dir))
}

impl Toolchain {
    fn merge<'a>(parts: &[Part<'a>]) -> Self {
        let unique = |of: for<'p> fn(&'p Part<'a>) -> &'p [String]| -> Vec<String> {
            let mut seen = BTreeSet::new();
            parts.iter().flat_map(of).filter(|line| seen.insert(*line)).cloned().collect()
        };
        let sources = unique(|part| std::slice::from_ref(&part.source));
        let mut optional = unique(|part| &part.optional);
        // A build that one part can do without may be what another part tests.
        optional.retain(|check| {
            parts.iter().all(|part| !part.checks.contains(check) || part.optional.contains(check))
        });
        Self {
            is_provisional: false,
            setup: unique(|part| &part.setup),
            checks: unique(|part| &part.checks),
            optional,
            not_run: Vec::new(),
            source: (!sources.is_empty()).then(|| sources.join(", ")),
        }
    }

    fn add_optional(&mut self, Lint { setup, check }: Lint) {
        // A linter that cannot be installed fails its own check, and must not stop the others.
        let setup = setup.map(|command| format!("{command} || true"));
        let setup = setup.filter(|command| !self.setup.contains(command));
        self.setup.extend(setup);
        if !self.checks.contains(&check) {
            self.checks.push(check.clone());
            self.optional.push(check);
        }
    }
}
