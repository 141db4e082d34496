//! Branches, keys and definitions that repeat an earlier one, so that one of the two has no effect.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use crate::analysis::{Diagnostic, DiagnosticKind};
use crate::lang::Language;
use crate::lang::api::tree::{self, children, line, text};

/// Longer code is not compared, which keeps nested branches linear.
const MAX_BYTES: usize = 2_000;
/// Calls that give the same answer twice.
const STEADY: [&str; 5] = ["isinstance(", "equals", "swith(", "includes(", "contains("];
/// Equal branches under these tell a type checker or a compiler something.
const NARROWS: [&str; 5] = ["typeof", "instance", "isArray", "cfg!", "TYPE_CHECKING"];

pub(super) struct Twins<'s> {
    language: Language,
    source: &'s str,
    /// The `if` of each `else if`, already compared as part of its chain.
    chained: HashSet<usize>,
    pub found: Vec<Diagnostic>,
}

impl<'s> Twins<'s> {
    pub fn new(language: Language, source: &'s str) -> Self {
        Self { language, source, chained: HashSet::new(), found: Vec::new() }
    }

    pub fn visit(&mut self, node: Node<'_>, kind: &str) {
        match kind {
            "if_statement" | "if_expression" if !self.chained.remove(&node.id()) => {
                self.chain(node);
            }
            "ternary_expression" | "conditional_expression" => match children(node)[..] {
                [then, test, otherwise] if self.language == Language::Python => {
                    self.fork(node, test, then, otherwise)
                }
                [test, then, otherwise] => self.fork(node, test, then, otherwise),
                _ => {}
            },
            "dictionary" | "object" => {
                self.repeats(node, "pair", "key", DiagnosticKind::RepeatedKey)
            }
            "module" | "block" if self.language == Language::Python => {
                self.repeats(node, "function_definition", "name", DiagnosticKind::Redefinition);
            }
            _ => {}
        }
    }

    fn chain(&mut self, head: Node<'_>) -> Option<()> {
        let mut next = Some(head.child_by_field_name("alternative")?);
        (!head.has_error()).then_some(())?;
        let (mut arms, mut otherwise) = (vec![head], None);
        while let Some(mut node) = next.take() {
            if node.kind() == "else_clause" {
                node = *children(node).last()?;
            }
            match node.kind() {
                "elif_clause" => {
                    next = node.next_named_sibling().filter(|sibling| !sibling.is_extra())
                }
                "if_statement" | "if_expression" => {
                    self.chained.insert(node.id());
                    next = node.child_by_field_name("alternative");
                }
                _ => {
                    otherwise = Some(node);
                    break;
                }
            }
            arms.push(node);
        }
        if let ([_], Some(otherwise)) = (&arms[..], otherwise) {
            let [test, then] =
                ["condition", "consequence"].map(|field| head.child_by_field_name(field));
            self.fork(head, test?, then?, otherwise);
            return Some(());
        }
        let mut first_at = HashMap::new();
        for arm in arms {
            let test = arm.child_by_field_name("condition")?;
            // Go's `if err := f(); err != nil` tests a new value each time.
            if arm.child_by_field_name("initializer").is_some() || !self.is_steady(test) {
                first_at = HashMap::new();
            } else if let Some(first) = first_at.insert(text(test, self.source), line(test)) {
                self.report(test, DiagnosticKind::RepeatedCondition(first));
            }
        }
        Some(())
    }

    fn is_steady(&self, test: Node<'_>) -> bool {
        test.byte_range().len() <= MAX_BYTES && {
            let code = text(test, self.source).to_lowercase();
            STEADY.iter().any(|call| code.contains(call)) || !tree::has_effect(test)
        }
    }

    fn fork(&mut self, whole: Node<'_>, test: Node<'_>, then: Node<'_>, otherwise: Node<'_>) {
        let code = text(whole, self.source);
        let lines = |node| text(node, self.source).lines().map(str::trim);
        // A comment says why the two are kept apart.
        if code.len() <= MAX_BYTES
            && lines(then).eq(lines(otherwise))
            && tree::tokens(then, self.source) == tree::tokens(otherwise, self.source)
            && !whole.has_error()
            && !tree::has_kind(whole, |kind| kind.ends_with("comment"))
            && !NARROWS.iter().any(|narrow| text(test, self.source).contains(narrow))
            && test.kind() != "let_condition"
        {
            self.report(whole, DiagnosticKind::SameBranches);
        }
    }

    fn repeats(
        &mut self,
        scope: Node<'_>,
        item: &str,
        field: &str,
        diagnostic: fn(u32) -> DiagnosticKind,
    ) {
        if scope.named_child_count() < 2 || scope.has_error() {
            return;
        }
        let mut first_at = HashMap::new();
        let items = children(scope).into_iter().filter(|child| child.kind() == item);
        for name in items.filter_map(|item| item.child_by_field_name(field)) {
            let is_fixed = name.kind() == "string" || name.kind().ends_with("identifier");
            let spelled = text(name, self.source);
            // `repeated_test_name` has the tests, and `_` is written over on purpose.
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
