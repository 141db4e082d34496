//! Source files that are no place for a hunt: a bug there is not the product's, or no test could show it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::source::{Source, Sources};
use crate::analysis::{Files, History, Selection, zones};
use crate::lang::{Class, is_aside, names};
use crate::sys::pattern::pattern;
use crate::sys::{path, words};

/// A copyright notice is looked for in so many of a file's first lines.
const HEADER_LINES: u32 = 12;
/// A copied file that has been fixed this often is the project's to maintain.
const ADOPTING_FIXES: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Minor {
    /// A migration, a build's script, or another file that a fix may not change.
    Zoned,
    /// It builds or illustrates the documents beside it.
    Docs,
    /// It only declares, imports or describes.
    NoLogic,
    /// It was copied from another project.
    Bundled,
    /// The project has tests, but none in this language.
    Untested(&'static str),
}

/// For each source file, why it is minor, if it is.
pub fn find(
    sources: &Sources,
    files: &Files,
    selection: &Selection<'_>,
    history: &History,
) -> Vec<Option<Minor>> {
    let of_class =
        |class| files.paths().filter(move |path| selection.class_of(path) == Some(class));
    let doc_folders: HashSet<&str> = (of_class(Class::Docs).flat_map(path::ancestors))
        .filter(|dir| words::listed("doc docs documentation website", path::name(dir)))
        .collect();

    let beside_code =
        sources.files.iter().filter(|file| file.lines.iter().any(|line| line.is_test));
    let tests = of_class(Class::Test).chain(beside_code.map(|file| file.path.as_str()));
    let tested: HashSet<&str> =
        tests.filter(|test| !is_aside(test)).filter_map(names::written_in).collect();

    // Where most files have a notice, it is the project's custom and says nothing of their origin.
    let are_notices_rare =
        sources.files.iter().filter_map(holder).count() * 2 < sources.files.len();
    let is_licence =
        |file: &&str| !file.contains('/') && Class::of(file.as_ref()) == Class::Licence;
    let licences = files.paths().filter(is_licence).filter_map(|file| files.text(file));
    let licences = String::from_iter(licences).to_lowercase();
    let is_bundled = |source: &Source| {
        are_notices_rare
            && holder(source).is_some_and(|holder| !licences.contains(&holder.to_lowercase()))
            && history.recent_fixes(&source.path) < ADOPTING_FIXES
    };

    let why = |source: &Source| {
        if !zones::of(Path::new(&source.path)).is_empty() {
            Some(Minor::Zoned)
        } else if path::ancestors(&source.path).any(|dir| doc_folders.contains(dir)) {
            Some(Minor::Docs)
        } else if !source.has_logic {
            Some(Minor::NoLogic)
        } else if is_bundled(source) {
            Some(Minor::Bundled)
        } else {
            let is_untested = |language: &&str| !tested.is_empty() && !tested.contains(language);
            names::written_in(&source.path).filter(is_untested).map(Minor::Untested)
        }
    };
    sources.files.iter().map(why).collect()
}

/// A whole language may be most of a project, so the user is told that it was left out.
pub fn note(left_out: impl Iterator<Item = Minor>) -> Option<String> {
    let languages = BTreeSet::from_iter(left_out.filter_map(|why| match why {
        Minor::Untested(language) => Some(language),
        _ => None,
    }));
    let names = Vec::from_iter(languages).join(" or ");
    (!names.is_empty()).then(|| {
        format!(
            "No test is written in {names}, so that code is left out unless a path names only it."
        )
    })
}

/// The first words of the name in a file's copyright notice.
fn holder(source: &Source) -> Option<&str> {
    let notice =
        pattern!(r"^\W*(?:@?(?i:copyright|\(c\))|©)(?:\([cC]\)|present|[^a-zA-Z])+(\w+(?: \w+)?)");
    let [holder] = (1..=HEADER_LINES).find_map(|line| notice.groups(source.text(line)))?;
    Some(holder)
}
