//! The named functions of a file: where they are, and how much they branch.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::MAX_DEPTH;
use super::documented::{self, StaleParameter};
use crate::analysis::Model;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree;
use crate::sys::words;

/// Shorter functions are as easy to write again as to share.
const MIN_COPY_LINES: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    pub name: String,
    /// Its first line, counted from 1.
    pub line: u32,
    pub last_line: u32,
    pub bytes: Range<usize>,
    /// Conditions and loops, without those of named functions inside it. A `match` counts once.
    pub branches: u32,
    /// Equal for functions that belong to no object and differ only in comments and layout.
    pub fingerprint: Option<u64>,
    /// It is test code that stands beside the code that it tests.
    pub is_test: bool,
    /// It belongs to no object.
    pub is_free: bool,
    /// Code outside its module may call it by name.
    pub is_public: bool,
    /// Only code near it may call it, and only by name.
    pub is_private: bool,
    /// It is private, and its name is nowhere else in the file.
    pub is_unused_here: bool,
}

impl Function {
    /// The functions of a file, in the order in which they start.
    pub fn all(model: &Model) -> Vec<Self> {
        let mut functions = Functions::new(model);
        tree::walk(model.tree.root_node(), |node, depth| {
            functions.visit(node, depth);
            depth < MAX_DEPTH
        });
        functions.finish().0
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
    found: Vec<Function>,
    stale: Vec<StaleParameter>,
    /// The indexes of the functions around the current node.
    open: Vec<usize>,
}

impl<'m> Functions<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, nodes: model.nodes(), found: Vec::new(), stale: Vec::new(), open: Vec::new() }
    }

    pub fn visit(&mut self, node: Node<'m>, depth: usize) {
        use Kind::{Branch, ElseIf, If, Ternary, While};
        if matches!(self.nodes.kind(node), If | ElseIf | Ternary | While | Branch) {
            if let Some(around) = self.around(node) {
                self.found[around].branches += 1;
            }
        } else if let Some(definition) = self.nodes.definition(node) {
            let access = self.model.language.access(&definition, depth);
            let is_outermost = self.around(node).is_none();
            let is_free = is_outermost && access.is_free;
            self.stale.extend(documented::stale(self.nodes, &definition));
            self.open.push(self.found.len());
            self.found.push(Function {
                name: definition.name.to_owned(),
                line: tree::line(node),
                last_line: node.end_position().row as u32 + 1,
                bytes: node.byte_range(),
                branches: 0,
                is_free,
                is_public: is_outermost && access.is_public,
                is_private: access.is_private,
                is_test: self.model.is_inline_test(node.start_byte()),
                fingerprint: is_free.then(|| self.fingerprint(node)).flatten(),
                is_unused_here: access.is_private,
            });
        }
    }

    pub fn finish(mut self) -> (Vec<Function>, Vec<StaleParameter>) {
        let private = self.found.iter().filter(|function| function.is_unused_here);
        let mut uses: HashMap<String, u32> =
            private.map(|function| (function.name.clone(), 0)).collect();
        if !uses.is_empty() && self.model.language.may_report_unused(&self.model.text) {
            for word in words::of(&self.model.text) {
                if let Some(count) = uses.get_mut(word) {
                    *count += 1;
                }
            }
        }
        for function in &mut self.found {
            function.is_unused_here &= uses.get(&function.name) == Some(&1);
        }
        (self.found, self.stale)
    }

    fn around(&mut self, node: Node<'_>) -> Option<usize> {
        while self.open.pop_if(|at| self.found[*at].bytes.end <= node.start_byte()).is_some() {}
        self.open.last().copied()
    }

    fn fingerprint(&self, function: Node<'_>) -> Option<u64> {
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with(self.nodes.table.comment);
        let mut hasher = DefaultHasher::new();
        let lines = self.nodes.text(function).lines().map(str::trim).filter(is_code);
        let count = lines.inspect(|line| line.hash(&mut hasher)).count();
        (count >= MIN_COPY_LINES).then(|| hasher.finish())
    }
}
