//! Facts that need a syntax tree.

mod copies;
mod documented;
mod faults;
mod functions;
mod headers;
mod idle_assertions;
mod idle_tests;
mod marks;
mod operands;
mod rust_tests;
pub mod suite;
mod synonyms;
mod test_cases;
mod twins;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use copies::{CopiedTest, TestName};
pub use documented::StaleParameter;
pub use faults::{Fault, faults};
pub use functions::Function;
pub use headers::Headers;
pub use idle_tests::IdleTests;
pub use operands::RepeatedOperand;
pub use rust_tests::with_tests_of;

use self::functions::Functions;
use self::marks::Marks;
use self::operands::Operands;
use self::twins::Twins;
use super::{Diagnostic, Model};
use crate::lang::api::tree;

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
    pub fn of(model: &Model) -> Self {
        let (language, source, tree) = (model.language, model.text.as_str(), &model.tree);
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
            diagnostics
                .extend(tests.iter().flat_map(|test| idle_assertions::of(language, test, source)));
            functions.visit(node, kind, depth);
            depth < MAX_DEPTH && kind != "token_tree"
        });
        let (functions, stale_parameters) = functions.finish();
        diagnostics.extend(twins.found);
        diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        Self {
            has_own_tests: functions.iter().any(|function| function.is_test),
            idle_tests,
            diagnostics,
            functions,
            stale_parameters,
            repeated_operands: operands.finish(),
            copied_tests,
        }
    }
}

#[cfg(test)]
fn code_of(path: &str, source: &str) -> Code {
    Code::of(&super::Analysis::of(path, source).model().unwrap())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_nesting_and_long_chains_are_survived() {
        let nested = format!("x = {}a{};", "(a && ".repeat(20_000), ")".repeat(20_000));
        assert!(code_of("a.js", &nested).functions.is_empty());

        let terms: Vec<String> = (0..20_000).map(|n| format!("a == {}", n % 19_999)).collect();
        let chain = code_of("a.py", &terms.join(" or "));
        assert_eq!(chain.repeated_operands.len(), 1);
    }
}
