//! Conditions that name the same operand twice.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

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
    source: &'s str,
    found: Vec<RepeatedOperand>,
    /// Inner nodes of `a && b && c`, already compared as part of the whole chain.
    chained: HashSet<usize>,
    /// The end of each test, by its start.
    tests: BTreeMap<usize, usize>,
}

impl<'s> Operands<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, found: Vec::new(), chained: HashSet::new(), tests: BTreeMap::new() }
    }

    pub fn note_tests(&mut self, bodies: impl Iterator<Item = Range<usize>>) {
        self.tests.extend(bodies.map(|body| (body.start, body.end)));
    }

    pub fn visit(&mut self, node: Node<'_>, kind: &str) {
        if !is_binary(kind) || node.has_error() || self.chained.remove(&node.id()) {
            return;
        }
        match parts(node) {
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

    fn chain(&mut self, mut node: Node<'_>, operator: &str) {
        let mut operands = Vec::new();
        while let Some((left, _, right)) = parts(node).filter(|parts| parts.1 == operator) {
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
                    let may_be_value = !is_binary(operand.kind()) && previous != tokens;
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
        if left.kind() != right.kind() || left.kind() == "identifier" {
            return;
        }
        let tokens = self.tokens_if_pure(left);
        let repeats = tokens.is_some() && tokens == self.tokens_if_pure(right);
        if repeats && !self.is_in_test(left) && !self.is_about_nan(left) {
            self.report(right, operator);
        }
    }

    fn tokens_if_pure(&self, operand: Node<'_>) -> Option<Vec<tree::Token<'s>>> {
        (operand.byte_range().len() <= MAX_OPERAND_BYTES && !tree::has_effect(operand))
            .then(|| tree::tokens(operand, self.source))
    }

    /// Tests compare a value with itself to test equality.
    fn is_in_test(&self, node: Node<'_>) -> bool {
        let at = node.start_byte();
        (self.tests.range(..=at).next_back()).is_some_and(|(_, &end)| at < end)
    }

    fn is_about_nan(&self, node: Node<'_>) -> bool {
        let start =
            (self.source).floor_char_boundary(node.start_byte().saturating_sub(CONTEXT_BYTES));
        let end = (self.source).floor_char_boundary(node.end_byte() + CONTEXT_BYTES);
        let around = &self.source[start..end];
        (["NaN", "_nan", " nan", "isnan"].iter()).any(|word| around.contains(word))
    }

    fn report(&mut self, operand: Node<'_>, operator: &str) {
        // `true || true` is a switch that someone set on purpose.
        if tree::has_kind(operand, |kind| kind.ends_with("identifier")) {
            let words: Vec<&str> = tree::text(operand, self.source).split_whitespace().collect();
            self.found.push(RepeatedOperand {
                line: tree::line(operand),
                operand: words.join(" "),
                operator: operator.to_owned(),
            });
        }
    }
}

fn is_binary(kind: &str) -> bool {
    matches!(kind, "binary_expression" | "boolean_operator" | "comparison_operator")
}

/// Left operand, operator and right operand. Parentheses around an operand are dropped.
fn parts<'t>(node: Node<'t>) -> Option<(Node<'t>, &'t str, Node<'t>)> {
    if !is_binary(node.kind()) {
        return None;
    }
    let mut cursor = node.walk();
    let mut parts = node.children(&mut cursor).filter(|part| !part.is_extra());
    match (parts.next()?, parts.next()?, parts.next()?, parts.next()) {
        (left, operator, right, None) => Some((bare(left), operator.kind(), bare(right))),
        _ => None,
    }
}

fn bare(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized_expression"
        && let [inner] = tree::children(node)[..]
    {
        node = inner;
    }
    node
}

#[cfg(test)]
mod tests {
    use crate::analysis::syntax::code_of;

    fn repeated(path: &str, source: &str) -> Vec<String> {
        let code = code_of(path, source);
        let found = code.repeated_operands.into_iter();
        found.map(|found| found.operand).collect()
    }

    #[test]
    fn a_repeat_is_found_in_each_language() {
        for (path, source, operand) in [
            ("a.py", "if (a == 0  # why\n  and a==0): pass", "a==0"),
            ("a.py", "ok = 너비 > 0 or b or (너비 > 0)", "너비 > 0"),
            ("a.py", "ok = self.x == self.x", "self.x"),
            ("a.rs", "fn f() -> bool { !a.b || !a.b }", "!a.b"),
            ("a.js", "if (c && a.x === a.x) {}", "a.x"),
            ("a.ts", "const ok: boolean = b && a && a", "a"),
            ("a.tsx", "const v = <p>{a[0] || a[0]}</p>", "a[0]"),
            ("a.go", "package p\nvar ok = a != nil && a != nil", "a != nil"),
            ("A.java", "class A { boolean f() { return this.x == this.x; } }", "this.x"),
        ] {
            assert_eq!(repeated(path, source), [operand], "{source}");
        }
    }

    #[test]
    fn deliberate_repeats_are_not() {
        for (path, source) in [
            ("a.py", "ok = read() and read()"),
            ("a.py", "ok = n > 0 and refill() and n > 0"),
            ("a.py", "ok = s == 'a b' or s == 'a  b'"),
            ("a.py", "ok = a and b or a and c"),
            ("a.py", "ok = x == x or x != x"),
            ("a.py", "def is_nan(p): return not p.x == p.x"),
            ("a.py", "ok = 1 == 1"),
            ("a.js", "ok = a[i++] && a[i++]"),
            ("a.js", "node = a && a.ready && a"),
            ("a.go", "package p\nvar ok = <-c && <-c"),
            ("a.rs", "fn f() -> bool { next!() || next!() }"),
            ("a.rs", "#[test]\nfn reflexive() { let same = p.x == p.x; }"),
        ] {
            assert_eq!(repeated(path, source), [""; 0], "{source}");
        }
    }
}
