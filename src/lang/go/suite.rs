//! How tests, assertions and skips are written.

use std::ops::Range;

use tree_sitter::Node;

use super::Go;
use crate::lang::api::suite::Suites;

impl Suites for Go {
    fn has_inline_tests(&self) -> bool {
        false
    }

    fn inline_tests(&self, _: Node<'_>, _: &str) -> Vec<Range<usize>> {
        Vec::new()
    }
}
