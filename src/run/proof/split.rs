//! A change, parted into its tests, with what they need, and the rest.

use std::path::PathBuf;

use anyhow::Result;

use super::trial::Setting;
use crate::analysis::syntax::suite::Suite;
use crate::analysis::{Analysis, syntax, zones};
use crate::contract::Zone;
use crate::lang::{Class, Language};
use crate::sys::{ObjectId, fs};
use crate::verify::{Diff, holds_tests, title};

#[derive(Default)]
pub struct TestsAndCode {
    code: Vec<PathBuf>,
    tests: Vec<PathBuf>,
    /// Where tests stand in the file that they test, this is the old code with the new tests.
    new_tests_spliced: Vec<(PathBuf, String)>,
    /// The new code, with the old tests.
    old_tests_spliced: Vec<(PathBuf, String)>,
    /// Each changed file that has tests, as it was and as it is.
    texts: Vec<(PathBuf, Option<String>, String)>,
    /// A new source file with tests of its own, which no old code declares.
    pub new_module: Option<String>,
    pub has_tests: bool,
}

impl TestsAndCode {
    pub fn of(diff: &Diff) -> Result<Self> {
        let mut split = Self::default();
        for change in &diff.changes {
            let paths = change.touched().map(|file| file.repo_path.clone());
            if paths.clone().all(|path| zones::of(&path).contains(&Zone::Dependencies)) {
                continue;
            }
            let is_test = paths.clone().all(|path| holds_tests(&path));
            let new_file = change.new.as_ref().filter(|new| new.is_file());
            let language = new_file.and_then(|new| Language::of(&new.path.to_string_lossy()));
            if !is_test && !language.is_some_and(|language| language.has_inline_tests()) {
                split.code.extend(paths);
                continue;
            }
            let (before, after) =
                (diff.text_or_empty(&change.old)?, diff.text_or_empty(&change.new)?);
            let path = paths.clone().last().unwrap_or_default();
            let model_of = |text: &str| Analysis::of(&path.to_string_lossy(), text).model();
            let has_tests = match &change.old {
                _ if is_test => {
                    split.tests.extend(paths);
                    true
                }
                Some(old) => {
                    split.code.extend(paths);
                    let (Some(before), Some(after)) = (model_of(&before), model_of(&after)) else {
                        continue;
                    };
                    let new_tests =
                        syntax::with_tests_of(&before, &after).filter(|_| old.is_file());
                    let old_tests = syntax::with_tests_of(&after, &before);
                    let has_tests = new_tests.is_some();
                    split
                        .new_tests_spliced
                        .extend(new_tests.map(|text| (old.repo_path.clone(), text)));
                    split.old_tests_spliced.extend(old_tests.map(|text| (path.clone(), text)));
                    has_tests
                }
                _ => {
                    let has_tests = model_of(&after)
                        .is_some_and(|model| Suite::of(&model, false).tests().next().is_some());
                    split.new_module =
                        has_tests.then(|| change.summary.path.clone()).or(split.new_module);
                    // A new file with tests stays on the old code, since only new tests can name
                    // it. But a folder's own module may have replaced an old file, and then both
                    // cannot be there.
                    let name = fs::name_of(&path);
                    if !has_tests
                        || language.is_some_and(|language| language.is_folder_module(&name))
                    {
                        split.code.extend(paths);
                    }
                    has_tests
                }
            };
            if has_tests {
                split.has_tests = true;
                split.texts.push((path, change.old.is_some().then_some(before), after));
            }
        }
        Ok(split)
    }

    pub fn with_old_code<'a>(&'a self, tree: &'a ObjectId) -> Setting<'a> {
        Setting { tree, restored: &self.code, written: borrowed(&self.new_tests_spliced) }
    }

    pub fn with_old_tests<'a>(&'a self, tree: &'a ObjectId) -> Setting<'a> {
        Setting { tree, restored: &self.tests, written: borrowed(&self.old_tests_spliced) }
    }

    /// Whether it edits test data, or a file that had a test of this title. `None` is any test.
    pub fn edits_test(&self, title: Option<&str>) -> bool {
        self.texts.iter().any(|(path, before, _)| {
            before.as_ref().is_some_and(|before| {
                Class::of(path) == Class::Fixture
                    || title.is_none_or(|title| before.contains(title) || path.ends_with(title))
            })
        })
    }

    /// Whether a test of this name could come from one of the changed files.
    pub fn may_hold(&self, test: &str) -> bool {
        self.texts.iter().any(|(path, _, after)| {
            Class::of(path) == Class::Fixture
                || test.contains(&fs::name_of(path))
                || after.contains(title(test))
        })
    }

    pub fn test_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.iter().map(|(path, ..)| path)
    }
}

fn borrowed(files: &[(PathBuf, String)]) -> Vec<(&PathBuf, &str)> {
    files.iter().map(|(path, text)| (path, text.as_str())).collect()
}
