//! Working out a write boundary from the files that a task is known to touch.

use std::collections::BTreeSet;
use std::path::Path;

use super::ProjectIndex;
use crate::lang::Class;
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
    pub fn around_failure(&self, named: &[&'a str]) -> Vec<String> {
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
        let (groups, package) = (self.groups(), self.package_of(near));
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
        !groups.tests.is_empty() || groups.sources.iter().any(|source| source.ends_with(".rs"))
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

    /// The test file of a source file, or else the place where a new one would go.
    pub fn test_path_for(&self, source: &str) -> Option<String> {
        let (stem, extension) = path::stem_and_extension(source);
        let nearness = |test: &&str| {
            let pairs = test.split('/').zip(source.split('/'));
            let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
            (shared, std::cmp::Reverse(test.matches('/').count()))
        };
        let package = self.package_of(source);
        let tests = (self.groups().tests.iter().copied())
            .filter(|test| path::below(package, test).is_some());
        let own = tests.clone().filter(|test| subject_of(test) == stem);
        let beside = |name: String| path::join(path::parent(source), &name);
        match (own.max_by_key(nearness), extension) {
            (_, "go") => Some(beside(format!("{stem}_test.go"))),
            (Some(test), _) => Some(test.to_owned()),
            // Rust tests go in the source file itself.
            (None, "rs") => None,
            (None, _) => {
                let Some(nearest) = tests.max_by_key(nearness) else {
                    return Some(path::join(package, "tests/"));
                };
                let folder = path::parent(nearest);
                Some(if is(Class::Test, &path::join(folder, "a.py")) {
                    format!("{folder}/")
                } else {
                    beside(path::name(nearest).replacen(subject_of(nearest), stem, 1))
                })
            }
        }
    }

    /// The source file that a test is named after, else those that it imports.
    fn tested_by(&self, test: &str) -> Vec<&'a str> {
        let package = self.package_of(test);
        let sources = (self.groups().sources.iter().copied())
            .filter(|file| path::below(package, file).is_some());
        let stem = |file| path::stem_and_extension(file).0;
        let mut named: Vec<&str> =
            (sources.clone()).filter(|file| stem(file) == subject_of(test)).collect();
        named.sort_by_key(|file| path::parent(file) != path::parent(test));
        if !named.is_empty() {
            return named;
        }
        let text = self.files.text(test).unwrap_or_default();
        let is_import = |line: &&str| {
            ["import ", "from ", "use "].iter().any(|keyword| line.starts_with(keyword))
                || line.contains("require(")
        };
        let words: BTreeSet<&str> = (text.lines().filter(is_import))
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)))
            .collect();
        sources.filter(|file| words.contains(stem(file))).collect()
    }

    fn package_of<'p>(&self, file: &'p str) -> &'p str {
        let manifests = ["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "pom.xml"];
        let has_manifest =
            |dir: &&str| (manifests.iter()).any(|name| self.files.contains(&path::join(dir, name)));
        (path::ancestors(file).skip(1).find(has_manifest)).unwrap_or_default()
    }
}

fn is(class: Class, file: &str) -> bool {
    Class::of(Path::new(file)) == class
}

/// `test_cart.py`, `cart.spec.ts` and `cartTest.java` are all about `cart`.
fn subject_of(test: &str) -> &str {
    let stem = path::stem_and_extension(test).0;
    let endings = ["_test", "_spec", ".test", ".spec", "Tests", "Test"];
    (endings.iter().find_map(|ending| stem.strip_suffix(ending)))
        .unwrap_or(stem.trim_start_matches("test_"))
}
