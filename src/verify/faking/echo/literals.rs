//! The constants in a piece of source, with arithmetic, joined strings and named constants worked out.

use std::collections::HashMap;

use tree_sitter::Node;

use super::value::{self, Value};
use crate::analysis::syntax::suite::Word;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree::{self, children};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;
use crate::verify::faking::edit::Edit;

/// Only so much of one expression is read, which keeps nested ones linear.
const MAX_NODES: usize = 300;
const MAX_FOLD_DEPTH: usize = 8;

#[derive(Debug, Clone)]
pub struct Literal {
    pub value: Value,
    /// What else it may stand for.
    pub disguises: Vec<Value>,
}

impl Literal {
    /// A key such as `"12,34"` gives each of its numbers.
    pub fn all_in(text: &str) -> Vec<Self> {
        let plain = |text: &str| Self { value: Value::of(text), disguises: value::decodings(text) };
        if pattern!(r"\A[(\[]?-?\d+( ?[,|;] ?-?\d+)+[)\]]?\z").is_in(text) {
            return pattern!(r"\d+").matches(text).map(|(_, number)| plain(number)).collect();
        }
        vec![plain(text)]
    }

    pub fn spellings(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.value).chain(&self.disguises)
    }
}

/// The names that the change gives to constant values, in whichever of its source files.
#[derive(Default)]
pub struct Constants(HashMap<String, Vec<Literal>>);

impl Constants {
    pub fn of<'e>(edits: impl Iterator<Item = &'e Edit>) -> Self {
        let mut constants = Self::default();
        for edit in edits {
            let nodes = edit.model.nodes();
            tree::walk(edit.model.tree.root_node(), |node, _| {
                let is_new = edit.is_new(node.byte_range());
                if is_new
                    && !edit.is_test_code(node.start_byte())
                    && let Some((name, value)) = nodes.assignment(node)
                    && let Some(literals) = constants.if_constant(nodes, value)
                {
                    constants.0.insert(nodes.text(name).to_owned(), literals);
                }
                is_new
            });
        }
        constants
    }

    /// The constants of an expression, except the names of keys and fields that it looks up.
    pub fn within<'t>(&self, nodes: Nodes<'t>, expression: Node<'t>) -> Vec<Literal> {
        let (mut literals, mut budget) = (Vec::new(), 0..MAX_NODES);
        tree::walk(expression, |node, _| {
            if budget.next().is_none() {
                return false;
            }
            if let Some(constant) = fold(nodes, node, 0) {
                let before = nodes.source.get(..node.start_byte()).unwrap_or_default();
                let is_index = before.strip_suffix('[').is_some_and(|owner| {
                    owner.ends_with(|c: char| c.is_alphanumeric() || "])".contains(c))
                });
                if node == expression || !(is_index || before.ends_with(".get(")) {
                    literals.extend(Literal::all_in(&constant));
                }
                return false;
            }
            if nodes.kind(node).is_name() {
                let named = self.0.get(nodes.text(node)).into_iter().flatten();
                literals.extend(named.take(MAX_NODES).cloned());
            }
            true
        });
        literals.truncate(MAX_NODES);
        literals
    }

    /// `None` if the expression depends on a variable, or makes an error.
    pub fn if_constant<'t>(&self, nodes: Nodes<'t>, expression: Node<'t>) -> Option<Vec<Literal>> {
        let (mut is_constant, mut budget) = (true, 0..MAX_NODES);
        tree::walk(expression, |node, _| {
            let (kind, name) = (nodes.kind(node), nodes.text(node));
            is_constant &= budget.next().is_some()
                && !matches!(kind, Kind::Function | Kind::Lambda | Kind::Closure);
            if kind.is_name() {
                let rest = nodes.source.get(node.end_byte()..).unwrap_or_default();
                let is_variable = kind == Kind::Variable
                    && !name.starts_with(char::is_uppercase)
                    && !rest.starts_with(['(', '!', ':', '='])
                    && !self.0.contains_key(name)
                    && !listed(nodes.table.constant_words, name);
                is_constant &= !is_variable && !pattern!("Err|Exception|panic").is_in(name);
            }
            is_constant
        });
        is_constant.then(|| self.within(nodes, expression))
    }
}

/// The text of a literal, or of a sum, difference or product of literals.
fn fold<'t>(nodes: Nodes<'t>, node: Node<'t>, depth: usize) -> Option<String> {
    let part = |node| (depth < MAX_FOLD_DEPTH).then(|| fold(nodes, node, depth + 1))?;
    let node = nodes.bare(node);
    match nodes.kind(node) {
        Kind::Concatenation => children(node).into_iter().map(part).collect(),
        Kind::Binary => {
            let (left, operator, right) =
                nodes.binary(node).filter(|(_, operator, _)| listed("+ - * ^ .", operator))?;
            let (left, right) = (part(left)?, part(right)?);
            let is_text = nodes.text(node).ends_with(['"', '\'', '`']);
            let number = match (Value::of(&left).integer(), operator, Value::of(&right).integer()) {
                (_, "+" | ".", _) if is_text => return Some(left + &right),
                (Some(a), "+", Some(b)) => a.checked_add(b),
                (Some(a), "-", Some(b)) => a.checked_sub(b),
                (Some(a), "*", Some(b)) => a.checked_mul(b),
                (Some(a), "^", Some(b)) => Some(a ^ b),
                _ => None,
            };
            number.map(|number| number.to_string())
        }
        Kind::String if nodes.child(node, Kind::Interpolation).is_some() => None,
        _ => Word::literal(node, nodes.source).map(|word| word.text.into()),
    }
}
