//! What files of tests are called, and where they go.

use std::ops::Range;

use tree_sitter::Node;

/// What goes before and after a source file's name in the name of its test, in any language.
pub const TEST_NAMES: [(&str, &str); 8] = [
    ("", "_test"),
    ("", "_tests"),
    ("", "_spec"),
    ("", ".test"),
    ("", ".spec"),
    ("", "Tests"),
    ("", "Test"),
    ("test_", ""),
];

pub struct TestFiles {
    /// Whether a path holds tests, although it is neither under `tests/` nor one of [`TEST_NAMES`].
    pub is_test: fn(&str) -> bool,
    /// Whether the usual runner finds the tests at this path without being told.
    pub is_collected: fn(&str) -> bool,
    /// What goes before and after a source file's name in the name of a new test file.
    pub name: (&'static str, &'static str),
    pub place: TestPlace,
    /// The manifests of a package that keeps its tests within its own folder.
    pub manifests: &'static str,
}

pub enum TestPlace {
    /// In the source file, from the first of the `signs` on. `find` returns the outermost pieces of
    /// test code, in order and with their attributes.
    Inline {
        signs: &'static [&'static str],
        find: fn(Node<'_>, &str) -> Vec<Range<usize>>,
        /// The name of the file that is a folder's own module.
        folder_module: &'static str,
    },
    /// In the source file's folder, where they see its private names.
    Beside,
    /// In a tree of folders that mirrors the source's: the root of the source, then of the tests.
    Mirrored(&'static str, &'static str),
    /// Where the project has its others. The first go in this folder, or else beside the source.
    Free(Option<&'static str>),
}

/// `test_cart.py`, `cart.spec.ts` and `cartTest.java` are all about `cart`.
pub fn subject_of(test_stem: &str) -> Option<&str> {
    TEST_NAMES
        .iter()
        .find_map(|(before, after)| test_stem.strip_prefix(before)?.strip_suffix(after))
}
