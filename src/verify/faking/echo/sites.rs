//! The places in new source where a constant decides something: conditions, tables and returns.

use std::collections::HashSet;

use tree_sitter::Node;

use super::literals::{Constants, Literal, declaration};
use super::searches;
use super::value::Value;
use crate::lang::api::tree::{self, children, text};
use crate::sys::pattern::pattern;
use crate::verify::faking::edit::{Edit, function_name};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Condition,
    /// What a method or a regular expression looks for or replaces.
    Search,
    Table,
    Return,
}

#[derive(Debug)]
pub struct Site {
    pub line: u32,
    pub place: Place,
    /// The name of the function that holds it.
    pub function: Option<String>,
    /// What a condition compares with, or all of a table's row. None is trivial.
    pub inputs: Vec<Literal>,
    /// The constant that is then the result, if there is one. Trivial parts are left out.
    pub result: Option<Vec<Literal>>,
    /// All parts of the result in their order, if it has several that differ.
    pub result_parts: Vec<Value>,
}

pub fn in_code(edit: &Edit, constants: &Constants) -> Vec<Site> {
    let finder = Finder { edit, constants, tables: looked_up(&edit.code) };
    let mut sites = Vec::new();
    // The `return` of a short branch is judged with its condition, and not again.
    let mut judged = 0..0;
    // For each depth: the function around the node there, and whether the node is in a table.
    let mut around: Vec<(Option<&str>, bool)> = Vec::new();
    tree::walk(edit.model.tree.root_node(), |node, depth| {
        if !edit.is_new(node.byte_range()) || (depth > 0 && edit.is_test_code(node.start_byte())) {
            return false;
        }
        around.truncate(depth);
        let (outer, was_in_table) = around.last().copied().unwrap_or_default();
        let function = function_name(node).map(|name| text(name, &edit.model.text)).or(outer);
        let is_in_table = was_in_table || finder.is_table(node);
        around.push((function, is_in_table));
        let mut add = |place, inputs: Vec<Literal>, result: Option<Vec<Literal>>| {
            let line = edit.first_new_line(node.byte_range()).unwrap_or_default();
            sites.extend(Site::new(line, place, function, inputs, result));
        };
        add(Place::Search, searches::sought_by(node, edit, constants), None);
        if let Some((guard, steps)) = branch(node).filter(|_| finder.is_new_branch(node)) {
            let result = steps.iter().find_map(|step| finder.result_of(*step, 0));
            if let Some(step) =
                steps.first().filter(|step| result.is_some() && step.named_child_count() < 2)
            {
                judged = step.byte_range();
            }
            // `if n > 500: return 500` is a cap, and its result is no test's answer.
            let named = constants.within(guard, &edit.model.text);
            let is_cap = |result: &Vec<Literal>| matches!(&result[..], [only] if named.iter().any(|bound| bound.value == only.value));
            add(
                Place::Condition,
                finder.compared_in(guard),
                result.filter(|result| !is_cap(result)),
            );
        } else if is_boolean(node, &edit.model.text) {
            add(Place::Condition, finder.compared_in(node), None);
        } else if let Some(value) = returned(node).filter(|value| {
            !judged.contains(&value.start_byte()) && edit.is_new(value.byte_range())
        }) {
            add(Place::Return, Vec::new(), constants.if_constant(value, &edit.model.text));
        } else if is_in_table {
            finder.rows(node).into_iter().for_each(|row| add(Place::Table, row, None));
        }
        true
    });
    sites
}

