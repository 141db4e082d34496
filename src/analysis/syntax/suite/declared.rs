//! The tests that a file declares, without a look inside them. That is quick enough for a plan.

use std::ops::Range;
use std::path::Path;

use tree_sitter::Node;

use super::word::excerpt;
use crate::analysis::Model;
use crate::analysis::syntax::MAX_DEPTH;
use crate::lang::api::suite::{Item, Kind, Step};
use crate::lang::api::tree::{children, text};
use crate::lang::{Language, test_language};

pub struct DeclaredTest<'t> {
    pub item: Item<'t>,
    pub name: String,
    pub node: Node<'t>,
    pub body: Node<'t>,
    /// It is equal for tests that stand in the same module, class or block.
    pub scope: usize,
}

pub fn tests(model: &Model) -> Vec<DeclaredTest<'_>> {
    let mut tests = Vec::new();
    if test_language(Path::new(&model.path)).is_some() {
        collect(model, model.tree.root_node(), 0, 0, &mut tests);
    }
    tests
}

fn collect<'t>(
    model: &Model,
    parent: Node<'t>,
    outer_scope: usize,
    depth: usize,
    tests: &mut Vec<DeclaredTest<'t>>,
) {
    let nodes = marked_children(model.language, parent);
    // A statement or a decorated definition only wraps its one child.
    let is_wrapper =
        nodes.len() == 1 && model.language.test_conventions().step(parent) != Step::Block;
    let scope = if is_wrapper { outer_scope } else { parent.id() };
    for (marks, node) in nodes.into_iter().filter(|_| depth < MAX_DEPTH) {
        match model.language.test_item(node, &marks, &model.text) {
            Some(item @ Item { kind: Kind::Test, body: Some(body), .. }) => {
                let name = name_of(&item, &model.text);
                tests.push(DeclaredTest { item, name, node, body, scope });
            }
            // Most functions of a source file have nothing to do with tests.
            Some(item) if item.kind == Kind::Helper && model.language.has_inline_tests() => {}
            _ => collect(model, node, scope, depth + 1, tests),
        }
    }
}

/// The children of a node, each with the attributes or decorators that stand before it.
pub fn marked_children(language: Language, node: Node<'_>) -> Vec<(Vec<Node<'_>>, Node<'_>)> {
    let is_mark = |child: &Node<'_>| language.test_conventions().step(*child) == Step::Mark;
    (children(node).split_inclusive(|child| !is_mark(child)))
        .filter_map(|run| run.split_last())
        .map(|(child, marks)| (marks.to_vec(), *child))
        .collect()
}

/// The statements of a block, or the one that stands in a block's place.
pub fn statements(language: Language, block: Node<'_>) -> Vec<Node<'_>> {
    let is_block = |node: Node<'_>| language.test_conventions().step(node) == Step::Block;
    match children(block)[..] {
        _ if !is_block(block) => vec![block],
        [list] if is_block(list) => children(list),
        ref steps => steps.to_vec(),
    }
}

/// The expression that is all of a statement, or else the statement.
pub fn unwrapped(statement: Node<'_>) -> Node<'_> {
    match children(statement)[..] {
        [only] if only.start_byte() == statement.start_byte() => only,
        _ => statement,
    }
}

/// The item's name, or its title without the quotes.
pub fn name_of(item: &Item<'_>, source: &str) -> String {
    let title = text(item.name, source);
    let inside = title.get(1..title.len().saturating_sub(1));
    excerpt(inside.filter(|_| title.starts_with(['"', '\'', '`'])).unwrap_or(title))
}

/// The bytes of an item's declaration and of its marks.
pub fn span_of(item: &Item<'_>, node: Node<'_>) -> Range<usize> {
    item.marks.iter().map(Node::start_byte).fold(node.start_byte(), usize::min)..node.end_byte()
}
