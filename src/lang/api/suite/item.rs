//! A test, a group of tests or a helper, as its declaration shows it.

use tree_sitter::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Test,
    /// A module, a class or a `describe` block.
    Group,
    /// A class whose tests no runner collects.
    PlainClass,
    Helper,
}

/// What a second item of the same name does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Naming {
    /// The compiler refuses it, or it is meant to share the name.
    Harmless,
    /// It replaces the first.
    Replaces,
    /// Both run, since the name is a title that is passed to a call.
    Title,
}

pub struct Item<'t> {
    pub kind: Kind,
    /// An identifier, or a title in quotes.
    pub name: Node<'t>,
    pub naming: Naming,
    /// Its attributes, decorators, annotations and options, for the rules to match. A test that has
    /// any may share its title with another.
    pub marks: Vec<Node<'t>>,
    /// All that is read for assertions and for more items.
    pub parts: Vec<Node<'t>>,
    /// Its own statements. A plan judges only the tests that have them.
    pub body: Option<Node<'t>>,
    /// Why it never runs, if no rule can say so. It is worded to follow "skipped by".
    pub skipped_by: Option<&'static str>,
}

impl<'t> Item<'t> {
    pub fn new(kind: Kind, name: Node<'t>, body: Option<Node<'t>>, marks: &[Node<'t>]) -> Self {
        let (marks, parts) = (marks.to_vec(), Vec::from_iter(body));
        Self { kind, name, naming: Naming::Harmless, marks, parts, body, skipped_by: None }
    }

    /// Reads a declaration that has the fields `name` and `body`.
    pub fn declared(kind: Kind, node: Node<'t>, marks: &[Node<'t>]) -> Option<Self> {
        let (name, body) = (node.child_by_field_name("name")?, node.child_by_field_name("body")?);
        Some(Self::new(kind, name, Some(body), marks))
    }

    /// Makes a test of a helper if `is_test` holds.
    pub fn test_if(self, is_test: bool) -> Self {
        Self { kind: if is_test { Kind::Test } else { self.kind }, ..self }
    }
}

/// `skipif` for `@pytest.mark.skipif(…)`, `test` for `#[tokio::test]`.
pub fn mark_name(mark: &str) -> &str {
    let path = mark.split(['(', '=', ']']).next().unwrap_or_default();
    path.rsplit(['.', ':', '@', '[', '\\']).next().unwrap_or_default().trim()
}
