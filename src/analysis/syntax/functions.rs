//! The named functions of a file: where they are, and how much they branch.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::MAX_DEPTH;
use crate::analysis::Model;
use crate::lang::api::syntax::Nodes;
use crate::lang::api::tree;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    pub name: String,
    /// Its first line, counted from 1.
    pub line: u32,
    pub last_line: u32,
    pub bytes: Range<usize>,
    /// Conditions and loops, without those of named functions inside it. A `match` counts once.
    pub branches: u32,
    /// It is test code that stands beside the code that it tests.
    pub is_test: bool,
    /// Only code near it may call it, and only by name.
    pub is_private: bool,
}

impl Function {
    /// The functions of a file, in the order in which they start.
    pub fn all(model: &Model) -> Vec<Self> {
        let mut functions = Functions::new(model);
        tree::walk(model.tree.root_node(), |node, depth| {
            functions.visit(node, depth);
            depth < MAX_DEPTH
        });
        functions.found
    }

    pub fn contains(&self, line: u32) -> bool {
        (self.line..=self.last_line).contains(&line)
    }

    pub fn lines(&self) -> u32 {
        self.last_line - self.line + 1
    }
}

pub(super) struct Functions<'m> {
    model: &'m Model,
    nodes: Nodes<'m>,
    pub found: Vec<Function>,
    /// The indexes of the functions around the current node.
    open: Vec<usize>,
}

impl<'m> Functions<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, nodes: model.nodes(), found: Vec::new(), open: Vec::new() }
    }

    pub fn visit(&mut self, node: Node<'m>, depth: usize) {
        if self.nodes.kind(node).branches() {
            if let Some(around) = self.around(node) {
                self.found[around].branches += 1;
            }
        } else if let Some(definition) = self.nodes.definition(node) {
            self.open.push(self.found.len());
            self.found.push(Function {
                name: definition.name.to_owned(),
                line: tree::line(node),
                last_line: node.end_position().row as u32 + 1,
                bytes: node.byte_range(),
                branches: 0,
                is_private: self.model.language.is_private(&definition, depth),
                is_test: self.model.is_inline_test(node.start_byte()),
            });
        }
    }

    fn around(&mut self, node: Node<'_>) -> Option<usize> {
        while self.open.pop_if(|at| self.found[*at].bytes.end <= node.start_byte()).is_some() {}
        self.open.last().copied()
    }
}
