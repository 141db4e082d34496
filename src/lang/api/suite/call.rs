//! A call, or a chain of them, and what it is to a test.

use tree_sitter::Node;

use super::{Step, Suites};
use crate::lang::api::tree::text;

/// A longer chain is known by its end.
const MAX_LINKS: usize = 128;

/// One step of a chain: `before.name(arguments)`, of which any part may be missing.
pub struct Link<'t> {
    pub before: Option<Node<'t>>,
    pub name: Option<Node<'t>>,
    /// It is `None` if nothing is called. A trailing block is an argument too.
    pub arguments: Option<Vec<Node<'t>>>,
}

impl<'t> Link<'t> {
    /// Reads a node by the names of its fields. Use `""` for a part that it lacks.
    pub fn of(node: Node<'t>, before: &str, name: &str, arguments: &[&str]) -> Option<Self> {
        let field = |name: &str| node.child_by_field_name(name);
        let found = arguments.iter().filter_map(|name| field(name));
        let arguments = (!arguments.is_empty()).then(|| found.collect());
        Some(Self { before: field(before), name: field(name), arguments })
    }
}

/// `expect(a).not.toBe(b)` has the names `expect`, `not` and `toBe`.
pub struct Call<'t, 's> {
    pub names: Vec<&'s str>,
    pub code: &'s str,
    /// Where the last name starts.
    pub last_start: usize,
    /// The argument lists, last first, and whatever the chain starts from if that is no name.
    pub parts: Vec<Node<'t>>,
    /// It is false for a chain that ends in a [`Step::Property`].
    pub is_called: bool,
}

impl<'t, 's> Call<'t, 's> {
    pub fn of(language: &dyn Suites, node: Node<'t>, source: &'s str) -> Option<Self> {
        let conventions = language.test_conventions();
        let is_called = language.test_link(node)?.arguments.is_some();
        if !is_called && conventions.step(node) != Step::Property {
            return None;
        }
        let (mut names, mut parts, mut next) = (Vec::new(), Vec::new(), Some(node));
        for _ in 0..MAX_LINKS {
            let Some(node) = next.take() else { break };
            match language.test_link(node) {
                Some(link) => {
                    names.extend(link.name);
                    parts.extend(link.arguments.into_iter().flatten());
                    next = link.before;
                }
                None if conventions.step(node) == Step::Name => names.push(node),
                None => parts.push(node),
            }
        }
        let last_start = names.first()?.start_byte();
        // Type arguments are no part of a name.
        let names = names.iter().rev().filter_map(|name| text(*name, source).split('<').next());
        Some(Self {
            names: names.collect(),
            code: text(node, source),
            last_start,
            parts,
            is_called,
        })
    }

    pub fn first(&self) -> &'s str {
        self.names.first().copied().unwrap_or_default()
    }

    pub fn last(&self) -> &'s str {
        self.names.last().copied().unwrap_or_default()
    }

    pub fn has(&self, any_of: &[&str]) -> bool {
        self.names.iter().any(|name| any_of.contains(name))
    }

    pub fn is_chain(&self) -> bool {
        self.names.len() > 1
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// The whole chain is one assertion.
    Asserts,
    /// Only its last link is, as in `request(app).get("/").expect(200)`.
    LastAsserts,
    /// Reaching it is the failure, as with `fail()`.
    Fails,
    Nothing,
}
