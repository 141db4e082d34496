//! The project's own setup and check commands.
//!
//! Setup has the network and fetches all that the checks need. Checks have none, and should go on
//! after a failure, so that one known failure does not hide a new one.

mod call;
mod cargo;
mod ci;
mod go;
mod jvm;
mod node;
mod python;
mod role;
mod steps;
mod task_runner;
#[cfg(test)]
mod tests;
mod unfold;

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use anyhow::Result;

use super::{Files, Target};
use crate::lang::{Class, Language, is_aside};
use crate::sys::path;
use crate::sys::text::shell_word;
use call::Call;
use ci::Ci;
use role::Role;
pub use steps::hidden_by_a_failure;

/// Commands for `sh -c`, to be run in the project root.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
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
}

/// How many folders deep the parts inside a folder are looked for.
const MAX_PART_DEPTH: usize = 3;
/// How many parts one contract checks.
const MAX_PARTS: usize = 40;

/// The files that make a folder a part of the project.
pub const MANIFESTS: [(&str, Ecosystem); 10] = [
    ("Cargo.toml", Ecosystem::Cargo),
    ("go.mod", Ecosystem::Go),
    ("pom.xml", Ecosystem::Jvm),
    ("build.gradle", Ecosystem::Jvm),
    ("build.gradle.kts", Ecosystem::Jvm),
    ("pyproject.toml", Ecosystem::Python),
    ("requirements.txt", Ecosystem::Python),
    ("setup.py", Ecosystem::Python),
    ("Pipfile", Ecosystem::Python),
    ("package.json", Ecosystem::Node),
];

/// The toolchains nearest to the boundary entries in `focus`, or else the whole project's.
pub fn detect(files: &Files, focus: &[String]) -> Toolchain {
    detect_from(Folder::top(files, ""), focus)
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
        (Ok(Some(files)), Some(root)) => detect_from(Folder::top(&files, root), focus),
        _ => detect(files, focus),
    }
}

fn detect_from(root: Folder<'_>, focus: &[String]) -> Toolchain {
    let ci = Ci::read(root.files);
    let mut focus: Vec<String> = (focus.iter())
        .map(|entry| path::resolve(root.dir, entry).unwrap_or_else(|| root.path(entry)))
        .collect();
    // A changelog beside the code must not bring in the checks of the whole repository.
    let is_prose = |entry: &String| {
        matches!(Class::of(Path::new(entry)), Class::Docs | Class::Changelog)
            && !root.files.is_folder(entry)
    };
    if !focus.iter().all(is_prose) {
        focus.retain(|entry| !is_prose(entry));
    }
    let places: BTreeSet<Place<'_>> =
        focus.iter().map(|entry| Place::of(root.files, entry)).collect();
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
    ci.complete(root, &parts, &mut toolchain);
    toolchain
}

/// The lockfile that has to change with a manifest.
pub fn lockfile(files: &Files, manifest: &str) -> Option<String> {
    let folder = Folder { dir: path::parent(manifest), ..Folder::top(files, "") };
    let names: &[&str] = match path::name(manifest) {
        "package.json" => return node::lockfile(folder),
        "Cargo.toml" => &["Cargo.lock"],
        "pyproject.toml" => &["uv.lock", "poetry.lock", "pdm.lock"],
        "Pipfile" => &["Pipfile.lock"],
        _ => &[],
    };
    (folder.and_above()).find_map(|folder| Some(folder.path(folder.first_of(names)?)))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ecosystem {
    Cargo,
    Go,
    Jvm,
    Python,
    Node,
}

impl Ecosystem {
    const ALL: [Self; 5] = [Self::Cargo, Self::Go, Self::Jvm, Self::Python, Self::Node];

    fn of(language: Language) -> Self {
        match language {
            Language::Rust => Self::Cargo,
            Language::Go => Self::Go,
            Language::Java => Self::Jvm,
            Language::Python => Self::Python,
            _ => Self::Node,
        }
    }

    /// `None` unless the folder has this ecosystem's manifest and something to check.
    fn detect<'a>(self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
        match self {
            Self::Cargo => cargo::detect(folder),
            Self::Go => go::detect(folder, ci),
            Self::Jvm => jvm::maven(folder).or_else(|| jvm::gradle(folder)),
            Self::Python => python::detect(folder, ci),
            Self::Node => node::detect(folder, ci),
        }
    }
}

