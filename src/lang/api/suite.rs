//! How tests, assertions and skips are written.

use std::ops::Range;

use tree_sitter::Node;

pub trait Suites {
    /// Whether tests may stand in the file of the code that they test.
    fn has_inline_tests(&self) -> bool;

    /// The outermost pieces of test code in a file of source, in order and with their attributes.
    fn inline_tests(&self, root: Node<'_>, source: &str) -> Vec<Range<usize>>;
}
