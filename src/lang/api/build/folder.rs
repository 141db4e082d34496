//! One folder of a project, as detection sees it.

use std::path::Path;

use crate::lang::{Class, Language, is_aside};
use crate::sys::path;
use crate::sys::text::shell_word;

/// A project's files at one revision, by their path from its top.
pub trait ProjectFiles {
    fn contains(&self, path: &str) -> bool;

    fn text(&self, path: &str) -> Option<String>;

    /// Every path below a folder, in order.
    fn under(&self, dir: &str) -> Box<dyn Iterator<Item = &str> + '_>;
}

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub files: &'a dyn ProjectFiles,
    pub dir: &'a str,
    /// The project's own folder, where commands start.
    pub root: &'a str,
}

impl<'a> Folder<'a> {
    pub fn top(files: &'a dyn ProjectFiles, root: &'a str) -> Self {
        Self { files, dir: root, root }
    }

    /// Another folder of the same project.
    pub fn at(self, dir: &'a str) -> Self {
        Self { dir, ..self }
    }

    pub fn path(self, name: &str) -> String {
        path::join(self.dir, name)
    }

    pub fn has(self, name: &str) -> bool {
        self.files.contains(&self.path(name))
    }

    pub fn has_folder(self, name: &str) -> bool {
        self.files.under(&self.path(name)).next().is_some()
    }

    /// The first file of a list that the folder has.
    pub fn first_of(self, names: &str) -> Option<&str> {
        names.split_whitespace().find(|name| self.has(name))
    }

    /// The path of the nearest such file, here or above.
    pub fn nearest(self, names: &str) -> Option<String> {
        self.and_above().find_map(|folder| Some(folder.path(folder.first_of(names)?)))
    }

    pub fn text(self, name: &str) -> Option<String> {
        self.files.text(&self.path(name))
    }

    /// Every file below the folder, relative to it.
    pub fn below(self) -> impl Iterator<Item = &'a str> {
        self.files.under(self.dir).filter_map(move |file| path::below(self.dir, file))
    }

    /// The source and test files below the folder that are in the language of this name.
    pub fn code_in(self, language: &str) -> impl Iterator<Item = &'a str> {
        let is_in = move |file: &&str| Language::of(file).is_some_and(|own| own.name() == language);
        (self.below().filter(is_in).filter(|file| !is_aside(file)))
            .filter(|file| matches!(Class::of(Path::new(file)), Class::Source | Class::Test))
    }

    /// Whether the folder has code in this language, and no more files in any other.
    pub fn is_mainly(self, language: &str) -> bool {
        let own = self.code_in(language).count();
        let mut all = crate::lang::LANGUAGES.iter();
        own > 0 && all.all(|other| self.code_in(other.name()).nth(own).is_none())
    }

    /// This folder, then each above it.
    pub fn and_above(self) -> impl Iterator<Item = Self> {
        path::ancestors(self.dir).map(move |dir| self.at(dir))
    }

    /// The command, run in this folder.
    pub fn run(self, command: impl AsRef<str>) -> String {
        let command = command.as_ref();
        match path::relative(self.root, self.dir).trim_end_matches('/') {
            "" => command.to_owned(),
            dir if dir.starts_with('-') => format!("cd ./{} && {command}", shell_word(dir)),
            dir => format!("cd {} && {command}", shell_word(dir)),
        }
    }
}

/// Whether a name fits an entry of a list, in which one `*` stands for any text.
pub fn matches_name(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| match entry.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => entry == name,
    })
}
