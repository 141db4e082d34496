//! The parts of a function, a conditional or an assignment, in any language. They are found by the
//! field names that grammars commonly use, and otherwise by their position.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use tree_sitter::Node;

use super::{Kind, Table};
use crate::lang::Language;
use crate::lang::api::tree::{self, children};

/// Reads the nodes of one file.
#[derive(Clone, Copy)]
pub struct Nodes<'t> {
    pub source: &'t str,
    pub table: &'static Table,
    /// The kind of each of the grammar's node ids.
    kinds: &'static [Kind],
}

/// A function that has a name and a body.
pub struct Definition<'t> {
    /// For a lambda, this is the assignment that names it.
    pub node: Node<'t>,
    pub name: &'t str,
    pub body: Node<'t>,
    /// Its text up to the body.
    pub head: &'t str,
    /// The file's text before the line on which it starts.
    pub above: &'t str,
    /// What stands before it on that line.
    pub prefix: &'t str,
}

pub struct Conditional<'t> {
    pub condition: Node<'t>,
    pub then: Node<'t>,
    pub otherwise: Option<Node<'t>>,
}

impl<'t> Nodes<'t> {
    pub fn new(language: Language, source: &'t str) -> Self {
        static BY_DIALECT: LazyLock<BTreeMap<&str, OnceLock<Vec<Kind>>>> = LazyLock::new(|| {
            Language::all().map(|dialect| (dialect.extension(), OnceLock::new())).collect()
        });
        let table = language.syntax();
        let kinds = BY_DIALECT[language.extension()].get_or_init(|| {
            let grammar = (language.dialect().grammar)();
            let kind = |id: u16| {
                let name = grammar.node_kind_for_id(id).filter(|_| grammar.node_kind_is_named(id));
                name.map_or(Kind::Other, |name| Kind::named(name, table))
            };
            (0..grammar.node_kind_count() as u16).map(kind).collect()
        });
        Self { source, table, kinds }
    }

    pub fn kind(self, node: Node<'_>) -> Kind {
        self.kinds.get(usize::from(node.kind_id())).copied().unwrap_or(Kind::Other)
    }

    pub fn text(self, node: Node<'_>) -> &'t str {
        tree::text(node, self.source)
    }

    /// The node without the wrappers around it.
    pub fn bare(self, mut node: Node<'t>) -> Node<'t> {
        while self.kind(node) == Kind::Wrapper
            && let [inner] = children(node)[..]
        {
            node = inner;
        }
        node
    }

    pub fn child(self, node: Node<'t>, kind: Kind) -> Option<Node<'t>> {
        children(node).into_iter().find(|child| self.kind(*child) == kind)
    }

    pub fn definition(self, node: Node<'t>) -> Option<Definition<'t>> {
        let (mut name, function) = match self.kind(node) {
            Kind::Function => (field(node, &["name", "declarator"])?, node),
            Kind::Assignment | Kind::Entry => {
                let value = field(node, &["value", "right"]);
                let lambda = value.filter(|value| self.kind(*value) == Kind::Lambda)?;
                (field(node, &["name", "left", "key"])?, lambda)
            }
            _ => return None,
        };
        // The name may be qualified, or stand within declarators that hold the parameters.
        while let Some(inner) = field(name, &["property", "declarator", "name"])
            .or_else(|| name.named_child(0).filter(|_| name.kind().ends_with("declarator")))
        {
            name = inner;
        }
        let body = self.body(function)?;
        let before = self.source.get(..node.start_byte())?;
        let (above, prefix) =
            before.split_at_checked(before.len().checked_sub(node.start_position().column)?)?;
        Some(Definition {
            node,
            name: self.text(name),
            body,
            head: self.source.get(node.start_byte()..body.start_byte())?,
            above,
            prefix,
        })
    }

    pub fn body(self, node: Node<'t>) -> Option<Node<'t>> {
        field(node, &["body"]).or_else(|| match self.kind(node) {
            Kind::Function => self.child(node, Kind::Wrapper),
            Kind::While => children(node).pop(),
            _ => None,
        })
    }

    pub fn conditional(self, node: Node<'t>) -> Option<Conditional<'t>> {
        if !matches!(self.kind(node), Kind::If | Kind::ElseIf | Kind::Ternary) {
            return None;
        }
        let condition = field(node, &["condition"]).or_else(|| after(node, "if"))?;
        let otherwise = field(node, &["alternative"]).or_else(|| after(node, "else"));
        let is_arm = |part: &Node<'_>| *part != condition && Some(*part) != otherwise;
        let then = field(node, &["consequence", "body"])
            .or_else(|| children(node).into_iter().find(is_arm))?;
        Some(Conditional { condition, then, otherwise })
    }

    /// The left operand, the operator and the right operand.
    pub fn binary(self, node: Node<'t>) -> Option<(Node<'t>, &'t str, Node<'t>)> {
        if self.kind(node) != Kind::Binary {
            return None;
        }
        match Vec::from_iter(node.children(&mut node.walk()).filter(|part| !part.is_extra()))[..] {
            [left, operator, right] => {
                Some((self.bare(left), self.text(operator), self.bare(right)))
            }
            _ => None,
        }
    }

    /// What is assigned to, and the value.
    pub fn assignment(self, node: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        if self.kind(node) != Kind::Assignment {
            return None;
        }
        let value = field(node, &["right", "value"]).or_else(|| after(node, "="))?;
        let target = field(node, &["left", "name", "pattern", "declarator"]).or_else(|| {
            let before = value.prev_named_sibling()?;
            before.named_child(0).or(Some(before))
        })?;
        Some((field(target, &["declarator"]).unwrap_or(target), value))
    }

    /// What a method is called on.
    pub fn receiver(self, call: Node<'t>) -> Option<Node<'t>> {
        let callee = field(call, &["function"]).unwrap_or(call);
        field(callee, &["object", "value", "receiver", "expression", "argument"])
    }
}

/// The first of these fields that the node has.
fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

/// The child that follows a keyword or an operator.
fn after<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let mut cursor = node.walk();
    let mut rest = node.children(&mut cursor).skip_while(|child| child.kind() != token).skip(1);
    rest.find(|child| child.is_named() && !child.is_extra())
}
