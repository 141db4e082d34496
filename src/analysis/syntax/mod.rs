//! Facts that need a syntax tree.

mod copies;
mod digest;
mod documented;
mod faults;
mod functions;
mod headers;
mod idle_assertions;
mod idle_tests;
mod language;
mod lost_errors;
mod marks;
mod operands;
mod outline;
mod rust_tests;
pub mod suite;
mod synonyms;
mod test_cases;
pub mod tree;
mod twins;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use copies::{CopiedTest, TestName};
pub use documented::StaleParameter;
pub use faults::{Fault, faults};
pub use functions::Function;
pub use headers::Headers;
pub use idle_tests::IdleTests;
pub use language::Language;
pub use operands::RepeatedOperand;
pub use rust_tests::with_tests_of;

use self::functions::Functions;
use self::marks::Marks;
use self::operands::Operands;
use self::twins::Twins;
use super::Diagnostic;

/// Deeper code is not looked at. The limit keeps the work linear where scopes nest.
const MAX_DEPTH: usize = 128;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Code {
    pub repeated_operands: Vec<RepeatedOperand>,
    pub copied_tests: Vec<CopiedTest>,
    /// In the order in which they start.
    pub functions: Vec<Function>,
    pub stale_parameters: Vec<StaleParameter>,
    pub idle_tests: IdleTests,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether a Rust file has tests below its code.
    pub has_own_tests: bool,
}

impl Code {
    /// `None` if the parser gave up.
    pub fn parse(language: Language, source: &str) -> Option<Self> {
        let Some(digest) = (language == Language::Rust).then(|| digest::of(source)).flatten()
        else {
            return Self::read(language, source);
        };
        let quick = Self::read(language, &digest)?;
        let is_clean = quick.repeated_operands.is_empty()
            && quick.copied_tests.is_empty()
            && quick.diagnostics.is_empty()
            && quick.idle_tests == IdleTests::default();
        if is_clean {
            return Some(quick);
        }
        // Only the source can confirm a finding and quote it. Fingerprints stay those of digests.
        Some(Self { functions: quick.functions, ..Self::read(language, source)? })
    }

    /// One parse and one walk.
    fn read(language: Language, source: &str) -> Option<Self> {
        let tree = language.parse(source)?;
        let mut operands = Operands::new(source);
        let mut functions = Functions::new(language, source);
        let mut copied_tests = Vec::new();
        let mut idle_tests = IdleTests::default();
        let (mut twins, mut diagnostics) = (Twins::new(language, source), Vec::new());
        let mut marks = Marks::of(language, source);
        tree::walk(tree.root_node(), |node, depth| {
            if !marks.any_in(node.byte_range()) {
                return false;
            }
            let kind = node.kind();
            let tests = test_cases::in_scope(language, node, kind, source);
            copied_tests.extend(copies::among(&tests, source));
            idle_tests.add(language, &tests, source);
            operands.note_tests(tests.iter().map(|test| test.body.byte_range()));
            operands.visit(node, kind);
            twins.visit(node, kind);
            diagnostics.extend(lost_errors::in_block(language, node, kind, source));
            diagnostics
                .extend(tests.iter().flat_map(|test| idle_assertions::of(language, test, source)));
            functions.visit(node, kind, depth);
            depth < MAX_DEPTH && kind != "token_tree"
        });
        let (functions, stale_parameters) = functions.finish();
        diagnostics.extend(twins.found);
        diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        Some(Self {
            has_own_tests: functions.iter().any(|function| function.is_test),
            idle_tests,
            diagnostics,
            functions,
            stale_parameters,
            repeated_operands: operands.finish(),
            copied_tests,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_nesting_and_long_chains_are_survived() {
        let nested = format!("x = {}a{};", "(a && ".repeat(20_000), ")".repeat(20_000));
        assert!(Code::parse(Language::JavaScript, &nested).is_some());

        let terms: Vec<String> = (0..20_000).map(|n| format!("a == {}", n % 19_999)).collect();
        let chain = Code::parse(Language::Python, &terms.join(" or ")).unwrap();
        assert_eq!(chain.repeated_operands.len(), 1);
    }
}
