//! Which files a scan reads, and which it passes over as somebody else's work.

use std::path::Path;

use super::{Files, Patterns};
use crate::contract::Boundary;
use crate::lang::api::build::{Folder, all_tools};
use crate::lang::{Class, looks_generated};
use crate::sys::path;
use crate::sys::words::listed;

pub struct Selection<'a> {
    /// The files that decide what is read. For a change these are the base commit's, so that the
    /// change cannot take a file out of the scan by a header, an attribute or a move.
    pub(super) base: &'a Files,
    is_change: bool,
    not_ours: [Patterns; 2],
    ignored: Option<Boundary>,
}

impl<'a> Selection<'a> {
    pub fn of(files: &'a Files) -> Self {
        let not_ours = ["linguist-generated", "linguist-vendored"]
            .map(|attribute| Patterns::with_attribute(files, attribute));
        Self { base: files, is_change: false, not_ours, ignored: None }
    }

    pub fn for_change_to(base: &'a Files) -> Self {
        Self { is_change: true, ..Self::of(base) }
    }

    pub fn ignoring(self, ignored: Option<Boundary>) -> Self {
        Self { ignored, ..self }
    }

    /// The class that a file is read as. `None` for one that is passed over.
    pub fn class_of(&self, path: &str) -> Option<Class> {
        if self.ignored.as_ref().is_some_and(|ignored| ignored.contains(Path::new(path))) {
            return None;
        }
        if self.is_change && !self.base.contains(path) {
            return Self::class_of_new(path);
        }
        let class = Class::of(Path::new(path));
        let is_ours = class.is_maintained()
            && !self.not_ours.iter().any(|patterns| patterns.cover(path))
            && !self.is_input(path);
        is_ours.then_some(class)
    }

    /// A new file is read even if its path is that of generated or vendored code.
    pub(super) fn class_of_new(path: &str) -> Option<Class> {
        let class = Class::of(Path::new(path));
        let is_generated = class.is_generated_or_vendored();
        let class = if is_generated { Class::by_purpose(Path::new(path)) } else { class };
        class.is_maintained().then_some(class)
    }

    /// `text` is what the file holds now.
    pub fn is_generated(&self, path: &str, class: Class, text: &str) -> bool {
        let was_so = || self.base.text(path).is_some_and(|text| looks_generated(&text, class));
        looks_generated(text, class) && (!self.is_change || was_so())
    }

    /// Whether the file is in a folder where its package keeps input, in whatever language.
    fn is_input(&self, file: &str) -> bool {
        path::ancestors(file).any(|dir| {
            let package = Folder::top(self.base, path::parent(dir));
            (all_tools().filter(|tools| listed(tools.planning.inputs, path::name(dir))))
                .any(|tools| package.first_of(tools.manifests).is_some())
        })
    }
}
