//! What a project says about its own paths, in `.gitignore` and `.gitattributes`.

use std::collections::HashMap;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Files;
use crate::sys::path;

/// Patterns by the folder whose file declares them. The nearest folder decides.
pub struct Patterns(HashMap<String, Gitignore>);

impl Patterns {
    /// Paths that are built or downloaded, and so are rightly absent.
    pub fn ignored(files: &Files) -> Self {
        Self::read(files, ".gitignore", |line| Some(line.to_owned()))
    }

    /// Paths for which an attribute, such as `linguist-generated`, is set.
    pub fn with_attribute(files: &Files, attribute: &str) -> Self {
        Self::read(files, ".gitattributes", |line| {
            let mut words = line.split_whitespace();
            let pattern = words.next()?;
            words.find_map(|word| match word.split_once(attribute)? {
                ("", "" | "=true") => Some(pattern.to_owned()),
                ("-", "") | ("", "=false") => Some(format!("!{pattern}")),
                _ => None,
            })
        })
    }

    fn read(files: &Files, name: &str, pattern_of: impl Fn(&str) -> Option<String>) -> Self {
        let sets = (files.paths().filter(|file| path::name(file) == name)).filter_map(|file| {
            let mut set = GitignoreBuilder::new(".");
            for pattern in files.text(file)?.lines().filter_map(&pattern_of) {
                // Git, too, passes over a pattern that it cannot read.
                let _ = set.add_line(None, &pattern);
            }
            Some((path::parent(file).to_owned(), set.build().ok()?))
        });
        Self(sets.collect())
    }

    /// An absent path may be a folder, so patterns for folders apply to it too.
    pub fn cover(&self, path: &str) -> bool {
        let verdict = path::ancestors(path).skip(1).find_map(|dir| {
            let rule =
                (self.0.get(dir)?).matched_path_or_any_parents(path::below(dir, path)?, true);
            (!rule.is_none()).then(|| rule.is_ignore())
        });
        verdict.unwrap_or(false)
    }
}
