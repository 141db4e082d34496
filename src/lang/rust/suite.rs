//! The built-in test harness, and attributes and macros such as rstest's and proptest's.

use std::ops::Range;

use tree_sitter::Node;

use super::Rust;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text, walk};
use crate::sys::pattern::pattern;
use crate::sys::words;

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |_| false,
        is_collected: |_| true,
        name: ("", ""),
        place: TestPlace::Inline {
            signs: &["test]", "(test"],
            find: inline_tests,
            folder_module: "mod.rs",
        },
        manifests: "Cargo.toml",
    },
    vocabulary: Vocabulary {
        // `expect` is an unwrap here.
        names_assertion: |name| name != "expect" && names_assertion(name),
        is_guard: |_| false,
        plain: "",
        equality: "assert_eq",
        loose: "is_some is_ok",
        negations: "assert_ne",
        null_matchers: "",
        literals: "",
        noise: "",
        hidden_inputs: &[],
    },
    steps: &[("attribute_item", Step::Mark), ("token_tree", Step::Tokens)],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for Rust {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, marks: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        match node.kind() {
            "mod_item" => Item::declared(Kind::Group, node, marks),
            "function_item" => {
                let is_test =
                    (marks.iter().map(|mark| mark_name(text(*mark, source)))).any(|name| {
                        name.ends_with("test") || matches!(name, "test_case" | "quickcheck")
                    });
                Some(Item::declared(Kind::Helper, node, marks)?.test_if(is_test))
            }
            // `proptest! { … }` and a project's own `my_test!(name, …)` declare tests.
            "macro_invocation" if words::names_tests(text(node.child(0)?, source)) => {
                let tokens = children(node).pop()?;
                let name =
                    children(tokens).into_iter().find(|token| token.kind() == "identifier")?;
                Some(Item { parts: vec![tokens], ..Item::new(Kind::Test, name, None, marks) })
            }
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "call_expression" => Link::of(node, "function", "", &["arguments"]),
            "generic_function" => Link::of(node, "function", "", &[]),
            "field_expression" => Link::of(node, "value", "field", &[]),
            "scoped_identifier" => Link::of(node, "path", "name", &[]),
            "macro_invocation" => {
                let arguments = children(node).pop().map(|tokens| vec![tokens]);
                Some(Link { before: node.child_by_field_name("macro"), name: None, arguments })
            }
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        matches!(call.last(), "panic" | "unreachable").then_some(Meaning::Fails)
    }
}

fn inline_tests(root: Node<'_>, source: &str) -> Vec<Range<usize>> {
    let marks_test =
        pattern!(r"\A#\[(cfg\((all\((.*, *)?)?test *[,)]|(\w+::)*(\w*test|test_case)\b)");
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
