//! Commands that run a few of a check's tests, where the whole suite would tell no more.
//!
//! Such a command may drop a flag that the tests need, and a test may need another to run before
//! it. So its result counts only beside one that shows that the command works.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::new_tests::one_file_command;
use super::{RunWorktrees, Side};
use crate::analysis::Files;
use crate::analysis::toolchain::script_for_one_file;
use crate::lang::Language;
use crate::lang::api::runners::one_file;
use crate::verify::title;

const MAX_TITLES: usize = 50;

pub struct Narrowing<'a> {
    check: &'a str,
    files: &'a Files,
    launcher: String,
    titles: Vec<&'a str>,
}

impl<'a> Narrowing<'a> {
    /// `tests` are named as the runner reports them.
    pub fn new(
        worktrees: &RunWorktrees,
        check: &'a str,
        files: &'a Files,
        tests: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let launcher = worktrees.isolation.launcher(&worktrees.dirs(Side::Verification))?;
        let titles = tests.into_iter().map(title).unique().take(MAX_TITLES).collect();
        Ok(Self { check, files, launcher, titles })
    }

    pub fn to_file(&self, path: &str) -> Option<String> {
        let command = script_for_one_file(self.check, self.files, &self.launcher, path)
            .or_else(|| one_file_command(self.check, self.files, path, &self.titles))?;
        Some(one_file::with_titles(&command, &self.titles).unwrap_or(command))
    }

    /// For tests that have no file of their own.
    pub fn to_titles(&self) -> Option<String> {
        one_file::command_for_titles(self.check, &self.titles)
    }
}

/// The file that a test's name starts with, or else that of the dotted module in its parentheses.
pub fn file_of(test: &str, files: &Files) -> Option<String> {
    let start = test.split([':', ' ']).next()?.to_owned();
    let dotted = test.split(['(', ')']).nth(1).unwrap_or_default();
    let modules = dotted.match_indices('.').map(|(at, _)| dotted[..at].replace('.', "/"));
    [start].into_iter().chain(modules).find_map(|end| {
        let is_it = |path: &&str| {
            let module = Language::of(path).and(path.rsplit_once('.')).map(|(module, _)| module);
            let mut forms = [*path].into_iter().chain(module);
            forms.any(|form| Path::new(form).ends_with(&end))
        };
        files.paths().find(is_it).map(str::to_owned)
    })
}
