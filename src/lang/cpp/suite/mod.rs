//! GoogleTest, Catch2, doctest, Boost.Test, Unity, cmocka, Check and plain `assert`.

mod preprocessor;

use tree_sitter::Node;

use super::Cpp;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{text, walk};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |file| {
            pattern!(r"(\A|/)(unit_?tests?|unit-tests?)/|(\A|/)(test-|tst_)[^/]*\z|(_unittest|-tests?|\.tests)\.\w+\z").is_in(file)
        },
        is_collected: |_| true,
        name: ("", "_test"),
        place: TestPlace::Free(Some("tests/")),
        manifests: "",
    },
    vocabulary: Vocabulary {
        names_assertion: |name| {
            names_assertion(name) || pattern!(r"(\A|_|Q)(EXPECT|REQUIRE|CHECK|VERIFY|COMPARE)(_|\z)|\A(Expect|Verify)[A-Z]|\ABOOST_TEST(_(EQ|NE|NOT))?\z").is_in(name)
        },
        is_guard: |_| false,
        plain: "EXPECT_TRUE ASSERT_TRUE REQUIRE CHECK BOOST_CHECK BOOST_REQUIRE BOOST_TEST TEST_ASSERT TEST_ASSERT_TRUE \
            EXPECT_THAT ASSERT_THAT",
        equality: "EXPECT_EQ ASSERT_EQ EXPECT_STREQ ASSERT_STREQ CHECK_EQ REQUIRE_EQ Eq BOOST_CHECK_EQUAL \
            BOOST_REQUIRE_EQUAL TEST_ASSERT_EQUAL TEST_ASSERT_EQUAL_INT TEST_ASSERT_EQUAL_STRING assert_int_equal",
        loose: "EXPECT_GT EXPECT_GE EXPECT_LT EXPECT_LE ASSERT_GT ASSERT_GE ASSERT_LT ASSERT_LE CHECK_GT CHECK_GE \
            CHECK_LT CHECK_LE TEST_ASSERT_NOT_NULL TEST_ASSERT_GREATER_THAN TEST_ASSERT_LESS_THAN assert_non_null NotNull",
        negations: "EXPECT_NE ASSERT_NE CHECK_NE REQUIRE_NE TEST_ASSERT_NOT_EQUAL",
        null_matchers: "NULL",
        literals: "char_literal",
        noise: "",
        hidden_inputs: &["current_test_info", "__func__", "__FUNCTION__"],
    },
    steps: &[("static_assert_declaration", Step::Assert), ("template_function", Step::Name)],
    rules: include_str!("../rules/tests.yml"),
    skipped_regions: preprocessor::conditional_regions,
};

impl Suites for Cpp {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    /// The grammar takes `TEST(A, b) { … }` for a function, and `TEST_CASE("a") { … }` for a call
    /// with a block after it.
    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        match node.kind() {
            "function_definition" => {
                let body = node.child_by_field_name("body")?;
                by_macro(node, body, source).or_else(|| function(node, body, source))
            }
            "compound_statement" => {
                let head = node.prev_named_sibling()?;
                let item = by_macro(head, node, source)
                    .filter(|_| !text(head, source).ends_with(['}', ';']))?;
                Some(Item { marks: vec![head], ..item })
            }
            "class_specifier" | "struct_specifier" => Item::declared(Kind::Group, node, &[]),
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "call_expression" => Link::of(node, "function", "", &["arguments"]),
            // A macro that is given a type, as `CHECK_THROWS_AS(f(), const E&)` is, reads as a declarator.
            "function_declarator" => Link::of(node, "declarator", "", &["parameters"]),
            "field_expression" => Link::of(node, "argument", "field", &[]),
            "qualified_identifier" => Link::of(node, "name", "", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let failures = "FAIL FAIL_CHECK ADD_FAILURE GTEST_FAIL BOOST_FAIL BOOST_ERROR TEST_FAIL TEST_FAIL_MESSAGE fail fail_msg abort";
        match call.names[..] {
            [name] if listed(failures, name) => Some(Meaning::Fails),
            ["EXPECT_CALL", ..] => Some(Meaning::Asserts),
            _ => None,
        }
    }
}

/// Reads the macro that stands in `head`, before the body.
fn by_macro<'t>(head: Node<'t>, body: Node<'t>, source: &str) -> Option<Item<'t>> {
    let code = source.get(head.start_byte()..body.start_byte())?;
    let declares_test = pattern!(
        r"\A(END_TEST\s+)?(?:(?:[A-Z0-9]+_)*(?:TEST(?:_F|_P|_CASE\w*)?|SCENARIO\w*)|Test)\s*\("
    );
    let [opening] = declares_test.first(code)?;
    let arguments_start = head.start_byte() + opening.len();
    let (mut titles, mut names) = (Vec::new(), Vec::new());
    walk(head, |node, _| {
        if (arguments_start..body.start_byte()).contains(&node.start_byte()) {
            match node.kind() {
                "string_literal" => titles.push(node),
                "identifier" | "type_identifier" => names.push(node),
                _ => {}
            }
        }
        node != body
    });
    // Boost names the test first, and the others name its suite or fixture first.
    let name =
        titles.first().or(if code.starts_with("BOOST") { names.first() } else { names.last() })?;
    let skipped_by = if pattern!(r"\bDISABLED_").is_in(code) {
        Some("DISABLED_")
    } else if pattern!(r"\[(\.|!hide|!mayfail|!shouldfail)").is_in(code) {
        Some("a tag that hides it or lets it fail")
    } else {
        let switches_off =
            pattern!(r"\*\s*[\w:]*\b(skip|disabled|may_fail|should_fail)\((true)?\)");
        switches_off.is_in(code).then_some("a decorator")
    };
    Some(Item { skipped_by, ..Item::new(Kind::Test, *name, Some(body), &[]) })
}

/// C's runners list their tests, so any function can be one. Most are named so, and take nothing.
fn function<'t>(node: Node<'t>, body: Node<'t>, source: &str) -> Option<Item<'t>> {
    let declarators = std::iter::successors(node.child_by_field_name("declarator"), |outer| {
        outer.child_by_field_name("declarator")
    });
    let name = declarators.last()?;
    let signature = source.get(name.start_byte()..body.start_byte())?;
    let is_test = pattern!(r"\Atest_\w+\s*\(\s*(void(\s*\*\*\s*\w+)?)?\s*\)").is_in(signature);
    Some(Item::new(Kind::Helper, name, Some(body), &[]).test_if(is_test))
}
