//! Facts that need a syntax tree.

mod copies;
mod crash;
#[cfg(test)]
mod examples;
mod faults;
mod functions;
mod headers;
mod idle_tests;
mod operands;
pub mod suite;
mod synonyms;
mod twins;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use copies::{CopiedTest, TestName};
pub use crash::{CRASH_MESSAGE, Crashed, crashes_at};
pub use faults::{Fault, faults};
pub use functions::Function;
pub use headers::Headers;
pub use idle_tests::IdleTests;
pub use operands::RepeatedOperand;
pub use suite::splice::with_tests_of;

use self::functions::Functions;
use self::operands::Operands;
use self::twins::Twins;
use super::{Diagnostic, Model};
use crate::lang::Class;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree;

/// Deeper code is not looked at. The limit keeps the work linear where scopes nest.
const MAX_DEPTH: usize = 128;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Code {
    pub repeated_operands: Vec<RepeatedOperand>,
    pub copied_tests: Vec<CopiedTest>,
    /// In the order in which they start.
    pub functions: Vec<Function>,
    pub idle_tests: IdleTests,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the file has tests beside its code.
    pub has_own_tests: bool,
}

impl Model {
    pub fn nodes(&self) -> Nodes<'_> {
        Nodes::new(self.language, &self.text)
    }
}

impl Code {
    pub fn of(model: &Model) -> Self {
        let nodes = model.nodes();
        let mut operands = Operands::new(model);
        let mut functions = Functions::new(model);
        let tests = suite::declared::tests(model);
        // Twins are reported only in code that ships.
        let (mut twins, is_test) =
            (Twins::new(nodes), Class::of(Path::new(&model.path)) == Class::Test);
        tree::walk(model.tree.root_node(), |node, depth| {
            if node.child_count() == 0 {
                return false;
            }
            operands.visit(node);
            if !is_test {
                twins.visit(node);
            }
            functions.visit(node, depth);
            depth < MAX_DEPTH && nodes.kind(node) != Kind::Tokens
        });
        let functions = functions.found;
        let mut diagnostics = twins.found;
        diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        Self {
            has_own_tests: functions.iter().any(|function| function.is_test),
            idle_tests: IdleTests::of(model, &tests),
            diagnostics,
            functions,
            repeated_operands: operands.finish(),
            copied_tests: copies::among(model, &tests),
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
