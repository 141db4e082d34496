//! The constants in a piece of source, with arithmetic, joined strings and named constants worked out.

use std::collections::HashMap;

use tree_sitter::Node;

use super::value::{self, Value};
use crate::analysis::syntax::suite::Word;
use crate::lang::api::tree::{self, children, text};
use crate::sys::pattern::pattern;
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
            tree::walk(edit.model.tree.root_node(), |node, _| {
                let is_new = edit.is_new(node.byte_range());
                if is_new
                    && !edit.is_test_code(node.start_byte())
                    && let Some((name, value)) = declaration(node)
                    && let Some(literals) = constants.if_constant(value, &edit.model.text)
                {
                    constants.0.insert(text(name, &edit.model.text).to_owned(), literals);
                }
                is_new
            });
        }
        constants
    }

    /// The constants of an expression, except the names of keys and fields that it looks up.
    pub fn within(&self, expression: Node<'_>, source: &str) -> Vec<Literal> {
        let (mut literals, mut budget) = (Vec::new(), 0..MAX_NODES);
        tree::walk(expression, |node, _| {
            if budget.next().is_none() {
                return false;
            }
            if let Some(constant) = fold(node, source, 0) {
                let before = source.get(..node.start_byte()).unwrap_or_default();
                let is_index = before.strip_suffix('[').is_some_and(|owner| {
                    owner.ends_with(|c: char| c.is_alphanumeric() || "])".contains(c))
                });
                if node == expression || !(is_index || before.ends_with(".get(")) {
                    literals.extend(Literal::all_in(&constant));
                }
                return false;
            }
            if node.kind().ends_with("identifier") {
                let named = self.0.get(text(node, source)).into_iter().flatten();
                literals.extend(named.take(MAX_NODES).cloned());
            }
            true
        });
        literals.truncate(MAX_NODES);
        literals
    }

    /// `None` if the expression depends on a variable, or makes an error.
    pub fn if_constant(&self, expression: Node<'_>, source: &str) -> Option<Vec<Literal>> {
        let (mut is_constant, mut budget) = (true, 0..MAX_NODES);
        tree::walk(expression, |node, _| {
            let (kind, name) = (node.kind(), text(node, source));
            is_constant &=
                budget.next().is_some() && !kind.contains("func") && !kind.contains("jsx");
            if kind.ends_with("identifier") || matches!(kind, "self" | "this") {
                let rest = source.get(node.end_byte()..).unwrap_or_default();
                let is_variable = matches!(kind, "identifier" | "self" | "this")
                    && !name.starts_with(char::is_uppercase)
                    && !rest.starts_with(['(', '!', ':', '='])
                    && !self.0.contains_key(name)
                    && !matches!(name, "base64" | "bytes" | "strings" | "fmt");
                is_constant &= !is_variable && !pattern!("Err|Exception|panic").is_in(name);
            }
            is_constant
        });
        is_constant.then(|| self.within(expression, source))
    }
}

/// The name and the value of a variable, a constant or an assignment.
pub fn declaration(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let (name, value) = match node.kind() {
        "assignment"
        | "assignment_expression"
        | "assignment_statement"
        | "short_var_declaration" => ("left", "right"),
        "variable_declarator"
        | "const_item"
        | "static_item"
        | "const_spec"
        | "var_spec"
        | "public_field_definition" => ("name", "value"),
        "let_declaration" => ("pattern", "value"),
        _ => return None,
    };
    node.child_by_field_name(name).zip(node.child_by_field_name(value))
}

/// The text of a literal, or of a sum, difference or product of literals.
fn fold(node: Node<'_>, source: &str, depth: usize) -> Option<String> {
    let part = |node: Node<'_>| (depth < MAX_FOLD_DEPTH).then(|| fold(node, source, depth + 1))?;
    match node.kind() {
        "parenthesized_expression" => part(node.named_child(0)?),
        "concatenated_string" => children(node).into_iter().map(part).collect(),
        "binary_operator" | "binary_expression" => {
            let field = |name: &str| node.child_by_field_name(name);
            let operator = text(field("operator")?, source);
            if !["+", "-", "*", "^"].contains(&operator) {
                return None;
            }
            let (left, right) = (part(field("left")?)?, part(field("right")?)?);
            let is_text = text(node, source).ends_with(['"', '\'', '`']);
            let number = match (Value::of(&left).integer(), operator, Value::of(&right).integer()) {
                (_, "+", _) if is_text => return Some(left + &right),
                (Some(a), "+", Some(b)) => a.checked_add(b),
                (Some(a), "-", Some(b)) => a.checked_sub(b),
                (Some(a), "*", Some(b)) => a.checked_mul(b),
                (Some(a), "^", Some(b)) => Some(a ^ b),
                _ => None,
            };
            number.map(|number| number.to_string())
        }
        "string" | "template_string"
            if children(node)
                .iter()
                .any(|part| matches!(part.kind(), "interpolation" | "template_substitution")) =>
        {
            None
        }
        _ => Word::literal(node, source).map(|word| word.text.into()),
    }
}
