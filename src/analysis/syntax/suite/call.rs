//! A call, or a chain of them, in any of the languages.

use tree_sitter::Node;

use crate::analysis::syntax::MAX_DEPTH;
use crate::lang::api::tree::text;

/// `expect(a).not.toBe(b)` has the names `expect`, `not` and `toBe`.
pub struct Call<'t, 's> {
    pub names: Vec<&'s str>,
    /// Where the last name starts.
    pub tip_start: usize,
    /// The argument lists, last first, and whatever the chain starts from if that is no name.
    pub parts: Vec<Node<'t>>,
    /// False for a chain that ends in a property, as chai's `expect(a).to.be.true` does.
    pub is_called: bool,
}

impl<'t, 's> Call<'t, 's> {
    pub fn of(node: Node<'t>, source: &'s str) -> Option<Self> {
        let is_called = match node.kind() {
            "call" | "call_expression" | "method_invocation" | "macro_invocation" => true,
            "member_expression" => false,
            _ => return None,
        };
        let (mut names, mut parts, mut next) = (Vec::new(), Vec::new(), Some(node));
        for _ in 0..MAX_DEPTH {
            let Some(link) = next else { break };
            let field = |name: &str| link.child_by_field_name(name);
            let (name, before) = match link.kind() {
                "call" | "call_expression" | "generic_function" => (None, field("function")),
                "macro_invocation" => {
                    parts.extend(link.named_children(&mut link.walk()).last());
                    (None, field("macro"))
                }
                "method_invocation" => (field("name"), field("object")),
                "member_expression" => (field("property"), field("object")),
                "attribute" => (field("attribute"), field("object")),
                "selector_expression" => (field("field"), field("operand")),
                "field_expression" => (field("field"), field("value")),
                "field_access" => (field("field"), field("object")),
                "scoped_identifier" => (field("name"), field("path")),
                "identifier" | "self" | "this" => (Some(link), None),
                _ => {
                    parts.push(link);
                    (None, None)
                }
            };
            if matches!(link.kind(), "call" | "call_expression" | "method_invocation") {
                parts.extend(field("arguments"));
            }
            names.extend(name);
            next = before;
        }
        Some(Self {
            tip_start: names.first()?.start_byte(),
            names: names.iter().rev().map(|name| text(*name, source)).collect(),
            parts,
            is_called,
        })
    }

    pub fn root(&self) -> &'s str {
        self.names.first().copied().unwrap_or_default()
    }

    pub fn tip(&self) -> &'s str {
        self.names.last().copied().unwrap_or_default()
    }

    pub fn has(&self, any_of: &[&str]) -> bool {
        self.names.iter().any(|name| any_of.contains(name))
    }
}
