//! Maps the paths and names that a text mentions to the project's own files.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;
use regex::Regex;

use crate::analysis::{Files, zones};
use crate::contract::{Basis, Boundary, Evidence};
use crate::lang::Class;
use crate::lang::api::build::all_planning;
use crate::plan::Terms;
use crate::plan::detect::{Survey, excerpt};
use crate::plan::project::Project;
use crate::sys::path;
use crate::sys::pattern::pattern;

pub struct ProjectIndex<'a> {
    pub project: &'a Project,
    pub files: &'a Files,
    pub terms: &'a Terms,
    /// `None` when a person gave the task, since nothing is scanned then.
    pub survey: Option<&'a Survey<'a>>,
    closed: Vec<Boundary>,
    groups: OnceLock<FileGroups<'a>>,
}

#[derive(Default)]
pub(super) struct FileGroups<'a> {
    pub sources: Vec<&'a str>,
    pub tests: Vec<&'a str>,
    pub by_name: HashMap<&'a str, Vec<&'a str>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place<'a> {
    pub path: &'a str,
    pub line: Option<u32>,
}

impl<'a> ProjectIndex<'a> {
    pub fn new(
        project: &'a Project,
        terms: &'a Terms,
        survey: Option<&'a Survey<'a>>,
    ) -> Result<Self> {
        let closed = [project.protected()?, project.ignored()?];
        Ok(Self {
            project,
            files: &project.files,
            terms,
            survey,
            closed: closed.into_iter().flatten().collect(),
            groups: OnceLock::new(),
        })
    }

