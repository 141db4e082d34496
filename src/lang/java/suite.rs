//! JUnit, TestNG, AssertJ, Truth and Mockito.

use tree_sitter::Node;

use super::Java;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text};
use crate::sys::pattern::pattern;

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |_| false,
        is_collected: |file| pattern!(r"Test[^/]*\z|IT\.java\z").is_in(file),
        name: ("", "Test"),
        place: TestPlace::Mirrored("src/main/java", "src/test/java"),
        manifests: "pom.xml build.gradle build.gradle.kts",
    },
    vocabulary: Vocabulary {
        names_assertion,
        is_guard: |_| false,
        plain: "",
        equality: "isEqualTo",
        loose: "",
        negations: "",
        null_matchers: "",
        literals: "",
        noise: "",
        // A bare `@MethodSource` takes its cases from the method of the test's own name.
        hidden_inputs: &["getMethodName", "getTestName", "@MethodSource ", "@MethodSource\n"],
    },
    steps: &[],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for Java {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        let kind = match node.kind() {
            "class_declaration" => Kind::Group,
            "method_declaration" => Kind::Helper,
            _ => return None,
        };
        let modifiers = node.child(0).filter(|child| child.kind() == "modifiers");
        let item = Item::declared(kind, node, &modifiers.map(children).unwrap_or_default())?;
        let modifiers = modifiers.map_or("", |modifiers| text(modifiers, source));
        let is_junit_3 = text(item.name, source).starts_with("test")
            && modifiers.contains("public")
            && item.marks.is_empty()
            && !source.contains("org.junit");
        let is_marked = (item.marks.iter().map(|mark| mark_name(text(*mark, source))))
            .any(|name| name.ends_with("Test") || matches!(name, "TestFactory" | "TestTemplate"));
        let is_hidden =
            modifiers.split_whitespace().any(|word| matches!(word, "private" | "static"));
        Some(item.test_if(kind == Kind::Helper && (is_junit_3 || is_marked) && !is_hidden))
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "method_invocation" => Link::of(node, "object", "name", &["arguments"]),
            "field_access" => Link::of(node, "object", "field", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let openers = ["assertThat", "assertWithMessage", "assertThatThrownBy", "verify"];
        match call.last() {
            // These only hold other assertions.
            "assertAll" | "assertSoftly" => Some(Meaning::Nothing),
            "fail" => Some(Meaning::Fails),
            _ => (call.is_chain() && call.has(&openers)).then_some(Meaning::Asserts),
        }
    }
}
