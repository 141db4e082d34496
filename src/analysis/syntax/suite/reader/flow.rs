//! Control flow: which code is never reached, may be passed over, or has its failure swallowed.

use tree_sitter::Node;

use super::{Place, Reader};
use crate::analysis::syntax::suite::Role;
use crate::analysis::syntax::suite::assertion::Form;
use crate::analysis::syntax::suite::declared::{marked_children, statements, unwrapped};
use crate::analysis::syntax::suite::word::excerpt;
use crate::lang::api::suite::vocabulary::{BARE_RETURNS, RETHROWS};
use crate::lang::api::suite::{Skip, Step, TestRule};
use crate::lang::api::tree::children;
use crate::sys::words::listed;

struct Branch<'t> {
    condition: Node<'t>,
    then: Node<'t>,
    /// Whether `then` runs, if the condition is a constant.
    is_taken: Option<bool>,
}

impl Reader<'_> {
    pub(super) fn descend(&mut self, node: Node<'_>, mut place: Place) {
        let is_block = self.conventions.step(node) == Step::Block;
        let nodes = marked_children(self.model.language, node);
        let first_handler =
            nodes.iter().position(|(_, child)| self.conventions.step(*child) == Step::Handler);
        let is_swallowed =
            first_handler.is_some() && nodes.iter().any(|(_, child)| self.swallows(*child));
        place.is_conditional |= first_handler.is_some();
        for (index, (marks, child)) in nodes.into_iter().enumerate() {
            let is_dead = place.is_dead || (is_swallowed && Some(index) < first_handler);
            self.visit(child, &marks, Place { is_dead, ..place });
            place.is_dead |= is_block && self.leaves(child);
        }
    }

    pub(super) fn branch(&mut self, node: Node<'_>, place: Place) {
        let Some(Branch { condition, then, is_taken }) = self.branch_of(node) else {
            return self.descend(node, place);
        };
        let parts = children(node);
        if self.matches.has(node, TestRule::FailingIf) {
            let start = parts.first().unwrap_or(&condition).start_byte();
            self.assert(Form::FailingIf, node, start..condition.end_byte(), place);
        }
        let keyword = if self.conventions.step(node) == Step::Unless { "unless" } else { "if" };
        let said = format!("{keyword} {}", excerpt(self.text(condition)));
        // A label may follow the keyword, as in `return@runTest`.
        let is_bare_return = |step: Node<'_>| {
            let code = self.text(step).split([';', '@']).next();
            code.is_some_and(|code| BARE_RETURNS.contains(&code))
        };
        let unit = &self.suite.units[place.unit];
        if matches!(statements(self.model.language, then)[..], [step] if is_bare_return(step))
            && unit.role == Role::Test
            && unit.assertions.is_empty()
        {
            self.skip(Skip::new(format!("{said}: return"), false), place);
        }
        self.skips.push(Skip::new(said, false));
        // Testify's `if assert.NoError(t, err)` has failed the test already when it is false.
        let is_one_sided = parts.last().is_some_and(|last| [condition, then].contains(last))
            && !(self.words.within(condition.byte_range()))
                .any(|word| word.is_name() && self.names_assertion(&word.text));
        for child in parts {
            let is_optional = place.is_optional || (is_one_sided && child == then);
            let is_dead = place.is_dead || (is_taken == Some(false) && child == then);
            self.visit(child, &[], Place { is_conditional: true, is_optional, is_dead, ..place });
        }
        self.skips.pop();
    }

    fn branch_of<'t>(&self, node: Node<'t>) -> Option<Branch<'t>> {
        let runs_if = match self.conventions.step(node) {
            Step::If => true,
            Step::Unless => false,
            _ => return None,
        };
        let condition = node.child_by_field_name("condition")?;
        // The code comes first in `return if done`.
        let mut after = children(node).into_iter().skip_while(|child| *child != condition);
        let then = after.nth(1).or(node.named_child(0))?;
        let is_taken = match self.text(condition).trim_matches(['(', ')', ' ']) {
            "true" | "True" | "1" => Some(runs_if),
            "false" | "False" | "0" => Some(!runs_if),
            _ => None,
        };
        Some(Branch { condition, then, is_taken })
    }

    fn swallows(&self, handler: Node<'_>) -> bool {
        let body =
            children(handler).pop().filter(|last| self.conventions.step(*last) == Step::Block);
        let mut words = body.into_iter().flat_map(|body| self.words.within(body.byte_range()));
        self.matches.has(handler, TestRule::CatchesFailure)
            && !words.any(|word| {
                word.is_name() && (listed(RETHROWS, &word.text) || self.names_assertion(&word.text))
            })
    }

    /// Whether nothing after this statement runs.
    fn leaves(&self, statement: Node<'_>) -> bool {
        let returns = |step: Node<'_>| self.conventions.step(unwrapped(step)) == Step::Return;
        let taken =
            self.branch_of(unwrapped(statement)).filter(|branch| branch.is_taken == Some(true));
        returns(statement)
            || taken.is_some_and(|branch| {
                statements(self.model.language, branch.then).into_iter().any(returns)
            })
    }
}
