//! How tests, assertions and skips are written.

use std::ops::Range;

use tree_sitter::Node;

use super::Rust;
use crate::lang::api::suite::Suites;
use crate::lang::api::tree::{text, walk};
use crate::sys::pattern::pattern;

impl Suites for Rust {
    fn has_inline_tests(&self) -> bool {
        true
    }

    fn inline_tests(&self, root: Node<'_>, source: &str) -> Vec<Range<usize>> {
        let marks_test = pattern!(r"\A#\[(cfg\((all\()?test\b|(\w+::)*(\w*test|test_case)\b)");
        let (mut found, mut attributes_start, mut is_test) = (Vec::new(), None, false);
        walk(root, |node, _| {
            if node.kind() == "attribute_item" {
                attributes_start.get_or_insert(node.start_byte());
                is_test |= marks_test.is_in(text(node, source));
                return false;
            }
            if node.is_extra() {
                return false;
            }
            let start = attributes_start.take().unwrap_or(node.start_byte());
            if std::mem::take(&mut is_test) {
                found.push(start..node.end_byte());
                return false;
            }
            matches!(node.kind(), "source_file" | "mod_item" | "impl_item" | "declaration_list")
        });
        found
    }
}
