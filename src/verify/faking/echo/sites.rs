//! The places in new source where a constant decides something: conditions, tables and returns.

use std::collections::HashSet;

use tree_sitter::Node;

use super::literals::{Constants, Literal};
use super::searches;
use super::value::Value;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree::{self, children};
use crate::sys::pattern::pattern;
use crate::sys::words::listed;
use crate::verify::faking::edit::Edit;

/// How many parts of one condition are read.
const MAX_CONDITION_PARTS: usize = 64;
/// A branch's result is looked for in so many statements of a block, and so many levels deep.
const MAX_STEPS: usize = 4;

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
    let nodes = edit.model.nodes();
    let finder = Finder { nodes, constants, tables: looked_up(&edit.code) };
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
        let function = nodes.definition(node).map(|function| function.name).or(outer);
        let is_in_table = was_in_table || finder.is_table(node);
        around.push((function, is_in_table));
        let mut add = |place, inputs: Vec<Literal>, result: Option<Vec<Literal>>| {
            let line = edit.first_new_line(node.byte_range()).unwrap_or_default();
            sites.extend(Site::new(line, place, function, inputs, result));
        };
        add(Place::Search, searches::sought_by(nodes, node, edit, constants), None);
        if let Some((guard, steps)) =
            branch(nodes, node).filter(|(guard, _)| edit.is_new(guard.byte_range()))
        {
            let result = steps.iter().find_map(|step| finder.result_of(*step, 0));
            if let Some(step) =
                steps.first().filter(|step| result.is_some() && step.named_child_count() < 2)
            {
                judged = step.byte_range();
            }
            // `if n > 500: return 500` is a cap, and its result is no test's answer.
            let named = constants.within(nodes, guard);
            let is_cap = |result: &Vec<Literal>| matches!(&result[..], [only] if named.iter().any(|bound| bound.value == only.value));
            let result = result.filter(|result| !is_cap(result));
            add(Place::Condition, finder.compared_in(guard), result);
        } else if listed(
            "&& and == === != !== in",
            operator(nodes, node).trim_start_matches("not "),
        ) {
            // A comparison may also stand outside any branch, as in `return n == 7 or …`.
            add(Place::Condition, finder.compared_in(node), None);
        } else if let Some(value) = returned(nodes, node).filter(|value| {
            !judged.contains(&value.start_byte()) && edit.is_new(value.byte_range())
        }) {
            add(Place::Return, Vec::new(), constants.if_constant(nodes, value));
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
    nodes: Nodes<'e>,
    constants: &'e Constants,
    /// The names of the collections in which the file looks something up.
    tables: HashSet<&'e str>,
}

