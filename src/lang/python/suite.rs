//! pytest and unittest.

use tree_sitter::Node;

use super::Python;
use crate::lang::api::suite::*;
use crate::lang::api::tree::text;
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |file| pattern!(r"(\A|/)conftest\.py\z").is_in(file),
        is_collected: |file| pattern!(r"(\A|/)test[^/]*\z|_test\.py\z").is_in(file),
        name: ("test_", ""),
        place: TestPlace::Free(Some("tests/")),
        manifests: "pyproject.toml setup.py",
    },
    vocabulary: Vocabulary {
        names_assertion: |name| {
            names_assertion(name) || listed("raises warns deprecated_call catch_warnings", name)
        },
        is_guard: |_| false,
        plain: "",
        equality: "",
        loose: "assertIsNotNone assertIsInstance assertGreater assertGreaterEqual assertLess \
            assertLessEqual isinstance",
        negations: "assertNotEqual",
        null_matchers: "",
        literals: "",
        noise: "",
        hidden_inputs: &["self.id()", "_testMethodName", "request.node"],
    },
    steps: &[("decorator", Step::Mark)],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for Python {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, marks: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        let name = || node.child_by_field_name("name").map(|name| text(name, source));
        let is_marked =
            |names: &str| marks.iter().any(|mark| listed(names, mark_name(text(*mark, source))));
        match node.kind() {
            "class_definition" => {
                let is_collected = pattern!("Test|Mixin").is_in(name()?)
                    || node.child_by_field_name("superclasses").is_some();
                let kind = if is_collected { Kind::Group } else { Kind::PlainClass };
                Item::declared(kind, node, marks)
            }
            "function_definition" => {
                let mut item = Item::declared(Kind::Helper, node, marks)?;
                // These decorators are meant to define one name several times.
                if !is_marked("overload property setter deleter register") {
                    item.naming = Naming::Replaces;
                }
                Some(item.test_if(name()?.starts_with("test") && !is_marked("fixture")))
            }
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "call" => Link::of(node, "function", "", &["arguments"]),
            "attribute" => Link::of(node, "object", "attribute", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        matches!(call.last(), "fail" | "AssertionError").then_some(Meaning::Fails)
    }
}