    /// The files by class and by name. They are grouped on first use, since most plans do not need
    /// it.
    pub(super) fn groups(&self) -> &FileGroups<'a> {
        self.groups.get_or_init(|| {
            let mut groups = FileGroups::default();
            for file in self.files.paths() {
                match Class::of(Path::new(file)) {
                    Class::Source => groups.sources.push(file),
                    Class::Test => groups.tests.push(file),
                    class if class.is_maintained() => {}
                    _ => continue,
                }
                let namesakes = groups.by_name.entry(path::name(file)).or_default();
                namesakes.push(file);
            }
            groups
        })
    }

    /// The project file that a tool's path refers to, wherever the tool's checkout was. `None` if
    /// none or several fit.
    pub fn resolve(&self, reported: &str) -> Option<&'a str> {
        let reported = reported.trim().replace('\\', "/");
        let reported = reported.trim_start_matches("./").trim_start_matches("../");
        // A dependency's path may end like that of a project file.
        let mut foreign = all_planning().flat_map(|planning| planning.foreign_folders);
        if foreign.any(|folder| reported.contains(folder)) {
            return None;
        }
        let namesakes = self.groups().by_name.get(path::name(reported))?;
        let ends_with = |long: &str, short: &str| Path::new(long).ends_with(short);
        let from_above = (namesakes.iter().filter(|file| ends_with(reported, file)))
            .max_by_key(|file| file.len());
        let from_below: Vec<_> =
            (namesakes.iter().filter(|file| ends_with(file, reported))).collect();
        match (from_above, &from_below[..]) {
            (Some(file), _) | (None, &[file]) => Some(file),
            _ => None,
        }
    }

    /// The files that a text names, each once, as stack traces and compilers spell them.
    pub fn named_in(&self, text: &str) -> Vec<Place<'a>> {
        let place =
            pattern!(r#"(?u)([\w./\\@\[\]+-]*\w\.[A-Za-z]\w*)(?:(?::|\(|", line |#L)([0-9]+))?"#);
        let mut places: Vec<Place<'a>> = Vec::new();
        for (_, [_, file, line]) in place.all(text) {
            let Some(path) = self.resolve(file.trim_start_matches('[')) else {
                continue;
            };
            let line = line.parse().ok();
            match places.iter_mut().find(|place| place.path == path) {
                Some(place) => place.line = line.or(place.line),
                None => places.push(Place { path, line }),
            }
            if places.len() == 50 {
                break;
            }
        }
        places
    }

    /// Where each name is defined, and each `--flag` spelled, if that is in one source file only.
    pub fn definitions<'n>(&self, names: &[&'n str]) -> BTreeMap<&'n str, Place<'a>> {
        let escaped: Vec<String> = names.iter().take(200).map(|name| regex::escape(name)).collect();
        let keywords =
            all_planning().flat_map(|planning| planning.defining_keywords.split_whitespace());
        let keywords = Vec::from_iter(keywords).join("|");
        let pattern = format!(
            r#"(?-u:\b)(?:{keywords}) (?:\([^)\n]*\) )?({0})(?-u:\b)|["']({0})["']"#,
            escaped.join("|")
        );
        let Some(definition) = (!names.is_empty()).then(|| Regex::new(&pattern).ok()).flatten()
        else {
            return BTreeMap::new();
        };
        let files = self.files;
        let in_file = |&path: &&'a str| -> Vec<(&'n str, Place<'a>)> {
            let text = files.text(path).unwrap_or_default();
            let lines = (1..).zip(text.lines());
            (lines.filter_map(|(line, code)| {
                let found = definition.captures(code)?;
                let flag = found.get(2).filter(|literal| literal.as_str().starts_with("--"));
                let name = found.get(1).or(flag)?.as_str();
                let line = Some(line);
                Some((*names.iter().find(|known| **known == name)?, Place { path, line }))
            }))
            .collect()
        };
        let all: Vec<_> = self.groups().sources.par_iter().flat_map(in_file).collect();
        let mut found: BTreeMap<&str, Option<Place<'a>>> = BTreeMap::new();
        for (name, place) in all {
            let first = found.entry(name).or_insert(Some(place));
            first.take_if(|first| first.path != place.path);
        }
        (found.into_iter().filter_map(|(name, place)| Some((name, place?)))).collect()
    }

    /// Evidence that quotes the base commit. A line that the file does not have is left out.
    pub fn cite(&self, place: Place<'_>, note: &str) -> Evidence {
        let quote = place.line.and_then(|line| {
            let text = self.files.text(place.path)?;
            Some(excerpt(text.lines().nth((line as usize).checked_sub(1)?)?, 200))
        });
        Evidence {
            path: place.path.to_owned(),
            line: place.line.filter(|_| quote.is_some()),
            note: excerpt(note, 200),
            text: quote,
        }
    }

    /// Evidence for the first few of the places that a report names.
    pub fn cite_first(&self, places: &[Place<'_>], note: &str) -> Vec<Evidence> {
        places.iter().take(5).map(|place| self.cite(*place, note)).collect()
    }

    /// Whether a task may write this path. A zone that the person has not allowed is open only to a
    /// task whose `basis` may ask for zones.
    pub fn may_write(&self, entry: &str, basis: Basis) -> bool {
        let zones = zones::of(&self.project.target.subdir.join(entry));
        let is_open =
            basis.may_ask_for_zones() || zones.iter().all(|zone| self.terms.allow.contains(zone));
        let is_closed = self.closed.iter().any(|boundary| boundary.contains(Path::new(entry)));
        is_open && !is_closed && !entry.contains(['*', '?'])
    }

    pub fn has_checks(&self, write: &[String]) -> bool {
        match self.terms.checks.as_slice() {
            [] => !self.project.commands(write).checks.is_empty(),
            given => given.iter().any(|check| !check.trim().is_empty()),
        }
    }

    pub fn recent_fixes(&self, path: &str) -> u32 {
        self.survey.map_or(0, |survey| survey.recent_fixes(path))
    }
}

/// The code spans of a text that could be a name or a flag: `parse()`, `Store::open`, `--csv`.
pub fn names_in(text: &str) -> Vec<&str> {
    let is_name = |name: &&str| {
        name.len() > 2
            && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    (text.split('`').skip(1).step_by(2))
        .filter_map(|span| span.split(['(', ' ', '=']).next()?.rsplit(['.', ':']).next())
        .filter(is_name)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_spans_hold_names() {
        let text = "Let `Store::open(path)` take `--csv FILE`, not `a + b` or parse.";
        assert_eq!(names_in(text), ["open", "--csv"]);
    }
}
