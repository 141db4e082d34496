//! Working out a write boundary from the files that a task is known to touch.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Place, ProjectIndex};
use crate::analysis::test_places::{self, package_of};
use crate::lang::api::build::all_planning;
use crate::lang::api::suite::subject_of;
use crate::lang::{Class, Language};
use crate::plan::rubric::{self, Rating};
use crate::sys::path;
use crate::sys::text::count;

/// With at most this many source files, an agent can be expected to find the right one by itself.
const SMALL_PROJECT: usize = 40;
const MAX_NAMED: usize = 4;

impl<'a> ProjectIndex<'a> {
    /// The first few files, with the tests of each source file among them.
    pub fn with_tests<'p>(&self, files: impl IntoIterator<Item = &'p str>) -> Vec<String> {
        let files: Vec<&str> = files.into_iter().take(MAX_NAMED).collect();
        let has_test = files.iter().any(|file| is(Class::Test, file));
        let tests = (files.iter().filter(|file| !has_test && is(Class::Source, file)))
            .filter_map(|file| self.test_path_for(file));
        let files = files.iter().map(|file| file.to_string());
        files.chain(tests).collect()
    }

    /// The boundary for a failure in these files. It includes the code under test, or the agent
    /// could only change the test.
    pub fn around_failure(&self, places: &[Place<'a>]) -> Vec<String> {
        let named: Vec<&str> = places.iter().map(|place| place.path).collect();
        let tests = named.iter().filter(|file| is(Class::Test, file));
        let tests: Vec<&str> = tests.copied().take(2).collect();
        let mut code: Vec<&str> =
            (named.iter().copied()).filter(|file| is(Class::Source, file)).collect();
        code.extend(tests.iter().flat_map(|test| self.tested_by(test)));
        let mut seen = BTreeSet::new();
        code.retain(|file| seen.insert(*file));
        match (&code[..], &tests[..]) {
            ([], []) => self.with_tests(named.iter().copied()),
            ([], [test, ..]) => self.all_code(test),
            _ => self.with_tests(code.into_iter().take(MAX_NAMED - tests.len()).chain(tests)),
        }
    }

    /// The source and tests of the package around `near`, for a task that names no file.
    pub fn all_code(&self, near: &str) -> Vec<String> {
        let (groups, package) = (self.groups(), package_of(self.files, near));
        let entry = |file: &&str| match path::below(package, file)?.split_once('/') {
            Some(("docs" | "doc" | "examples" | "example" | "benches", _)) => None,
            Some((folder, _)) if folder.starts_with('.') => None,
            Some((folder, _)) => Some(path::join(package, folder) + "/"),
            None => Some(file.to_string()),
        };
        let entries = groups.sources.iter().chain(&groups.tests).filter_map(entry);
        entries.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn has_tests(&self) -> bool {
        let groups = self.groups();
        let mut languages = groups.sources.iter().filter_map(|source| Language::of(source));
        !groups.tests.is_empty() || languages.any(|language| language.has_inline_tests())
    }

    /// Rates the size of a boundary. A folder counts as the source files in it, so `src/` is small
    /// only in a small project.
    pub fn scope_of(&self, write: &[String]) -> Rating {
        let within = |file: &&&str| write.iter().any(|entry| Path::new(file).starts_with(entry));
        match self.groups().sources.iter().filter(within).count() {
            _ if write.is_empty() => rubric::scope_of_boundary(write),
            files if files > SMALL_PROJECT => {
                Rating::new(0, format!("Nothing narrows it down from {files} source files."))
            }
            files => {
                let score = match files.max(write.len() - 1) {
                    ..=1 => 3,
                    2..=5 => 2,
                    _ => 1,
                };
                let (paths, files) = (count(write.len(), "path"), count(files, "source file"));
                Rating::new(score, format!("The boundary is {paths}, with {files}."))
            }
        }
    }

    /// The test file of a source file, or else the place where a new one would go. It is `None`
    /// if that is the source file itself.
    pub fn test_path_for(&self, source: &str) -> Option<String> {
        let own =
            test_places::named_after(self.files, &self.groups().by_name, source).map(str::to_owned);
        Some(own.unwrap_or_else(|| test_places::place_for(self.files, source)))
            .filter(|place| place != source)
    }

    /// The source file that a test is named after, else those that it imports.
    fn tested_by(&self, test: &str) -> Vec<&'a str> {
        let package = package_of(self.files, test);
        let sources = (self.groups().sources.iter().copied())
            .filter(|file| path::below(package, file).is_some());
        fn stem(file: &str) -> &str {
            path::stem_and_extension(file).0
        }
        let subject = subject_of(stem(test)).unwrap_or(stem(test));
        let mut named: Vec<&str> = (sources.clone()).filter(|file| stem(file) == subject).collect();
        named.sort_by_key(|file| path::parent(file) != path::parent(test));
        if !named.is_empty() {
            return named;
        }
        let text = self.files.text(test).unwrap_or_default();
        let is_import =
            |line: &&str| all_planning().any(|planning| (planning.is_import_line)(line));
        let words: BTreeSet<&str> = (text.lines().filter(is_import))
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)))
            .collect();
        sources.filter(|file| words.contains(stem(file))).collect()
    }
}

fn is(class: Class, file: &str) -> bool {
    Class::of(Path::new(file)) == class
}