/// The commands of one manifest.
struct Part<'a> {
    folder: Folder<'a>,
    source: String,
    setup: Vec<String>,
    checks: Vec<String>,
    optional: Vec<String>,
    has_tests: bool,
    kit: Kit<'a>,
}

/// What a part's setup installs, and so which of CI's programs it can run.
enum Kit<'a> {
    None,
    Cargo,
    Go,
    Jvm(jvm::Builder<'a>),
    Python(Box<python::Environment<'a>>),
    Node(node::Installer<'a>),
}

/// A step of CI as it runs here.
struct Lint {
    /// What installs its tool, where the part's own setup does not.
    setup: Option<String>,
    check: String,
}

impl<'a> Part<'a> {
    fn new(folder: Folder<'a>, manifest: &str, kit: Kit<'a>) -> Self {
        let source = path::relative(folder.root, &folder.path(manifest));
        let (setup, checks, optional) = Default::default();
        Self { folder, source, setup, checks, optional, has_tests: true, kit }
    }

    fn lint(&self, call: &Call, ci: &Ci) -> Option<Lint> {
        match &self.kit {
            // Its verdict is its output, so CI always wraps it in other commands.
            Kit::Go if call.program() == "gofmt" => go::format(self.folder, call),
            _ if !call.is_plain => None,
            Kit::None => None,
            Kit::Cargo => cargo::lint(self.folder, call),
            Kit::Go => go::lint(self.folder, call),
            Kit::Jvm(builder) => builder.lint(call),
            Kit::Python(environment) => environment.lint(call, ci),
            Kit::Node(installer) => installer.lint(self.folder, call),
        }
    }

    /// Whether this part's checks take in those of a part inside it, as in one Cargo workspace.
    fn includes(&self, inner: &Self) -> bool {
        match (&self.kit, &inner.kit) {
            (Kit::Cargo, Kit::Cargo) => cargo::is_member(self.folder, inner.folder),
            (Kit::Jvm(outer), Kit::Jvm(inner)) => outer.top.dir == inner.top.dir,
            _ => false,
        }
    }

    /// The folders in which this part's checks run tests.
    fn tested_folders(&self) -> impl Iterator<Item = String> {
        (self.checks.iter())
            .flat_map(|check| unfold::command(self.folder.files, self.folder.root, check))
            .filter(|call| Role::of(call) == Role::Test)
            .map(|call| call.dir)
    }
}

/// Where a boundary entry points.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    dir: &'a str,
    /// The ecosystem that the entry's extension points to.
    wanted: Option<Ecosystem>,
    /// Whether the entry reaches into the folders below `dir`.
    is_whole: bool,
}

impl<'a> Place<'a> {
    fn of(files: &Files, entry: &'a str) -> Self {
        let manifest = MANIFESTS.iter().find(|(name, _)| *name == path::name(entry));
        let is_fixture = |dir: &str| Class::of(&Path::new(dir).join("main.c")) == Class::Fixture;
        let dir = path::ancestors(entry).find(|dir| files.is_folder(dir) && !is_fixture(dir));
        let dir = dir.unwrap_or_default();
        let rest = path::below(dir, entry).unwrap_or_default();
        Self {
            dir,
            wanted: (Language::of(entry).map(Ecosystem::of)).or(manifest.map(|(_, kind)| *kind)),
            is_whole: matches!(rest, "" | "*" | "**") || path::parent(rest).contains('*'),
        }
    }

    fn parts(&self, root: Folder<'a>, ci: &Ci) -> Vec<Part<'a>> {
        let start = Folder { dir: self.dir, ..root };
        // What lies above the project may install it, but has other things to check.
        let upward = || (start.and_above()).take_while(|up| up.dir.len() >= up.root.len());
        let mut found = (upward().map(|folder| self.parts_in(folder, ci)))
            .find(|found| !found.is_empty())
            .or_else(|| upward().find_map(task_runner::detect).map(|part| vec![part]))
            .or_else(|| ci.test_script(start).map(|part| vec![part]))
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

    fn parts_in(&self, folder: Folder<'a>, ci: &Ci) -> Vec<Part<'a>> {
        (Ecosystem::ALL.into_iter())
            .filter(|ecosystem| self.wanted.is_none_or(|wanted| wanted == *ecosystem))
            .filter_map(|ecosystem| ecosystem.detect(folder, ci))
            .collect()
    }

    /// The parts inside a folder that `outer` does not test. It stops at one more than the limit.
    fn parts_below(&self, top: Folder<'a>, outer: &[Part<'a>], ci: &Ci) -> Vec<Part<'a>> {
        let tested: BTreeSet<String> = outer.iter().flat_map(Part::tested_folders).collect();
        let mut pending: VecDeque<_> = top.children().map(|child| (child, 1)).collect();
        let mut found = Vec::new();
        while let Some((folder, depth)) = pending.pop_front().filter(|_| found.len() <= MAX_PARTS) {
            if tested.contains(folder.dir) {
                continue;
            }
            let mut own = self.parts_in(folder, ci);
            if own.is_empty() && depth < MAX_PART_DEPTH {
                pending.extend(folder.children().map(|child| (child, depth + 1)));
            }
            own.retain(|part| !outer.iter().any(|outer| outer.includes(part)));
            found.extend(own);
        }
        found
    }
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

#[derive(Clone, Copy)]
struct Folder<'a> {
    files: &'a Files,
    dir: &'a str,
    /// The project's own folder, where commands start.
    root: &'a str,
}

impl<'a> Folder<'a> {
    fn top(files: &'a Files, root: &'a str) -> Self {
        let dir = root;
        Self { files, dir, root }
    }

    fn path(self, name: &str) -> String {
        path::join(self.dir, name)
    }

    fn has(self, name: &str) -> bool {
        self.files.contains(&self.path(name))
    }

    fn first_of<'n>(self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    fn text(self, name: &str) -> Option<String> {
        self.files.text(&self.path(name))
    }

    /// This folder, then each above it.
    fn and_above(self) -> impl Iterator<Item = Self> {
        path::ancestors(self.dir).map(move |dir| Self { dir, ..self })
    }

    /// The folders directly inside that could hold a part of the project.
    fn children(self) -> impl Iterator<Item = Self> {
        let dirs: BTreeSet<&str> = (self.files.under(self.dir))
            .filter_map(|file| {
                path::ancestors(file).skip(1).find(|dir| path::parent(dir) == self.dir)
            })
            .collect();
        let is_part = move |dir: &&str| {
            let is_aside = matches!(path::name(dir), "docs" | "website")
                || path::name(dir).starts_with('.')
                || is_aside(&path::join(path::name(dir), "main.c"));
            *dir != self.dir
                && !is_aside
                && Class::of(&Path::new(dir).join("main.c")) == Class::Source
        };
        (dirs.into_iter().filter(is_part)).map(move |dir| Self { dir, ..self })
    }

    /// The command, run in another folder of the same project.
    fn run_in(self, dir: &str, command: impl AsRef<str>) -> String {
        Folder { files: self.files, dir, root: self.root }.run(command)
    }

    /// The command, run in this folder.
    fn run(self, command: impl AsRef<str>) -> String {
        let command = command.as_ref();
        match path::relative(self.root, self.dir).trim_end_matches('/') {
            "" => command.to_owned(),
            dir if dir.starts_with('-') => format!("cd ./{} && {command}", shell_word(dir)),
            dir => format!("cd {} && {command}", shell_word(dir)),
        }
    }
}
