//! RSpec, minitest with its spec style, Rails' `test "…"` and test-unit.

use tree_sitter::Node;

use super::Ruby;
use crate::lang::api::suite::vocabulary::starts_with_word;
use crate::lang::api::suite::*;
use crate::lang::api::tree::{children, text};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// An `x` before one of these skips it, and an `f` focuses on it.
const GROUPS: &str =
    "describe context feature shared_examples shared_examples_for shared_context sub_test_case";
const TESTS: &str =
    "it its specify example scenario test should should_eventually focus skip pending";
/// These run a group of tests that is written elsewhere.
const INCLUSIONS: &str = "it_behaves_like it_should_behave_like include_examples";

static CONVENTIONS: Conventions = Conventions {
    files: TestFiles {
        is_test: |file| {
            pattern!(r"(\A|/)spec/").is_in(file) && !pattern!(r"(\A|/)lib/(.*/)?spec/").is_in(file)
        },
        // Shared examples run wherever they are included.
        is_collected: |file| {
            pattern!(r"(\A|/)(test|spec|tc)_[^/]*\z|shared|_(test|spec)\.rb\z").is_in(file)
        },
        name: ("", "_test"),
        place: TestPlace::Free(Some("test/")),
        manifests: "Gemfile",
    },
    vocabulary: Vocabulary {
        // Capybara's `check` ticks a box.
        names_assertion: |name| {
            name != "check" && names_assertion(name)
                || ["refute", "must", "wont"].iter().any(|verb| starts_with_word(name, verb))
        },
        is_guard: |_| false,
        plain: "_ value to is_expected assert_true",
        equality: "eq eql assert_equal must_equal",
        loose: "be_truthy be_present be_a be_an be_kind_of be_a_kind_of be_instance_of be_an_instance_of \
            refute_nil assert_not_nil wont_be_nil assert_kind_of assert_instance_of must_be_kind_of \
            must_be_instance_of refute_empty assert_not_empty wont_be_empty",
        negations: "not_to to_not should_not refute_equal wont_equal assert_not_equal",
        null_matchers: "be_nil",
        literals: "simple_symbol heredoc_content bare_string bare_symbol",
        noise: "do end then",
        // A heredoc's text comes after the statement, where a comment might stand.
        hidden_inputs: &["<<~", "<<-", "__method__", "example.description"],
    },
    steps: &[
        ("body_statement", Step::Block),
        ("block_body", Step::Block),
        ("then", Step::Block),
        ("else", Step::Block),
        ("begin", Step::Block),
        ("if", Step::If),
        ("elsif", Step::If),
        ("if_modifier", Step::If),
        ("unless", Step::Unless),
        ("unless_modifier", Step::Unless),
        ("rescue", Step::Handler),
        ("return", Step::Return),
        ("next", Step::Return),
        ("constant", Step::Name),
        ("instance_variable", Step::Name),
    ],
    rules: include_str!("rules/tests.yml"),
    skipped_regions: |_| Vec::new(),
};

impl Suites for Ruby {
    fn test_conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    fn test_item<'t>(&self, node: Node<'t>, _: &[Node<'t>], source: &str) -> Option<Item<'t>> {
        match node.kind() {
            "class" | "module" => Item::declared(Kind::Group, node, &[]),
            "singleton_method" => Item::declared(Kind::Helper, node, &[]),
            "method" => {
                let name = node.child_by_field_name("name")?;
                let item = Item::new(Kind::Helper, name, node.child_by_field_name("body"), &[]);
                let is_test = text(name, source).starts_with("test_")
                    && node
                        .child_by_field_name("parameters")
                        .is_none_or(|list| list.named_child_count() == 0);
                Some(Item { naming: Naming::Replaces, ..item.test_if(is_test) })
            }
            "call" => titled(node, source),
            _ => None,
        }
    }

    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>> {
        match node.kind() {
            "call" => Link::of(node, "receiver", "method", &["block", "arguments"]),
            "scope_resolution" => Link::of(node, "scope", "name", &[]),
            _ => None,
        }
    }

    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning> {
        let is_expectation = |name: &&str| {
            listed("should should_not should_receive expects", name)
                || name.starts_with("must_")
                || name.starts_with("wont_")
        };
        let has_matcher = listed("expect is_expected expect_any_instance_of", call.first())
            && call.has(&["to", "not_to", "to_not"]);
        match call.names[..] {
            ["flunk" | "fail"] => Some(Meaning::Fails),
            [name] if listed(INCLUSIONS, name) => Some(Meaning::Asserts),
            _ => (has_matcher || call.names.iter().any(is_expectation)).then_some(Meaning::Asserts),
        }
    }
}

/// Reads `it "title" do … end`, `RSpec.describe Cart do … end`, `it { … }` and the like.
fn titled<'t>(node: Node<'t>, source: &str) -> Option<Item<'t>> {
    let field = |name: &str| node.child_by_field_name(name);
    if field("receiver").is_some_and(|receiver| !text(receiver, source).ends_with("RSpec")) {
        return None;
    }
    let (method, block) = (field("method")?, field("block"));
    let called = text(method, source);
    let is_one_of = |list| {
        listed(list, called)
            || called.strip_prefix(['x', 'f']).is_some_and(|rest| listed(list, rest))
    };
    let kind = if is_one_of(GROUPS) {
        Kind::Group
    } else if is_one_of(TESTS) {
        Kind::Test
    } else {
        return None;
    };
    let arguments = field("arguments").map(children).unwrap_or_default();
    let title = arguments.first().copied().filter(|first| first.kind() != "pair");
    let is_unwritten =
        listed("it xit specify", called) && title.is_some_and(|title| title.kind() == "string");
    if block.is_none() && !is_unwritten {
        return None;
    }
    let metadata = arguments.into_iter().filter(|argument| Some(*argument) != title);
    let method_mark = (!listed("it test specify", called)).then_some(method);
    Some(Item {
        kind,
        name: title.unwrap_or(method),
        naming: Naming::Title,
        marks: method_mark.into_iter().chain(metadata).collect(),
        parts: Vec::from_iter(block),
        body: block.and_then(|block| block.child_by_field_name("body")),
        skipped_by: block.is_none().then_some("a title without code"),
    })
}
