//! Walking a syntax tree without recursion, and comparing code by its tokens.

use tree_sitter::Node;

/// Visits each node, with its depth, before its children. `visit` says whether to enter it.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>, usize) -> bool) {
    let mut cursor = root.walk();
    let mut depth = 0;
    loop {
        if visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

pub fn text<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The node's first line, counted from 1.
pub fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

/// The named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    (node.named_children(&mut node.walk())).filter(|child| !child.is_extra()).collect()
}

/// Whether the node, or any below it, is of a kind that `wanted` accepts.
pub fn has_kind(root: Node<'_>, wanted: impl Fn(&str) -> bool) -> bool {
    has(root, |node| wanted(node.kind()))
}

/// Whether `wanted` accepts the node, or any below it.
pub fn has(root: Node<'_>, wanted: impl Fn(Node<'_>) -> bool) -> bool {
    let mut found = false;
    walk(root, |node, _| {
        found = found || wanted(node);
        !found
    });
    found
}

/// Whether evaluating it may change something, or give another value the second time.
pub fn has_effect(root: Node<'_>) -> bool {
    let words = ["call", "invocation", "await", "yield", "assignment", "update", "creation"];
    has_kind(root, |kind| {
        words.iter().any(|word| kind.contains(word))
            || matches!(kind, "new_expression" | "named_expression" | "<-" | "delete" | "++" | "--")
    })
}

/// A token with its depth, which stands in for Python's indentation.
pub type Token<'s> = (usize, &'s str);

/// Equal for code that differs only in comments and layout. Literals are kept byte for byte.
pub fn tokens<'s>(root: Node<'_>, source: &'s str) -> Vec<Token<'s>> {
    let mut tokens = Vec::new();
    walk(root, |node, depth| {
        if node.is_extra() {
            return false;
        }
        // What stands between the quotes of a literal may have no node of its own.
        let is_quoted = node.kind().contains("string") || node.kind().starts_with("char");
        let is_token = node.child_count() == 0 || is_quoted;
        if is_token {
            tokens.push((depth, text(node, source)));
        }
        !is_token
    });
    tokens
}
