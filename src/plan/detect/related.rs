//! The files that belong with a file: its tests and their snapshots.

use super::Survey;
use crate::analysis::test_places;
use crate::sys::path;

impl Survey<'_> {
    /// Where tests of a source file would be added: the file named after it, and the one that most
    /// often changed with it. A source file that has tests is its own.
    pub fn tests_of(&self, source: &str) -> Vec<String> {
        let own = (self.content.get(source)).filter(|parsed| parsed.facts.code.has_own_tests);
        let named = (own.map(|parsed| parsed.path.as_str()))
            .or_else(|| test_places::named_after(self.files, &self.by_name, source));
        let together = (self.history.tests_changed_with(source).into_iter())
            .find(|(test, times)| *times > 1 && test_places::may_test(self.files, test, source))
            .map(|(test, _)| test);
        let mut tests: Vec<String> = named.into_iter().chain(together).map(Into::into).collect();
        tests.dedup();
        tests
    }

    /// The boundary of a fix to a source file.
    pub(super) fn with_tests(&self, source: &str) -> Vec<String> {
        super::unique([source.to_owned()].into_iter().chain(self.tests_of(source)))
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
}
