//! The files that belong with a file: its package and its tests.

use std::path::Path;

use super::Survey;
use crate::lang::{Class, Language};
use crate::sys::path;

const MANIFESTS: [&str; 8] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];
/// What goes before and after a source file's name in the name of its test.
const TEST_NAMES: [(&str, &str); 7] = [
    ("test_", ""),
    ("", "_test"),
    ("", ".test"),
    ("", ".spec"),
    ("", "Test"),
    ("", "Tests"),
    ("", ""),
];

impl<'a> Survey<'a> {
    /// The nearest folder above a file that has a manifest, or else the project's root.
    pub(super) fn package_of<'p>(&self, file: &'p str) -> &'p str {
        let has_manifest =
            |dir: &&str| (MANIFESTS.iter()).any(|name| self.files.contains(&path::join(dir, name)));
        (path::ancestors(path::parent(file)).find(has_manifest)).unwrap_or_default()
    }

    /// Where tests of a source file would be added: the file named after it, and the one that most
    /// often changed with it. A Rust file that has tests is its own.
    pub fn tests_of(&self, source: &str) -> Vec<String> {
        let own = (self.content.get(source)).filter(|parsed| parsed.facts.code.has_own_tests);
        let named =
            (own.map(|parsed| parsed.path.as_str())).or_else(|| self.test_named_after(source));
        let together = (self.history.tests_changed_with(source).into_iter())
            .find(|(test, times)| *times > 1 && self.is_test_beside(test, source))
            .map(|(test, _)| test);
        let mut tests: Vec<String> = named.into_iter().chain(together).map(Into::into).collect();
        tests.dedup();
        tests
    }

    /// The boundary of a fix to a source file.
    pub(super) fn with_tests(&self, source: &str) -> Vec<String> {
        super::boundary([source.to_owned()].into_iter().chain(self.tests_of(source)))
    }

    /// Where the first test of a source file would go, if the project has something to run it with.
    pub(super) fn new_test_for(&self, source: &str) -> Option<String> {
        let (stem, extension) = path::stem_and_extension(source);
        let (dir, package) = (path::parent(source), self.package_of(source));
        let declares = |runners: &[&str]| {
            let manifests = path::ancestors(package)
                .flat_map(|dir| MANIFESTS.map(|name| path::join(dir, name)));
            manifests
                .filter_map(|manifest| self.files.text(&manifest))
                .any(|text| runners.iter().any(|runner| text.contains(runner)))
        };
        match Language::of(source)? {
            Language::Rust => Some(source.to_owned()),
            Language::Go => Some(path::join(dir, &format!("{stem}_test.go"))),
            Language::Python => {
                let place =
                    self.python_tests_near(source).unwrap_or_else(|| path::join(package, "tests/"));
                Some(if place.ends_with('/') {
                    format!("{place}test_{}.py", stem.trim_matches('_'))
                } else {
                    place
                })
            }
            Language::Java => {
                let (module, folders) = dir.split_once("src/main/java")?;
                declares(&["junit", "testng", "starter-test"])
                    .then(|| format!("{module}src/test/java{folders}/{stem}Test.java"))
            }
            _ => declares(&["\"vitest\"", "\"jest\"", "\"react-scripts\"", "node --test"])
                .then(|| path::join(dir, &format!("{stem}.test.{extension}"))),
        }
    }

    /// The nearest `tests.py`, or folder of tests with a final slash, in or above a Python file's folder.
    pub(super) fn python_tests_near(&self, source: &str) -> Option<String> {
        let package = self.package_of(source);
        let folders =
            path::ancestors(path::parent(source)).take_while(|dir| dir.len() >= package.len());
        let mut places = folders
            .flat_map(|dir| ["tests/", "test/", "tests.py"].map(|name| path::join(dir, name)));
        places
            .find(|place| match place.strip_suffix('/') {
                Some(folder) => self.files.under(folder).any(|file| file.ends_with(".py")),
                None => self.files.contains(place),
            })
            .filter(|_| Language::of(source) == Some(Language::Python))
    }

    /// A test file, and where Jest, Vitest or insta keep what its tests expect.
    pub(super) fn with_snapshots(&self, test: &str) -> Vec<String> {
        let beside = |name: &str| path::join(path::parent(test), name);
        let file = beside(&format!("__snapshots__/{}.snap", path::name(test)));
        let folder = beside("snapshots");
        let snapshots = if self.files.contains(&file) {
            Some(file)
        } else {
            self.files.is_folder(&folder).then(|| folder + "/")
        };
        [test.to_owned()].into_iter().chain(snapshots).collect()
    }

    fn test_named_after(&self, source: &str) -> Option<&'a str> {
        let (stem, extension) = path::stem_and_extension(source);
        let stem = stem.trim_start_matches('_');
        let shared_folders = |test: &&str| {
            let pairs = test.split('/').zip(source.split('/'));
            pairs.take_while(|(ours, theirs)| ours == theirs).count()
        };
        // Every folder may have a file of such a name, so only a test in the same one is its own.
        let is_common = self.named(path::name(source)).len() > 2;
        let folder = path::name(path::parent(source));
        (TEST_NAMES.into_iter())
            .flat_map(|(before, after)| self.named(&format!("{before}{stem}{after}.{extension}")))
            .copied()
            .filter(|test| !is_common || test.split('/').any(|name| name == folder))
            .filter(|test| self.is_test_beside(test, source))
            .max_by_key(shared_folders)
    }

    /// A test in another package tests that package's file of the same name.
    fn is_test_beside(&self, test: &str, source: &str) -> bool {
        Class::of(Path::new(test)) == Class::Test
            && self.files.contains(test)
            && speak_alike(test, source)
            && self.package_of(test) == self.package_of(source)
    }
}

/// Whether code in one file could call code in the other.
pub fn speak_alike(one: &str, other: &str) -> bool {
    match (Language::of(one), Language::of(other)) {
        (Some(one), Some(other)) => one == other || one.is_javascript() && other.is_javascript(),
        _ => false,
    }
}
