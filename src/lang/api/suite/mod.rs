//! How tests, assertions and skips are written.
//!
//! A language says which nodes are tests ([`Item`]) and which calls assert ([`Meaning`]). What a
//! pattern can describe, such as a skip, is a rule in its `rules/tests.yml` ([`TestRule`]).

mod call;
mod files;
mod item;
pub mod vocabulary;

use std::ops::Range;

use tree_sitter::Node;

pub use self::call::{Call, Link, Meaning};
pub use self::files::{TEST_NAMES, TestFiles, TestPlace, subject_of};
pub use self::item::{Item, Kind, Naming, mark_name};
pub use self::vocabulary::{Vocabulary, names_assertion};
use super::Support;
use crate::contract::keywords;

pub trait Suites {
    fn test_conventions(&self) -> &'static Conventions;

    /// The test, group or helper that a node declares. `marks` are the [`Step::Mark`]s before it.
    /// For a method that skips its whole group, give `None` and match it with a rule for skips.
    fn test_item<'t>(&self, node: Node<'t>, marks: &[Node<'t>], source: &str) -> Option<Item<'t>>;

    /// How a call or a member access is put together. It is `None` for any other node.
    fn test_link<'t>(&self, node: Node<'t>) -> Option<Link<'t>>;

    /// What a call is to a test. With `None`, [`Vocabulary::names_assertion`] decides. In a chain
    /// of calls, only the last one then asserts.
    fn test_meaning(&self, call: &Call<'_, '_>) -> Option<Meaning>;
}

impl dyn Support {
    /// Whether tests may stand in the file of the code that they test.
    pub fn has_inline_tests(&self) -> bool {
        matches!(self.test_conventions().files.place, TestPlace::Inline { .. })
    }

    /// Whether a file of this name stands for its folder, in a language with inline tests.
    pub fn is_folder_module(&self, name: &str) -> bool {
        let place = &self.test_conventions().files.place;
        matches!(place, TestPlace::Inline { folder_module, .. } if *folder_module == name)
    }

    pub fn inline_tests(&self, root: Node<'_>, source: &str) -> Vec<Range<usize>> {
        match self.test_conventions().files.place {
            TestPlace::Inline { find, .. } => find(root, source),
            _ => Vec::new(),
        }
    }
}

pub struct Conventions {
    pub files: TestFiles,
    pub vocabulary: Vocabulary,
    /// The node kinds that the grammar does not name as [`Step::usual`] expects.
    pub steps: &'static [(&'static str, Step)],
    /// The text of `rules/tests.yml`.
    pub rules: &'static str,
    /// The parts of a text that the compiler leaves out, always or on a condition.
    pub skipped_regions: fn(&str) -> Vec<Region>,
}

pub type Region = (Range<usize>, Skip);

/// Something that keeps a test from running, or its failure from counting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skip {
    pub text: String,
    pub always: bool,
    pub expects_failure: bool,
}

impl Skip {
    pub fn new(text: impl Into<String>, always: bool) -> Self {
        Self { text: text.into(), always, expects_failure: false }
    }
}

/// What a kind of node does in a test.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Statements that run one after another.
    Block,
    /// It has a `condition` field, then the code that it guards, and perhaps an alternative.
    If,
    Unless,
    /// A `catch`. It handles the failures of the siblings before it.
    Handler,
    Return,
    /// An `assert` statement, whose first child is the claim.
    Assert,
    /// An attribute or decorator that is a sibling of what it marks, and stands before it.
    Mark,
    /// A function that can be called from above its declaration.
    Hoisted,
    /// A macro's arguments, which the grammar leaves as nested lists of tokens.
    Tokens,
    /// Code that the grammar does not look into.
    Unparsed,
    Name,
    /// A member access that can assert without being called.
    Property,
    Other,
}

impl Step {
    /// Most grammars share these names.
    pub fn usual(kind: &str) -> Self {
        match kind {
            "block" | "statement_block" | "statement_list" | "compound_statement" => Self::Block,
            "if_statement" | "if_expression" => Self::If,
            "catch_clause" | "except_clause" => Self::Handler,
            "return_statement" | "return_expression" => Self::Return,
            "assert_statement" => Self::Assert,
            "self" | "this" => Self::Name,
            _ if kind.ends_with("identifier") => Self::Name,
            _ => Self::Other,
        }
    }
}

impl Conventions {
    pub fn step(&self, node: Node<'_>) -> Step {
        let kind = node.kind();
        let own = self.steps.iter().find(|(own, _)| *own == kind && node.is_named());
        own.map_or_else(|| Step::usual(kind), |(_, step)| *step)
    }
}

keywords! {
    /// The ids of the rules in `rules/tests.yml`. A rule for a mark must match the whole of one of
    /// [`Item::marks`], or the item's name. Any other rule matches a statement or an expression.
    pub enum TestRule {
        /// The marked tests never run. A match that captures `$ALIAS` gives the mark that name.
        SkipMark = "skip_mark",
        /// The marked tests may not run, or may fail. It can capture `$ALIAS` too.
        ConditionalSkipMark = "conditional_skip_mark",
        /// The marked tests are known to fail everywhere.
        ExpectedFailureMark = "expected_failure_mark",
        /// Only the marked tests run.
        FocusMark = "focus_mark",
        /// The marked function runs before the tests, so a skip in it applies to them.
        SetUpMark = "set_up_mark",
        /// The marked function takes the runner's place, and does not run or heed the tests.
        BrokenRunnerMark = "broken_runner_mark",
        Skip = "skip",
        ConditionalSkip = "conditional_skip",
        /// A mark or expression that is one case of a test.
        Case = "case",
        /// A mark or expression that captures a list of cases as `$ROWS`.
        Table = "table",
        /// An `if` that fails the test, so that its condition is an assertion.
        FailingIf = "failing_if",
        /// A [`Step::Handler`] that would catch a failed assertion.
        CatchesFailure = "catches_failure",
        /// Code in which no assertion can fail, such as a loop over nothing.
        NeverFails = "never_fails",
        /// A test's own statement that reads like an assertion, and asserts nothing.
        Unasserted = "unasserted",
        /// A test's own statement that asserts only if it is awaited, and is not.
        Unawaited = "unawaited",
        /// A test's own `try` whose handler holds all that the test asserts.
        OnlyInCatch = "only_in_catch",
        /// An assertion after the statement that is meant to raise.
        AfterRaise = "after_raise",
    }
}
