//! Branches, keys and definitions that repeat an earlier one, so that one of the two has no effect.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::analysis::{Diagnostic, DiagnosticKind};
use crate::lang::api::syntax::{Conditional, Kind, Nodes};
use crate::lang::api::tree::{self, children, line};

/// Longer code is not compared, which keeps nested branches linear.
const MAX_BYTES: usize = 2_000;
/// Calls that give the same answer twice.
const STEADY: [&str; 5] = ["isinstance(", "equals", "swith(", "includes(", "contains("];

pub(super) struct Twins<'s> {
    nodes: Nodes<'s>,
    /// The `if` of each `else if`, already compared as part of its chain.
    chained: HashSet<usize>,
    pub found: Vec<Diagnostic>,
}

impl<'s> Twins<'s> {
    pub fn new(nodes: Nodes<'s>) -> Self {
        Self { nodes, chained: HashSet::new(), found: Vec::new() }
    }

    pub fn visit(&mut self, node: Node<'s>) {
        match self.nodes.kind(node) {
            _ if node.has_error() => {}
            Kind::If | Kind::Ternary if !self.chained.remove(&node.id()) => {
                match self.arms(node)[..] {
                    [_] => self.fork(node),
                    ref arms => self.conditions(arms),
                }
            }
            Kind::Map => self.repeats(node, Kind::Entry, DiagnosticKind::RepeatedKey),
            Kind::Block if self.nodes.table.redefines_silently => {
                self.repeats(node, Kind::Function, DiagnosticKind::Redefinition);
            }
            _ => {}
        }
    }

    /// A conditional, and each `else if` that follows it.
    fn arms(&mut self, head: Node<'s>) -> Vec<Node<'s>> {
        let nodes = self.nodes;
        let next = |arm: &Node<'s>| {
            let next = match nodes.kind(*arm) {
                Kind::If => nodes.conditional(*arm)?.otherwise?,
                Kind::ElseIf => arm.next_named_sibling()?,
                _ => return None,
            };
            let next = match children(next)[..] {
                [only] if nodes.kind(next) == Kind::Else => only,
                _ => next,
            };
            matches!(nodes.kind(next), Kind::If | Kind::ElseIf).then_some(next)
        };
        let arms = Vec::from_iter(std::iter::successors(Some(head), next));
        self.chained.extend(arms[1..].iter().map(Node::id));
        arms
    }

    fn conditions(&mut self, arms: &[Node<'s>]) {
        let mut first_at = HashMap::new();
        for &arm in arms {
            let Some(Conditional { condition, .. }) = self.nodes.conditional(arm) else { return };
            // `if err := f(); err != nil` tests a new value each time.
            if arm.named_child(0) != Some(condition) || !self.is_steady(condition) {
                first_at = HashMap::new();
            } else if let Some(first) = first_at.insert(self.nodes.text(condition), line(condition))
            {
                self.report(condition, DiagnosticKind::RepeatedCondition(first));
            }
        }
    }

    fn is_steady(&self, test: Node<'_>) -> bool {
        test.byte_range().len() <= MAX_BYTES && {
            let code = self.nodes.text(test).to_lowercase();
            STEADY.iter().any(|call| code.contains(call)) || !tree::has_effect(test)
        }
    }

    fn fork(&mut self, whole: Node<'s>) {
        let nodes = self.nodes;
        let Some(Conditional { condition, then, otherwise: Some(otherwise) }) =
            nodes.conditional(whole)
        else {
            return;
        };
        let (then, otherwise) = (self.steps(then), self.steps(otherwise));
        let lines = |step| nodes.text(step).lines().map(str::trim);
        let are_equal = |(&a, &b): (&Node<'s>, &Node<'s>)| {
            lines(a).eq(lines(b)) && tree::tokens(a, nodes.source) == tree::tokens(b, nodes.source)
        };
        // A comment says why the two are kept apart.
        if whole.byte_range().len() <= MAX_BYTES
            && then.len() == otherwise.len()
            && then.iter().zip(&otherwise).all(are_equal)
            && !tree::has(whole, |part| part.is_extra())
            && !nodes.table.type_tests.iter().any(|test| nodes.text(condition).contains(test))
            && nodes.kind(condition) != Kind::Binding
        {
            self.report(whole, DiagnosticKind::SameBranches);
        }
    }

    /// The statements of an arm.
    fn steps(&self, arm: Node<'s>) -> Vec<Node<'s>> {
        let mut steps = vec![arm];
        while let [only] = steps[..]
            && matches!(self.nodes.kind(only), Kind::Else | Kind::Block)
        {
            steps = children(only);
        }
        steps
    }

    fn repeats(&mut self, scope: Node<'s>, item: Kind, diagnostic: fn(u32) -> DiagnosticKind) {
        let (nodes, mut first_at) = (self.nodes, HashMap::new());
        let items = children(scope)
            .into_iter()
            .filter(|child| nodes.kind(*child) == item && child.named_child_count() > 1);
        for name in items.filter_map(|item| item.named_child(0)) {
            let is_fixed = nodes.kind(name) == Kind::String || nodes.kind(name).is_name();
            let spelled = nodes.text(name);
            // Tests that share a name have their own detector, and `_` is written over on purpose.
            let is_own = spelled != "_" && !spelled.starts_with("test");
            if is_fixed
                && is_own
                && let Some(first) = first_at.insert(spelled, line(name))
            {
                self.report(name, diagnostic(first));
            }
        }
    }

    fn report(&mut self, node: Node<'_>, kind: DiagnosticKind) {
        self.found.push(Diagnostic { line: line(node), kind });
    }
}