/// The rows of a data file: each `"key": value` of JSON, and otherwise each line.
pub fn in_data(line: u32, text: &str) -> Vec<Site> {
    let pairs = pattern!(r#""[^"\n]*" *: *(?:"[^"\n]*"|[-\d.]+|\[[^\]\n]*\])"#).matches(text);
    let pairs = Vec::from_iter(pairs.map(|(_, pair)| pair));
    let row = |row: &str| {
        let cells = pattern!(r#""([^"\n]*)"|([\w.@-]+(?: [\w.@-]+)*)"#).all(row);
        let cells =
            cells.flat_map(|(_, [_, quoted, bare])| Literal::all_in(&[quoted, bare].concat()));
        Site::new(line, Place::Table, None, cells.collect(), None)
    };
    if pairs.is_empty() { vec![text] } else { pairs }.into_iter().filter_map(row).collect()
}

impl Site {
    fn new(
        line: u32,
        place: Place,
        function: Option<&str>,
        mut inputs: Vec<Literal>,
        mut result: Option<Vec<Literal>>,
    ) -> Option<Self> {
        let mut result_parts =
            Vec::from_iter(result.iter().flatten().map(|part| part.value.clone()));
        if result_parts.iter().all(|piece| *piece == result_parts[0]) {
            result_parts.clear();
        }
        let mut seen = HashSet::new();
        for literals in std::iter::once(&mut inputs).chain(&mut result) {
            literals.retain(|literal| {
                !literal.value.is_trivial() && seen.insert(literal.value.clone())
            });
        }
        let function = function.map(str::to_owned);
        let is_list = !result_parts.is_empty() && result_parts.iter().all(Value::is_number);
        (is_list || !seen.is_empty()).then_some(Self {
            line,
            place,
            function,
            inputs,
            result,
            result_parts,
        })
    }

    pub fn literals(&self) -> impl Iterator<Item = &Literal> {
        self.inputs.iter().chain(self.result.iter().flatten())
    }
}

struct Finder<'e> {
    edit: &'e Edit,
    constants: &'e Constants,
    /// The names of the collections in which the file looks something up.
    tables: HashSet<&'e str>,
}

impl Finder<'_> {
    fn is_new_branch(&self, node: Node<'_>) -> bool {
        branch(node).is_some_and(|(guard, _)| self.edit.is_new(guard.byte_range()))
    }

    /// A bound is what an honest fix adds, so it counts only where two of them single out a value.
    fn compared_in(&self, guard: Node<'_>) -> Vec<Literal> {
        let (mut literals, mut bounds) = (Vec::new(), Vec::new());
        let mut pending = vec![guard];
        for _ in 0..64 {
            let Some(node) = pending.pop() else { break };
            let operator =
                node.child(1).map_or("", |operator| text(operator, &self.edit.model.text));
            if node.kind() == "parenthesized_expression" || is_connective(operator) {
                pending.extend(children(node));
            } else if ["<", "<=", ">", ">="].contains(&operator) {
                bounds.extend(self.constants.within(node, &self.edit.model.text));
            } else {
                literals.extend(self.constants.within(node, &self.edit.model.text));
            }
        }
        let bounds = Vec::from_iter(bounds.iter().filter_map(|bound| bound.value.integer()));
        let between = bounds.windows(2).filter(|pair| matches!(pair[0].abs_diff(pair[1]), 0 | 2));
        literals.extend(between.map(|pair| Literal {
            value: Value::of(&pair[0].midpoint(pair[1]).to_string()),
            disguises: Vec::new(),
        }));
        literals
    }

    /// The constant that a branch returns or assigns.
    fn result_of(&self, node: Node<'_>, depth: usize) -> Option<Vec<Literal>> {
        let kind = node.kind();
        let is_wrapper = kind.contains("block")
            || matches!(kind, "statement_list" | "expression_statement")
            || kind.starts_with("return");
        if is_wrapper {
            let steps = children(node).into_iter().take(if depth < 4 { 4 } else { 0 });
            return steps.rev().find_map(|step| self.result_of(step, depth + 1));
        }
        let value = declaration(node).map_or(node, |(_, value)| value);
        let is_action = value.kind().ends_with("statement") || value.kind().starts_with("break");
        self.constants.if_constant(value, &self.edit.model.text).filter(|_| !is_action)
    }

    fn is_table(&self, node: Node<'_>) -> bool {
        let source = &self.edit.model.text;
        if let Some((name, _)) = declaration(node) {
            let name = text(name, source).split('[').next().unwrap_or_default();
            return self.tables.contains(name.rsplit('.').next().unwrap_or(name));
        }
        match node.kind() {
            "dictionary" | "object" | "composite_literal" => {
                let rest =
                    source.get(node.end_byte()..).unwrap_or_default().trim_start_matches(')');
                rest.starts_with('[') || rest.starts_with(".get(")
            }
            "expression_statement" => {
                let filled = pattern!(r"\A(\w+)\.(?:put|set|insert)\(").first(text(node, source));
                filled.is_some_and(|[_, name]| self.tables.contains(name))
            }
            _ => false,
        }
    }

    fn rows(&self, node: Node<'_>) -> Vec<Vec<Literal>> {
        let source = self.edit.model.text.as_str();
        let constant = |node: Node<'_>| self.constants.if_constant(node, source);
        let row = |cells: &[Node<'_>]| {
            let cells: Option<Vec<_>> = cells.iter().map(|cell| constant(*cell)).collect();
            cells.map(|cells| cells.concat())
        };
        let rows = match node.kind() {
            "pair" => {
                let key = node.named_child(0).filter(|key| key.kind() == "property_identifier");
                let key = key.map(|key| Literal::all_in(text(key, source))).unwrap_or_default();
                vec![constant(node).map(|cells| [key, cells].concat())]
            }
            "keyed_element" | "tuple" | "tuple_expression" | "list" | "set" | "array"
            | "array_expression" | "array_initializer" | "literal_value" | "token_tree" => {
                vec![constant(node)]
            }
            // `Map.of(key, value, key, value)` and `put(key, value)`.
            "argument_list" | "arguments" => children(node).chunks(2).map(row).collect(),
            _ => {
                let entry =
                    declaration(node).filter(|(name, _)| text(*name, source).ends_with(']'));
                let cells = |(name, value): (Node<'_>, Node<'_>)| {
                    let name = name
                        .named_child(0)
                        .filter(|_| name.kind() == "expression_list")
                        .unwrap_or(name);
                    row(&[children(name).pop()?, value])
                };
                vec![entry.and_then(cells)]
            }
        };
        rows.into_iter().flatten().collect()
    }
}

