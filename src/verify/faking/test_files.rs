//! The project's tests after the change, old and new alike. Only those that are asked for are parsed.

use std::cell::{Cell, OnceCell};
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::syntax::suite::Suite;
use crate::lang::api::suite::TestPlace;
use crate::lang::{Language, test_language};
use crate::verify::diff::{Diff, MAX_PARSED_BYTES, Tree};

/// The limits hold for all files together. The changed ones come first, so they are always read.
const MAX_READ_BYTES: usize = 64 << 20;
const MAX_ALL_PARSED_BYTES: usize = 16 << 20;

pub struct TestFiles<'d> {
    diff: &'d Diff,
    files: OnceCell<Vec<TestFile>>,
    parsed_bytes: Cell<usize>,
}

pub struct TestFile {
    pub path: PathBuf,
    pub is_changed: bool,
    pub language: Language,
    all_tests: bool,
    text: String,
    /// The text in lower case and without underscores, so that `1_000` is found as `1000`.
    searchable: String,
    suite: OnceCell<Option<Suite>>,
}

impl<'d> TestFiles<'d> {
    pub fn new(diff: &'d Diff) -> Self {
        Self { diff, files: OnceCell::new(), parsed_bytes: Cell::new(0) }
    }

    pub fn all(&self) -> Result<&[TestFile]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let changed = self.diff.changes.iter().flat_map(|change| &change.new);
        let changed: HashSet<&PathBuf> = changed.map(|version| &version.path).collect();
        let mut versions = self.diff.files_in(Tree::New, |path| test_language(path).is_some())?;
        versions.sort_by_key(|version| !changed.contains(&version.path));
        let (mut files, mut bytes) = (Vec::new(), 0);
        for version in versions {
            let (Some((language, all_tests)), Some(text)) = (
                test_language(&version.repo_path),
                self.diff.text_within(&version, MAX_PARSED_BYTES)?,
            ) else {
                continue;
            };
            bytes += text.len();
            if bytes > MAX_READ_BYTES {
                break;
            }
            let start = match language.test_conventions().files.place {
                TestPlace::Inline { signs, .. } if !all_tests => {
                    signs.iter().find_map(|sign| text.find(sign))
                }
                _ => Some(0),
            };
            let Some(start) = start else { continue };
            files.push(TestFile {
                is_changed: changed.contains(&version.path),
                path: version.path,
                language,
                all_tests,
                searchable: searchable(&text[start..]),
                text,
                suite: OnceCell::new(),
            });
        }
        Ok(self.files.get_or_init(|| files))
    }

    pub fn suite<'f>(&self, file: &'f TestFile) -> Option<&'f Suite> {
        let parse = || {
            self.parsed_bytes.set(self.parsed_bytes.get() + file.text.len());
            if self.parsed_bytes.get() > MAX_ALL_PARSED_BYTES {
                return None;
            }
            let model = Analysis::of(&file.path.to_string_lossy(), &file.text).model()?;
            Some(Suite::of(&model, file.all_tests))
        };
        file.suite.get_or_init(parse).as_ref()
    }
}

impl TestFile {
    /// A quick search, which may also find the text within a longer word.
    pub fn may_hold(&self, text: &str) -> bool {
        self.searchable.contains(&searchable(text))
    }
}

fn searchable(text: &str) -> String {
    text.to_lowercase().replace('_', "")
}
