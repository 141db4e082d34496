//! PHPUnit, with annotations or attributes, and Pest.

use tree_sitter::Node;

use super::Php;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// No chain of modifiers after Pest's `it(…)` is longer.
const MAX_MODIFIERS: usize = 16;

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |_| false,
        // The tests of a base class or trait run in the classes that use it.
        is_collected: |file| pattern!(r"(Test|Tests|TestCase|Trait)\.php\z").is_in(file),
        name: ("", "Test"),
        place: TestPlace::Free(Some("tests/")),
        manifests: "composer.json",
    },
    vocabulary: Vocabulary {
        names_assertion,
        is_guard: |_| false,
        plain: "toBeTrue",
        equality: "assertSame toBe toEqual",
        loose: "assertNotEmpty assertInstanceOf assertIsArray assertIsString assertIsInt assertIsObject \
            assertGreaterThan assertGreaterThanOrEqual assertLessThan assertLessThanOrEqual toBeTruthy \
            toBeInstanceOf toBeArray toBeString toBeInt toBeGreaterThan toBeLessThan",
        negations: "assertNotSame assertNotEquals",
        null_matchers: "toBeNull",
        literals: "encapsed_string boolean heredoc_body nowdoc_body",
        // `$this->assertSame` and `self::assertSame` are one assertion.
        noise: "$ -> \\ this self static void array",
        hidden_inputs: &[
            "@dataProvider",
            "@testWith",
            "@depends",
            "@requires",
            "__FUNCTION__",
            "__METHOD__",
            "getName(",
            "Snapshot",
        ],
    },
    steps: &[
        ("name", Step::Name),
        ("variable_name", Step::Name),
        ("qualified_name", Step::Name),
        ("relative_scope", Step::Name),
    ],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for Php {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        match node.kind() {
            "class_declaration" | "trait_declaration" => {
                Item::declared(Kind::Group, node, &marks_of(node))
            }
            "function_definition" => Item::declared(Kind::Helper, node, &[]),
            "method_declaration" => {
                let item = Item::declared(Kind::Helper, node, &marks_of(node))?;
                let is_marked = item.marks.iter().map(|mark| text(*mark, source)).any(|mark| {
                    mark_name(mark) == "Test" || pattern!(r"@test(\s|\*|\z)").is_in(mark)
                });
                let is_hidden = children(node)
                    .iter()
                    .any(|part| listed("private protected", text(*part, source)));
                let is_test =
                    (is_marked || text(item.name, source).starts_with("test")) && !is_hidden;
                Some(item.test_if(is_test))
            }
            "function_call_expression" | "member_call_expression" => titled(node, source),
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "function_call_expression" => Link::of(node, "function", "", &["arguments"]),
            "member_call_expression" | "nullsafe_member_call_expression" => {
                Link::of(node, "object", "name", &["arguments"])
            }
            "scoped_call_expression" => Link::of(node, "scope", "name", &["arguments"]),
            "member_access_expression" => Link::of(node, "object", "name", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        // A mock that may be called any number of times demands nothing.
        let is_demand = call.has(&["expects", "shouldHaveReceived", "shouldBeCalled"])
            && !call.code.contains("any()");
        match call.names[..] {
            ["$this" | "self" | "static" | "Assert", "fail"] => Some(Meaning::Fails),
            [.., "expectNotToPerformAssertions" | "addToAssertionCount"] => Some(Meaning::Nothing),
            ["expect", _, ..] => Some(Meaning::Asserts),
            _ => is_demand.then_some(Meaning::Asserts),
        }
    }
}

/// The doc comment and the attributes of a class or method.
fn marks_of(declaration: Node<'_>) -> Vec<Node<'_>> {
    let comment = declaration.prev_sibling().filter(|previous| previous.kind() == "comment");
    let groups = declaration.child_by_field_name("attributes").into_iter().flat_map(children);
    comment.into_iter().chain(groups.flat_map(children)).collect()
}

/// Reads Pest's `it("title", …)`, with any calls such as `->with(…)` or `->skip()` after it.
fn titled<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    let (mut call, mut marks, mut parts) = (node, Vec::new(), Vec::new());
    for _ in 0..MAX_MODIFIERS {
        let Some(object) = call.child_by_field_name("object") else { break };
        marks.extend([call].into_iter().chain(call.child_by_field_name("name")));
        call = object;
    }
    let kind = match text(call.child_by_field_name("function")?, source) {
        "describe" => Kind::Group,
        "it" | "test" | "arch" => Kind::Test,
        _ => return None,
    };
    let arguments = children(call.child_by_field_name("arguments")?);
    let name = arguments.first()?.named_child(0)?;
    parts.extend(arguments.get(1).and_then(|argument| argument.named_child(0)));
    // Without a function, the calls after the title are the test.
    let is_unwritten = parts.is_empty() && marks.is_empty();
    Some(Item {
        kind,
        name,
        naming: Naming::Title,
        marks,
        body: parts.first().and_then(|function| function.child_by_field_name("body")),
        parts,
        skipped_by: is_unwritten.then_some("a title without code"),
    })
}