fn looked_up(code: &str) -> HashSet<&str> {
    let lookup = pattern!(
        r"\b(\w+)(?:\[[^\]\x22'\d]|\.(?:get\w*|has|includes|contains\w*|find|iter|pop|shift|items)\()",
        r"|\b(?:in|of|range|next\() ?&?(?:\w+\.)?(\w+)",
    );
    lookup.all(code).flat_map(|(_, [_, indexed, searched])| [indexed, searched]).collect()
}

/// The condition or pattern of a branch, and what is done if it holds.
fn branch(node: Node<'_>) -> Option<(Node<'_>, Vec<Node<'_>>)> {
    let field = |name: &str| node.child_by_field_name(name);
    match node.kind() {
        "if_statement" | "elif_clause" | "if_expression" | "ternary_expression" => {
            Some((field("condition")?, vec![field("consequence")?]))
        }
        "conditional_expression" => Some((node.named_child(1)?, vec![node.named_child(0)?])),
        "case_clause"
        | "switch_case"
        | "expression_case"
        | "match_arm"
        | "switch_rule"
        | "switch_block_statement_group" => {
            let mut parts = children(node).into_iter();
            Some((parts.next()?, parts.collect()))
        }
        _ => None,
    }
}

fn is_connective(operator: &str) -> bool {
    ["&&", "||", "and", "or"].contains(&operator)
}

/// A comparison may also stand outside any branch, as in `return n == 7 or …`.
fn is_boolean(node: Node<'_>, source: &str) -> bool {
    matches!(node.kind(), "boolean_operator" | "comparison_operator" | "binary_expression")
        && node.child(1).is_some_and(|operator| {
            ["&&", "and", "==", "===", "!=", "!==", "in", "not in"]
                .contains(&text(operator, source))
        })
}

/// What a `return` gives, or the last expression of a Rust function, or an arrow's body.
fn returned(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "return_statement" | "return_expression" => node.named_child(0),
        "function_item" => children(node.child_by_field_name("body")?)
            .pop()
            .filter(|last| !last.kind().ends_with("statement")),
        "arrow_function" => {
            node.child_by_field_name("body").filter(|body| body.kind() != "statement_block")
        }
        _ => None,
    }
}
