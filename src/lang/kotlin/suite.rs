//! JUnit, kotlin.test and Kotest, with AssertJ, Truth and MockK.

use tree_sitter::Node;

use super::Kotlin;
use crate::lang::api::suite::vocabulary::starts_with_word;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text};
use crate::lang::java::Java;
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// Kotest's words in lower case. An `x` before one of them skips it.
const GROUPS: &str = "context describe given when and feature";
const TESTS: &str = "test it should then scenario expect";

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        // Each target has a source set of tests, such as `commonTest` or `androidTest`.
        is_test: |file| pattern!(r"(\A|/)(src/\w+Test|\w+Test/(src|kotlin))/").is_in(file),
        is_collected: |_| true,
        name: ("", "Test"),
        place: TestPlace::Mirrored("src/main/kotlin", "src/test/kotlin"),
        manifests: "",
    },
    vocabulary: Vocabulary {
        // `check` and `checkNotNull` are the preconditions of ordinary code.
        names_assertion: |name| {
            names_assertion(name) && !listed("check checkNotNull", name)
                || starts_with_word(name, "should")
                || name.starts_with("coVerify")
        },
        is_guard: |_| false,
        plain: "shouldBeTrue",
        equality: "shouldBe isEqualTo",
        loose: "shouldNotBeNull shouldNotBeEmpty shouldBeInstanceOf shouldBeGreaterThan shouldBeLessThan assertIs",
        negations: "shouldNotBe shouldNot assertNotEquals",
        null_matchers: "beNull",
        literals: "true false null",
        noise: "fun",
        hidden_inputs: &["testCase.name", "testName", "@MethodSource ", "@MethodSource\n"],
    },
    steps: &[("lambda_literal", Step::Block), ("catch_block", Step::Handler)],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for Kotlin {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        match node.kind() {
            "class_declaration" | "object_declaration" => {
                let mut item = Item::new(
                    Kind::Group,
                    node.child_by_field_name("name")?,
                    None,
                    &modifiers(node),
                );
                // Kotest's tests are in an argument of the base class.
                item.parts = children(node);
                item.parts
                    .retain(|part| matches!(part.kind(), "class_body" | "delegation_specifiers"));
                Some(item)
            }
            "function_declaration" => function(node, source),
            "call_expression" | "infix_expression" | "binary_expression" => titled(node, source)
                .filter(|_| pattern!(r"kotest|kotlintest|spek|Spec\(").is_in(source)),
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        let link = |before: &Node<'t>, name, arguments| {
            Some(Link { before: Some(*before), name, arguments })
        };
        match (node.kind(), &children(node)[..]) {
            ("call_expression", [callee, arguments @ ..]) => {
                let lists = arguments.iter().rev().filter(|list| list.kind() != "type_arguments");
                link(callee, None, Some(lists.copied().collect()))
            }
            ("navigation_expression", [object, name]) => link(object, Some(*name), None),
            ("infix_expression", [left, name, right]) => {
                link(left, Some(*name), Some(vec![*right]))
            }
            // The grammar reads `assertFailsWith<E> { … }` as two comparisons.
            ("binary_expression", [left, right]) if right.kind() == "lambda_literal" => {
                link(&left.child_by_field_name("left")?, None, Some(vec![*right]))
            }
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let is_matcher = |name: &&str| starts_with_word(name, "should") || *name == "expectThat";
        let has_block = !call.is_chain() && call.parts.len() > 1 && names_assertion(call.last());
        let asserts = has_block || call.names.iter().any(is_matcher);
        Java.test_meaning(call).or(asserts.then_some(Meaning::Asserts))
    }
}

fn modifiers(declaration: Node<'_>) -> Vec<Node<'_>> {
    declaration
        .child(0)
        .filter(|child| child.kind() == "modifiers")
        .map(children)
        .unwrap_or_default()
}

fn function<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    let body = children(node).pop().filter(|last| last.kind() == "function_body")?;
    let item = Item::new(
        Kind::Helper,
        node.child_by_field_name("name")?,
        children(body).pop(),
        &modifiers(node),
    );
    let marks = Vec::from_iter(item.marks.iter().map(|mark| text(*mark, source)));
    // `@[Test Slow]` is two annotations.
    let marks_test = pattern!(r"\A@([\w.]*|\[[^(]*)(Test|TestFactory|TestTemplate)\b");
    let is_marked = marks.iter().any(|mark| {
        marks_test.is_in(mark) && !pattern!(r"\A@([\w.]*\.)?(Before|After)").is_in(mark)
    });
    let is_junit_3 = marks.is_empty()
        && text(item.name, source).starts_with("test")
        && source.contains("TestCase()");
    Some(item.test_if((is_marked || is_junit_3) && !marks.contains(&"private")))
}

/// Reads Kotest's `test("title") { … }`, `"title" { … }`, `"title" should { … }` and the like.
fn titled<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    let parts = children(node);
    let (head, last) = (*parts.first()?, *parts.last()?);
    let body = if last.kind() == "annotated_lambda" { children(last).pop()? } else { last };
    if body.kind() != "lambda_literal" {
        return None;
    }
    // `.config(…)` may follow the title.
    let configured =
        head.named_child(0).filter(|callee| text(*callee, source).ends_with(".config"));
    let start = configured.and_then(|callee| callee.named_child(0)).unwrap_or(head);
    let (kind, name) = if start.kind() == "string_literal" {
        (if node.kind() == "call_expression" { Kind::Test } else { Kind::Group }, start)
    } else {
        let [callee, arguments] = children(start)[..] else { return None };
        let called = text(callee, source).trim_matches('`').to_lowercase();
        let word = called.strip_prefix('x').unwrap_or(&called);
        if !listed(GROUPS, word) && !listed(TESTS, word) {
            return None;
        }
        let title = children(*children(arguments).first()?).pop()?;
        (if listed(TESTS, word) { Kind::Test } else { Kind::Group }, title)
    };
    let is_plain = head == name
        || pattern!(r"\A\w+\(").is_in(text(head, source))
            && configured.is_none()
            && !text(head, source).starts_with('x');
    let marks = Vec::from_iter((!is_plain).then_some(head));
    Some(Item { naming: Naming::Title, ..Item::new(kind, name, Some(body), &marks) })
}
