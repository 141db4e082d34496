//! What a manifest says, in the same terms for every language.

use std::collections::BTreeMap;

use super::{Folder, Planning, ProjectFiles, matches_name};
use crate::lang::LANGUAGES;
use crate::sys::path;
use crate::sys::pattern::Pattern;

#[derive(Default)]
pub struct Manifest {
    /// A language leaves this empty, since it is filled in for it.
    pub path: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub audience: Option<Audience>,
    /// Whether it is published for other code to call.
    pub is_library: bool,
    /// The oldest version of [`Planning::runtime`] that it allows.
    pub runtime: Option<Runtime>,
    /// Shell commands by name. `None` if it has no such thing, or they cannot be known.
    pub scripts: Option<BTreeMap<String, String>>,
    /// The path of the lockfile that has to change with it.
    pub lockfile: Option<String>,
}

pub enum Audience {
    /// In the manifest's own words.
    Named(String),
    CommandLine,
    Library,
}

pub struct Runtime {
    pub version: String,
    pub line: u32,
}

impl Manifest {
    /// The manifests among these files, in the order of their languages.
    pub fn all<'p>(files: &dyn ProjectFiles, paths: impl Iterator<Item = &'p str>) -> Vec<Self> {
        let mut found: Vec<_> = paths.filter_map(|file| Some((language_of(file)?, file))).collect();
        found.sort_unstable();
        let read = |(language, file): (usize, &str)| {
            let folder = Folder::top(files, "").at(path::parent(file));
            let text = files.text(file).unwrap_or_default();
            let manifest = LANGUAGES[language].manifest(folder, path::name(file), &text)?;
            Some(Self { path: file.to_owned(), ..manifest })
        };
        found.into_iter().filter_map(read).collect()
    }

    /// What its language tells the planner.
    pub fn planning(&self) -> &'static Planning {
        language_of(&self.path).map_or(&Planning::NONE, |at| &LANGUAGES[at].tools().planning)
    }
}

/// The place in `LANGUAGES` of the language whose manifest this file is.
fn language_of(file: &str) -> Option<usize> {
    let name = path::name(file);
    LANGUAGES.iter().position(|language| matches_name(language.tools().manifests, name))
}

impl Audience {
    pub fn of(has_program: bool, has_library: bool) -> Option<Self> {
        if has_program { Some(Self::CommandLine) } else { has_library.then_some(Self::Library) }
    }
}

impl Runtime {
    /// The first group of the first match.
    pub fn find(declaration: &Pattern, text: &str) -> Option<Self> {
        let (at, [_, version]) = declaration.all(text).next()?;
        let line = text.get(..at)?.matches('\n').count() as u32 + 1;
        Some(Self { version: version.to_owned(), line })
    }
}

/// The first text in a manifest's fields that one of a list of JSON pointers leads to.
pub fn text_at(fields: &serde_json::Value, pointers: &str) -> Option<String> {
    pointers.split_whitespace().find_map(|pointer| Some(fields.pointer(pointer)?.as_str()?.into()))
}
