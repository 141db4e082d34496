//! Each file, read and parsed once.
//!
//! [`Facts`] depend on nothing but a file's name, its text and the project's rules for it, so they
//! can be kept by blob id. Whatever needs a second file or the history is a detector's job.

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::app::App;
use super::lints::{self, Hit};
use super::markdown::Document;
use super::mentions::{self, Mention};
use super::rules::Declared;
use super::scan::{self, Skipped};
use super::syntax::{Code, Function};
use super::{Analysis, Cache, Files, Selection, SkipReason, Unread};
use crate::lang::{Class, Language, names, page};
use crate::sys::{Stop, Tally, path};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    pub app: App,
    pub code: Code,
    pub document: Document,
    /// The hits of the lints that give tasks, and of the project's own rules.
    pub lints: Vec<Hit>,
    pub mentions: Vec<Mention>,
}

pub struct Parsed {
    pub path: String,
    pub class: Class,
    pub facts: Facts,
}

impl Parsed {
    /// Its name, as a title gives it.
    pub fn label(&self) -> &str {
        names::label(&self.path)
    }

    /// Each of its functions, together with the file.
    pub fn functions(&self) -> impl Iterator<Item = (&Self, &Function)> {
        self.facts.code.functions.iter().map(move |function| (self, function))
    }
}

/// The facts of all files that the project's own people maintain, in the order of their paths.
#[derive(Default)]
pub struct Content {
    pub files: Vec<Parsed>,
    pub skipped: Skipped,
}

impl Content {
    pub fn read(
        files: &Files,
        selection: &Selection<'_>,
        cache: &Cache,
        tally: &Tally,
        stop: &Stop,
    ) -> Result<Self> {
        let declared = Declared::all_in(selection.base)?;
        let paths: Vec<&str> = files.paths().collect();
        let chosen: Vec<_> = (paths.into_par_iter())
            .filter_map(|path| Some((path, selection.class_of(path)?)))
            .filter(|&(path, class)| Facts::suit(path, class))
            .collect();
        let (files, skipped) = scan::each(chosen, tally, stop, |path, class| {
            let rules =
                Vec::from_iter(declared.iter().filter(|rule| rule.syntax_for(path).is_some()));
            let written = Vec::from_iter(rules.iter().map(|rule| &rule.rule.written));
            let facts = cache.get_or(&(path, files.version(path), written), || {
                let text = files.try_text(path)?;
                if selection.is_generated(path, class, &text) {
                    return Ok(Facts::default());
                }
                Facts::of(path, class, &text, &rules)
            })?;
            Ok(Parsed { path: path.to_owned(), class, facts })
        })?;
        Ok(Self { files, skipped })
    }

    /// The files below a folder.
    pub fn under(&self, dir: &str) -> &[Parsed] {
        let prefix = path::join(dir, "");
        let rest = &self.files[self.files.partition_point(|file| file.path < prefix)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    pub fn get(&self, path: &str) -> Option<&Parsed> {
        let at = self.files.binary_search_by(|file| file.path.as_str().cmp(path));
        self.files.get(at.ok()?)
    }
}

impl Facts {
    pub fn are_read_from(path: &str) -> bool {
        Selection::class_of_new(path).is_some_and(|class| Self::suit(path, class))
    }

    /// Why a scan could not read all of a file, worded to follow "this file".
    pub fn obstacle(files: &Files, path: &str) -> Option<String> {
        if !Self::are_read_from(path) {
            return None;
        }
        let text = match files.try_text(path) {
            Ok(text) => text,
            Err(Unread::Secret) => return None,
            Err(why) => return Some(format!("is {why}")),
        };
        if text.starts_with("version https://git-lfs") {
            return Some("is in Git LFS".to_owned());
        }
        match Analysis::of(path, &text).analyzed() {
            Ok(model) => model.tree.root_node().has_error().then(|| "does not parse".to_owned()),
            Err(SkipReason::TooSlow) => Some(format!("is {}", Unread::TooSlow)),
            Err(SkipReason::UnknownLanguage) => None,
        }
    }

    fn suit(path: &str, class: Class) -> bool {
        Language::of(path).is_some()
            || is_markdown(path)
            || names_paths(class)
            || class == Class::Docs
            || page::may_import(path)
    }

    fn of(path: &str, class: Class, text: &str, rules: &[&Declared]) -> Result<Self, Unread> {
        let mut facts = Self::default();
        let text = text.replace("\r\n", "\n");
        let model = match Analysis::of(path, &text) {
            Analysis::Analyzed(model) => Some(model),
            Analysis::Skipped(SkipReason::TooSlow) => return Err(Unread::TooSlow),
            Analysis::Skipped(SkipReason::UnknownLanguage) => None,
        };
        if let Some(model) = &model {
            facts.code = Code::of(model);
            if class == Class::Source {
                facts.lints = lints::find(model, |meaning| meaning.task.is_some());
            }
            facts.lints.extend(rules.iter().flat_map(|rule| rule.find(model)));
        }
        facts.app = App::of(path, class, &text, model.as_ref());
        if is_markdown(path) {
            facts.document = Document::parse(&text);
        }
        if names_paths(class) {
            facts.mentions = mentions::find(&text);
        }
        Ok(facts)
    }
}

fn is_markdown(path: &str) -> bool {
    matches!(path::extension(path), "md" | "mdx" | "markdown")
}

fn names_paths(class: Class) -> bool {
    matches!(class, Class::Script | Class::Config)
}