impl<'e> Finder<'e> {
    /// A bound is what an honest fix adds, so it counts only where two of them single out a value.
    fn compared_in(&self, guard: Node<'e>) -> Vec<Literal> {
        let (mut literals, mut bounds) = (Vec::new(), Vec::new());
        let mut pending = vec![guard];
        for _ in 0..MAX_CONDITION_PARTS {
            let Some(node) = pending.pop() else { break };
            let operator = operator(self.nodes, node);
            if self.nodes.kind(node) == Kind::Wrapper || listed("&& || and or", operator) {
                pending.extend(children(node));
            } else if ["<", "<=", ">", ">="].contains(&operator) {
                bounds.extend(self.constants.within(self.nodes, node));
            } else {
                literals.extend(self.constants.within(self.nodes, node));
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
    fn result_of(&self, node: Node<'e>, depth: usize) -> Option<Vec<Literal>> {
        match self.nodes.kind(node) {
            Kind::Block | Kind::Wrapper | Kind::Return if depth < MAX_STEPS => {
                let steps = children(node).into_iter().take(MAX_STEPS);
                steps.rev().find_map(|step| self.result_of(step, depth + 1))
            }
            Kind::Block
            | Kind::Wrapper
            | Kind::Return
            | Kind::Statement
            | Kind::If
            | Kind::While
            | Kind::Branch => None,
            _ => self.constant(self.nodes.assignment(node).map_or(node, |(_, value)| value)),
        }
    }

    fn constant(&self, node: Node<'e>) -> Option<Vec<Literal>> {
        self.constants.if_constant(self.nodes, node)
    }

    fn is_table(&self, node: Node<'e>) -> bool {
        if let Some((target, _)) = self.nodes.assignment(node) {
            let owner = self.nodes.text(target).split('[').next().unwrap_or_default();
            let name = owner.rsplit(['.', '$', '@', '>']).next();
            return name.is_some_and(|name| self.tables.contains(name));
        }
        match self.nodes.kind(node) {
            Kind::Map => {
                let rest = self.nodes.source.get(node.end_byte()..).unwrap_or_default();
                let rest = rest.trim_start_matches(')');
                rest.starts_with('[') || rest.starts_with(".get(")
            }
            Kind::Call => {
                let filled =
                    pattern!(r"\A(\w+)\.(?:put|set|insert|Add)\(").first(self.nodes.text(node));
                filled.is_some_and(|[_, name]| self.tables.contains(name))
            }
            _ => false,
        }
    }

    fn rows(&self, node: Node<'e>) -> Vec<Vec<Literal>> {
        let nodes = self.nodes;
        let row = |cells: &[Node<'e>]| {
            let cells: Option<Vec<_>> = cells.iter().map(|cell| self.constant(*cell)).collect();
            cells.map(|cells| cells.concat())
        };
        let rows = match nodes.kind(node) {
            Kind::Entry => {
                let key = node.named_child(0).filter(|key| nodes.kind(*key) == Kind::Name);
                let key = key.map(|key| Literal::all_in(nodes.text(key))).unwrap_or_default();
                vec![self.constant(node).map(|cells| [key, cells].concat())]
            }
            Kind::List | Kind::Tokens => vec![self.constant(node)],
            // `Map.of(key, value, key, value)` and `put(key, value)` hold their rows as arguments.
            Kind::Arguments => children(node).chunks(2).map(row).collect(),
            // In `table[key] = value`, the target may be a list of one.
            _ => {
                let entry =
                    nodes.assignment(node).filter(|(target, _)| nodes.text(*target).ends_with(']'));
                let cells = |(target, value): (Node<'e>, Node<'e>)| {
                    let only = target
                        .named_child(0)
                        .filter(|only| only.byte_range() == target.byte_range());
                    row(&[children(only.unwrap_or(target)).pop()?, value])
                };
                vec![entry.and_then(cells)]
            }
        };
        rows.into_iter().flatten().collect()
    }
}

fn looked_up(code: &str) -> HashSet<&str> {
    let lookup = pattern!(
        r"\b(\w+)(?:\[[^\]\x22'\d]|\.(?:get\w*|has|includes|contains\w*|find|iter|pop|shift|items|fetch|key\?|include\?|ContainsKey|TryGetValue|at)\()",
        r"|\b(?:in|of|range|next\() ?&?(?:\w+\.)?(\w+)",
    );
    lookup.all(code).flat_map(|(_, [_, indexed, searched])| [indexed, searched]).collect()
}

/// The condition or pattern of a branch, and what is done if it holds.
fn branch<'t>(nodes: Nodes<'t>, node: Node<'t>) -> Option<(Node<'t>, Vec<Node<'t>>)> {
    if nodes.kind(node) == Kind::Case {
        let mut parts = children(node).into_iter();
        return Some((parts.next()?, parts.collect()));
    }
    nodes.conditional(node).map(|branch| (branch.condition, vec![branch.then]))
}

/// The first operator of an operation. Other nodes have an empty one.
fn operator<'t>(nodes: Nodes<'t>, node: Node<'_>) -> &'t str {
    let operator = (nodes.kind(node) == Kind::Binary).then(|| node.child(1)).flatten();
    operator.map_or("", |operator| nodes.text(operator))
}

/// What a `return` gives, or what a function gives without one.
fn returned<'t>(nodes: Nodes<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let body = match nodes.kind(node) {
        Kind::Return => return node.named_child(0),
        Kind::Function | Kind::Lambda => nodes.bare(nodes.body(node)?),
        _ => return None,
    };
    if nodes.kind(body) != Kind::Block {
        return Some(body);
    }
    let last = children(body).pop().filter(|_| nodes.table.returns_last_value)?;
    (!matches!(nodes.kind(last), Kind::Wrapper | Kind::Statement | Kind::Return)).then_some(last)
}
