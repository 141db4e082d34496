//! Control flow: which code is never reached, may be passed over, or has its failure swallowed.

use tree_sitter::Node;

use super::{Place, Reader};
use crate::analysis::syntax::suite::assertion::{self, Form, Meaning};
use crate::analysis::syntax::suite::call::Call;
use crate::analysis::syntax::suite::word::excerpt;
use crate::analysis::syntax::suite::{Role, Skip};
use crate::lang::Language;
use crate::lang::api::tree::children;

impl<'s> Reader<'s> {
    pub(super) fn branch(&mut self, node: Node<'_>, place: Place) {
        let field = |name: &str| node.child_by_field_name(name);
        let (Some(condition), Some(then)) = (field("condition"), field("consequence")) else {
            return self.descend(node, place);
        };
        let complains = |statement: &Node<'_>| {
            let call = statement.named_child(0).and_then(|child| Call::of(child, self.source));
            call.is_some_and(|call| {
                matches!(assertion::meaning(self.language, &call), Meaning::Asserts(Form::Failure))
            })
        };
        let steps = statements(then);
        if self.language == Language::Go && steps.iter().any(complains) {
            let start = field("initializer").unwrap_or(condition).start_byte();
            self.assert(Form::Complaint, node, start..condition.end_byte(), place);
        }
        let said = format!("if {}", excerpt(self.text(condition)));
        let is_bare_return = |step: &Node<'_>| {
            matches!(self.text(*step).trim_end_matches(';'), "return" | "return Ok(())")
        };
        let has_asserted = !self.suite.units[place.unit].assertions.is_empty();
        if matches!(&steps[..], [step] if is_bare_return(step))
            && self.suite.units[place.unit].role == Role::Test
            && !has_asserted
        {
            let text = format!("{said}: return");
            self.skip(Some(Skip { text, always: false }), place);
        }
        self.skips.push(Skip { text: said, always: false });
        let is_false = matches!(self.constant(condition), "false" | "False" | "0");
        // Testify's `if assert.NoError(t, err)` has failed the test already when it is false.
        let is_one_sided = field("alternative").is_none()
            && !self.words.within(condition.byte_range()).any(|word| {
                word.is_name() && assertion::names_assertion(self.language, &word.text)
            });
        for child in children(node) {
            let is_dead = place.is_dead || (is_false && child == then);
            self.visit(
                child,
                &[],
                Place {
                    is_conditional: true,
                    is_optional: place.is_optional || (is_one_sided && child == then),
                    is_dead,
                    ..place
                },
            );
        }
        self.skips.pop();
    }

    pub(super) fn attempt(&mut self, node: Node<'_>, place: Place) {
        let swallows = |clause: &Node<'_>| {
            let Some(handler) = children(*clause)
                .pop()
                .filter(|_| matches!(clause.kind(), "except_clause" | "catch_clause"))
            else {
                return false;
            };
            let caught = Vec::from_iter(
                self.words
                    .within(clause.start_byte()..handler.start_byte())
                    .map(|word| &*word.text),
            );
            let catches_failure = self.language.is_javascript()
                || caught == ["except"]
                || caught.iter().any(|name| {
                    matches!(*name, "AssertionError" | "BaseException" | "Throwable" | "Error")
                })
                || (self.language == Language::Python && caught.contains(&"Exception"));
            let passes_on = |word: &str| {
                matches!(word, "raise" | "throw" | "fail" | "done" | "reject")
                    || assertion::names_assertion(self.language, word)
            };
            catches_failure
                && !(self.words.within(handler.byte_range()))
                    .any(|word| word.is_name() && passes_on(&word.text))
        };
        let parts = children(node);
        let is_swallowed = parts.iter().any(swallows);
        for (index, part) in parts.into_iter().enumerate() {
            let is_dead = place.is_dead || (is_swallowed && index == 0);
            self.visit(part, &[], Place { is_dead, is_conditional: true, ..place });
        }
    }

    /// A loop over nothing, or a statement that throws away a failure inside it.
    pub(super) fn is_futile(&self, node: Node<'_>) -> bool {
        let field = |name: &str| node.child_by_field_name(name).map(|child| self.text(child));
        match node.kind() {
            "with_statement" => {
                children(node).iter().filter(|child| child.kind() == "with_clause").any(|clause| {
                    let words = Vec::from_iter(
                        self.words.within(clause.byte_range()).map(|word| &*word.text),
                    );
                    words.contains(&"suppress")
                        && ["AssertionError", "Exception", "BaseException"]
                            .iter()
                            .any(|name| words.contains(name))
                })
            }
            "let_declaration" => {
                field("pattern") == Some("_")
                    && field("value")
                        .and_then(|value| value.split('(').next())
                        .is_some_and(|callee| callee.ends_with("catch_unwind"))
            }
            _ => matches!(field("right"), Some("[]" | "()" | "range(0)")),
        }
    }

    /// Whether nothing after this statement runs.
    pub(super) fn leaves(&self, statement: Node<'_>) -> bool {
        let is_return =
            |node: &Node<'_>| matches!(node.kind(), "return_statement" | "return_expression");
        let inner = match statement.kind() {
            "expression_statement" => statement.named_child(0).unwrap_or(statement),
            _ => statement,
        };
        let is_always =
            |condition: Node<'_>| matches!(self.constant(condition), "true" | "True" | "1");
        let taken = (inner.child_by_field_name("condition"))
            .filter(|condition| is_always(*condition))
            .and_then(|_| inner.child_by_field_name("consequence"));
        let returns = |step: &Node<'_>| {
            is_return(step) || step.named_child(0).is_some_and(|child| is_return(&child))
        };
        is_return(&inner) || taken.is_some_and(|then| statements(then).iter().any(returns))
    }

    fn constant(&self, condition: Node<'_>) -> &'s str {
        self.text(condition).trim_matches(['(', ')', ' '])
    }
}

/// The statements of a block, or the one statement that stands in a block's place.
fn statements(block: Node<'_>) -> Vec<Node<'_>> {
    match children(block)[..] {
        _ if !block.kind().contains("block") => vec![block],
        [list] if list.kind() == "statement_list" => children(list),
        ref steps => steps.to_vec(),
    }
}
