//! Jest, Vitest, Mocha with Chai, Playwright, ava, tap and the runners of Node and Deno.

use tree_sitter::Node;

use super::JavaScript;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// What may follow `it` or `describe` in the name of the call that declares a test.
const MODIFIERS: &str = "describe only skip todo fixme fails failing skipIf runIf each for \
    concurrent sequential serial parallel test";
/// The assertions that ava, tap and tape put on `t`.
const TESTER_ASSERTIONS: &str = "is not true false truthy falsy ok notOk equal notEqual same \
    strictSame deepEqual notDeepEqual strictEqual like match regex throws throwsAsync notThrows \
    notThrowsAsync rejects snapshot error";

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |file| pattern!(r"(\A|/)specs?/|(\.cy|\.test-d|-test|-spec)\.[^/]*\z").is_in(file),
        is_collected: |_| true,
        name: ("", ".test"),
        place: TestPlace::Free(None),
        manifests: "package.json",
    },
    vocabulary: Vocabulary {
        names_assertion,
        is_guard: |code| code.contains("ifError("),
        plain: "",
        equality: "toBe toEqual toStrictEqual deepEqual strictEqual deepStrictEqual",
        loose: "toBeDefined toBeTruthy toBeInstanceOf toBeGreaterThan toBeGreaterThanOrEqual \
            toBeLessThan toBeLessThanOrEqual",
        negations: "",
        null_matchers: "toBeNull",
        literals: "",
        noise: "",
        hidden_inputs: &["currentTestName", "this.test."],
    },
    steps: &[("function_declaration", Step::Hoisted), ("member_expression", Step::Property)],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for JavaScript {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        match node.kind() {
            "call_expression" => titled(node, source),
            "function_declaration" => Item::declared(Kind::Helper, node, &[]),
            "variable_declarator" => {
                let body = body_of(node.child_by_field_name("value")?)?;
                Some(Item::new(Kind::Helper, node.child_by_field_name("name")?, Some(body), &[]))
            }
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "call_expression" => Link::of(node, "function", "", &["arguments"]),
            "member_expression" => Link::of(node, "object", "property", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let (first, last) = (call.first(), call.last());
        // Chai's matchers may be properties, but Jest's `.toBe` does nothing until it is called.
        if !call.is_called && last != "to" && vocabulary::starts_with_word(last, "to") {
            return Some(Meaning::Nothing);
        }
        if call.is_called && matches!(last, "fail" | "AssertionError") {
            return Some(Meaning::Fails);
        }
        let asserts = first == "assert"
            || listed("expect expectTypeOf", first)
                && !listed("assertions hasAssertions extend", last)
            || call.names.iter().rev().skip(1).any(|name| *name == "should")
            || call.names == ["t", last] && listed(TESTER_ASSERTIONS, last);
        (asserts && call.is_chain()).then_some(Meaning::Asserts)
    }
}

fn body_of(function: Node<'_>) -> Option<Node<'_>> {
    let is_function = matches!(function.kind(), "arrow_function" | "function_expression");
    function.child_by_field_name("body").filter(|_| is_function)
}

/// Reads `it("title", …)`, `describe.skip("title", …)`, `test.each(rows)("title", …)` and the like.
fn titled<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    let call = Call::of(&JavaScript, node, source)?;
    let kind = match call.first() {
        "describe" | "xdescribe" | "fdescribe" | "context" | "suite" => Kind::Group,
        "test" if call.has(&["describe"]) => Kind::Group,
        "it" | "test" | "xit" | "xtest" | "fit" | "specify" => Kind::Test,
        "Deno" | "QUnit" if call.has(&["test"]) => Kind::Test,
        _ => return None,
    };
    let arguments = children(node.child_by_field_name("arguments")?);
    let (name, parts) = arguments.split_first()?;
    // Playwright's `test.skip(condition, "why")` is a statement about the test that holds it.
    let has_code = parts.iter().any(|argument| !argument.kind().contains("string"));
    let is_unwritten = kind == Kind::Test && matches!(name.kind(), "string" | "template_string");
    if !call.names[1..].iter().all(|name| listed(MODIFIERS, name)) || !(has_code || is_unwritten) {
        return None;
    }
    let callee = node.child_by_field_name("function");
    let callee = callee.filter(|callee| !matches!(text(*callee, source), "it" | "test"));
    let options =
        parts.iter().filter(|part| part.kind() == "object").flat_map(|part| children(*part));
    Some(Item {
        kind,
        name: *name,
        naming: Naming::Title,
        marks: callee.into_iter().chain(options).collect(),
        parts: parts.to_vec(),
        body: parts.iter().find_map(|part| body_of(*part)),
        skipped_by: (!has_code).then_some("a title without code"),
    })
}
