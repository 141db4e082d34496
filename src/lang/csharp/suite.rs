//! xUnit, NUnit and MSTest, with FluentAssertions, Shouldly, Moq and NSubstitute.

use tree_sitter::Node;

use super::CSharp;
use crate::lang::api::suite::vocabulary::starts_with_word;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text};
use crate::lang::cpp::Cpp;
use crate::sys::pattern::pattern;

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        // Tests have a project of their own, such as `Shop.Tests`, `Shop.UnitTests` or `Shop.Specs`.
        is_test: |file| pattern!(r"(\.(\w*Tests?|Specs?)|[a-z]Tests)(\.[\w.]+)?/").is_in(file),
        is_collected: |_| true,
        name: ("", "Tests"),
        place: TestPlace::Free(Some("tests/")),
        manifests: "",
    },
    vocabulary: Vocabulary {
        names_assertion: |name| {
            names_assertion(name)
                || ["Should", "Verify", "Expect"].iter().any(|verb| starts_with_word(name, verb))
        },
        is_guard: |_| false,
        plain: "Should That Is IsTrue BeTrue ShouldBeTrue ClassicAssert",
        equality: "Be ShouldBe AreEqual EqualTo ShouldEqual Same AreSame BeSameAs",
        loose: "NotNull IsNotNull NotBeNull ShouldNotBeNull NotEmpty IsNotEmpty NotBeEmpty ShouldNotBeEmpty \
            NotBeNullOrEmpty IsInstanceOf BeOfType Greater GreaterThan \
            BeGreaterThan ShouldBeGreaterThan Less LessThan BeLessThan ShouldBeLessThan",
        negations: "Not NotBe ShouldNotBe NotEqual AreNotEqual",
        null_matchers: "Null",
        literals: "interpolated_string_expression",
        noise: "",
        hidden_inputs: &["TestContext", "Verify("],
    },
    steps: &[
        ("generic_name", Step::Name),
        ("local_function_statement", Step::Hoisted),
        // The grammar reads only the first branch of an `#if`.
        ("preproc_else", Step::Unparsed),
        ("preproc_elif", Step::Unparsed),
    ],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |source| (Cpp.test_conventions().skipped_regions)(source),
};

impl Suites for CSharp {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        let kind = match node.kind() {
            "class_declaration" => Kind::Group,
            "method_declaration" => Kind::Helper,
            _ => return None,
        };
        let lists = children(node).into_iter().filter(|part| part.kind() == "attribute_list");
        let marks = Vec::from_iter(lists.flat_map(children));
        let marks_test =
            pattern!(r"(Fact|Theory|Test|TestMethod|TestCase|TestCaseSource)(Attribute)?\z");
        let is_test = marks.iter().any(|mark| marks_test.is_in(mark_name(text(*mark, source))));
        Some(Item::declared(kind, node, &marks)?.test_if(is_test && kind == Kind::Helper))
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "invocation_expression" => Link::of(node, "function", "", &["arguments"]),
            "member_access_expression" => Link::of(node, "expression", "name", &[]),
            "member_binding_expression" => Link::of(node, "", "name", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let is_opener = |name: &&str| {
            name.ends_with("Assert")
                || ["Should", "Received", "DidNotReceive"]
                    .iter()
                    .any(|word| starts_with_word(name, word))
        };
        match call.names[..] {
            [.., "Assert", "Fail"] => Some(Meaning::Fails),
            // `Should()` awaits a matcher, and the others only hold more assertions.
            [.., "Should"]
            | [.., "Assert", "Multiple" | "MultipleAsync" | "EnterMultipleScope"] => {
                Some(Meaning::Nothing)
            }
            _ => call.names.iter().any(is_opener).then_some(Meaning::Asserts),
        }
    }
}
