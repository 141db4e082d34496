//! The files that a program loads, found by following imports from where it starts.

use std::collections::{HashMap, HashSet};

use super::parts::Parts;
use crate::analysis::Parsed;
use crate::lang::names;
use crate::sys::{path, words};

/// The names of the files that a runtime or a framework loads by itself.
const ENTRY_POINTS: &str = "main app _app server cli page layout route +page +layout";

/// An import is matched by its last name alone, so a namesake of a loaded file counts too.
pub fn files(parts: &Parts<'_>) -> HashSet<String> {
    let mut by_name: HashMap<&str, Vec<&Parsed>> = HashMap::new();
    for file in parts.files() {
        by_name.entry(imported_as(&file.path)).or_default().push(file);
    }
    let mut pending = Vec::from_iter(parts.files().filter(|file| is_entry_point(parts, file)));
    let mut loaded = HashSet::new();
    while let Some(file) = pending.pop() {
        if loaded.insert(file.path.clone()) {
            let names = file.facts.app.imports.iter().map(|import| imported_as(&import.name));
            pending.extend(names.filter_map(|name| by_name.remove(name)).flatten());
        }
    }
    loaded
}

fn imported_as(file: &str) -> &str {
    let stem = stem(file);
    if names::stands_for_folder(stem) { path::name(path::parent(file)) } else { stem }
}

fn is_entry_point(parts: &Parts<'_>, file: &Parsed) -> bool {
    let stem = stem(&file.path);
    let mut top = path::ancestors(path::parent(&file.path)).take(2);
    !file.facts.app.routes.is_empty()
        || words::listed(ENTRY_POINTS, stem)
        || names::stands_for_folder(stem) && top.any(|dir| dir == parts.dir_of(&file.path))
}

fn stem(file: &str) -> &str {
    path::stem_and_extension(file).0
}
