//! The project's own setup and check commands.
//!
//! Setup has the network and fetches all that the checks need. Checks have none, and should go on
//! after a failure, so that one known failure does not hide a new one.

mod cargo;
mod ci;
mod go;
mod jvm;
mod node;
mod python;
mod task_runner;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;

use super::syntax::Language;
use super::{Class, Files, Target, path};
use crate::sys::text::shell_word;

/// Commands for `sh -c`, to be run in the project root.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Toolchain {
    pub setup: Vec<String>,
    /// Empty when the project has none.
    pub checks: Vec<String>,
    /// The files that the commands were read from.
    pub source: Option<String>,
}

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
    let focus: Vec<String> = (focus.iter())
        .map(|entry| root.path(entry.trim_start_matches("./").trim_end_matches('/')))
        .collect();
    let places: BTreeSet<_> = focus.iter().map(|entry| place_of(root.files, entry)).collect();
    let mut found: Vec<Toolchain> = (places.iter())
        .flat_map(|&(dir, wanted)| nearest(Folder { dir, ..root }, wanted))
        .collect();
    if found.is_empty() {
        found = nearest(root, None);
    }
    Toolchain::merge(found)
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
            Language::JavaScript | Language::TypeScript | Language::Tsx => Self::Node,
        }
    }

    /// `None` unless the folder has this ecosystem's manifest and something to check.
    fn detect(self, folder: Folder<'_>) -> Option<Toolchain> {
        match self {
            Self::Cargo => cargo::detect(folder),
            Self::Go => go::detect(folder),
            Self::Jvm => jvm::maven(folder).or_else(|| jvm::gradle(folder)),
            Self::Python => python::detect(folder),
            Self::Node => node::detect(folder),
        }
    }
}

/// The folder that a boundary entry starts in, and the ecosystem that its extension points to.
fn place_of<'a>(files: &Files, entry: &'a str) -> (&'a str, Option<Ecosystem>) {
    let manifest = MANIFESTS.iter().find(|it| it.0 == path::name(entry));
    let dir = path::ancestors(entry).find(|dir| files.is_folder(dir));
    (dir.unwrap_or_default(), (Language::of(entry).map(Ecosystem::of)).or(manifest.map(|it| it.1)))
}

fn nearest(start: Folder<'_>, wanted: Option<Ecosystem>) -> Vec<Toolchain> {
    // What lies above the project may install it, but has other things to check.
    let upward = || (start.and_above()).take_while(|it| it.dir.len() >= it.root.len());
    let in_folder = |folder: Folder<'_>| -> Vec<Toolchain> {
        (Ecosystem::ALL.into_iter())
            .filter(|ecosystem| wanted.is_none_or(|wanted| wanted == *ecosystem))
            .filter_map(|ecosystem| ecosystem.detect(folder))
            .collect()
    };
    if let Some(found) = upward().map(in_folder).find(|found| !found.is_empty()) {
        return found;
    }
    if let Some(found) = (upward().find_map(task_runner::detect)).or_else(|| ci::detect(start)) {
        return vec![found];
    }
    // A project such as `backend/` and `apps/web/`, with no manifest over them.
    let mut found = Vec::new();
    for child in start.children() {
        let own = in_folder(child);
        if own.is_empty() {
            found.extend(child.children().flat_map(in_folder));
        }
        found.extend(own);
    }
    found
}

impl Toolchain {
    fn merge(parts: Vec<Self>) -> Self {
        let unique = |of: fn(&Self) -> &[String]| -> Vec<String> {
            let mut seen = BTreeSet::new();
            let all = parts.iter().flat_map(of);
            all.filter(|it| seen.insert(*it)).cloned().collect()
        };
        let sources = unique(|part| part.source.as_slice());
        Self {
            setup: unique(|part| &part.setup),
            checks: unique(|part| &part.checks),
            source: (!sources.is_empty()).then(|| sources.join(", ")),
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

    /// The way to a file here from the project's own folder.
    fn source(self, name: &str) -> Option<String> {
        Some(path::relative(self.root, &self.path(name)))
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
            let is_aside =
                matches!(path::name(dir), "docs" | "examples") || path::name(dir).starts_with('.');
            *dir != self.dir
                && !is_aside
                && Class::of(&Path::new(dir).join("main.c")) == Class::Source
        };
        (dirs.into_iter().filter(is_part)).map(move |dir| Self { dir, ..self })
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

/// Whether commands can serve as a check: they need no network, change no source and end.
fn can_check(commands: &str) -> bool {
    static UNFIT: LazyLock<Regex> = LazyLock::new(|| {
        let fetches = r"\b(go (get|install|mod)|(pip3?|npm|pnpm|yarn|bun|poetry|cargo|bundle) (install|ci|add|i)|uv sync|git (clone|submodule)|curl|wget|docker|podman|apt(-get)?|sudo|tox|nox)(\s|$)";
        let rewrites_or_waits = r"--(fix|write|watch|watchAll)(\s|$)|\b(vitest watch|nodemon)\b";
        Regex::new(&format!("(?-u){fetches}|{rewrites_or_waits}")).expect("the pattern is valid")
    });
    // Such as npm's placeholder, which says that there is no test.
    let does_nothing = |command: &str| {
        let program = command.trim_start_matches([' ', '\t', '@']).split(' ').next();
        matches!(program, None | Some("" | "echo" | "exit" | "true" | ":" | "#"))
    };
    !commands.split(['\n', '&', ';', '|']).all(does_nothing) && !UNFIT.is_match(commands.as_bytes())
}
