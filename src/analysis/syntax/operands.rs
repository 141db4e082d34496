//! Conditions that name the same operand twice.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use crate::analysis::Model;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree;

/// Longer operands are not compared, which keeps nested conditions linear.
const MAX_OPERAND_BYTES: usize = 200;
/// How far around a comparison its author may have explained it.
const CONTEXT_BYTES: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RepeatedOperand {
    pub line: u32,
    pub operand: String,
    pub operator: String,
}

impl RepeatedOperand {
    pub fn is_comparison(&self) -> bool {
        self.operator.starts_with('=')
    }
}

pub(super) struct Operands<'s> {
    model: &'s Model,
    nodes: Nodes<'s>,
    found: Vec<RepeatedOperand>,
    /// Inner nodes of `a && b && c`, already compared as part of the whole chain.
    chained: HashSet<usize>,
}

impl<'s> Operands<'s> {
    pub fn new(model: &'s Model) -> Self {
        Self { model, nodes: model.nodes(), found: Vec::new(), chained: HashSet::new() }
    }

    pub fn visit(&mut self, node: Node<'s>) {
        if self.nodes.kind(node) != Kind::Binary
            || node.has_error()
            || self.chained.remove(&node.id())
        {
            return;
        }
        match self.nodes.binary(node) {
            Some((_, operator @ ("&&" | "||" | "and" | "or"), _)) => self.chain(node, operator),
            Some((left, operator @ ("==" | "==="), right)) => {
                self.comparison(left, operator, right)
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Vec<RepeatedOperand> {
        self.found.sort_by_key(|found| found.line);
        self.found
    }

    fn chain(&mut self, mut node: Node<'s>, operator: &str) {
        let mut operands = Vec::new();
        while let Some((left, _, right)) =
            self.nodes.binary(node).filter(|parts| parts.1 == operator)
        {
            self.chained.insert(node.id());
            operands.push(right);
            node = left;
        }
        operands.push(node);

        let (mut seen, mut previous) = (HashSet::new(), None);
        for operand in operands.into_iter().rev() {
            let tokens = self.tokens_if_pure(operand);
            match &tokens {
                // A call may change what the operands before it would give.
                None => seen = HashSet::new(),
                Some(these) => {
                    // In `a && a.b && a`, the last operand is there to be the value.
                    let may_be_value =
                        self.nodes.kind(operand) != Kind::Binary && previous != tokens;
                    if !seen.insert(these.clone()) && !may_be_value {
                        self.report(operand, operator);
                    }
                }
            }
            previous = tokens;
        }
    }

    fn comparison(&mut self, left: Node<'_>, operator: &str, right: Node<'_>) {
        // A bare `x == x` is how NaN is told from other numbers.
        if left.kind() != right.kind() || self.nodes.kind(left) == Kind::Variable {
            return;
        }
        let tokens = self.tokens_if_pure(left);
        let repeats = tokens.is_some() && tokens == self.tokens_if_pure(right);
        // Tests compare a value with itself to test equality.
        if repeats && !self.model.is_inline_test(left.start_byte()) && !self.is_about_nan(left) {
            self.report(right, operator);
        }
    }

    fn tokens_if_pure(&self, operand: Node<'_>) -> Option<Vec<tree::Token<'s>>> {
        (operand.byte_range().len() <= MAX_OPERAND_BYTES && !tree::has_effect(operand))
            .then(|| tree::tokens(operand, self.nodes.source))
    }

    fn is_about_nan(&self, node: Node<'_>) -> bool {
        let source = self.nodes.source;
        let start = source.floor_char_boundary(node.start_byte().saturating_sub(CONTEXT_BYTES));
        let around = &source[start..source.floor_char_boundary(node.end_byte() + CONTEXT_BYTES)];
        (["NaN", "_nan", " nan", "isnan"].iter()).any(|word| around.contains(word))
    }

    fn report(&mut self, operand: Node<'_>, operator: &str) {
        // `true || true` is a switch that someone set on purpose.
        if tree::has(operand, |part| self.nodes.kind(part).is_name()) {
            let words: Vec<&str> = self.nodes.text(operand).split_whitespace().collect();
            self.found.push(RepeatedOperand {
                line: tree::line(operand),
                operand: words.join(" "),
                operator: operator.to_owned(),
            });
        }
    }
}
