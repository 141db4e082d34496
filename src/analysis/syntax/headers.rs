//! Whether a file declares what a signature promises, whatever its layout and comments.

use tree_sitter::Node;

use super::MAX_DEPTH;
use crate::analysis::Model;
use crate::lang::api::syntax::{Kind, Nodes};
use crate::lang::api::tree;
use crate::sys::pattern::pattern;
use crate::sys::words::listed;

/// Words after which a header says no more about what callers pass and get.
const CLAUSES: [&str; 7] = ["where", "throws", "extends", "implements", "=", "{", ":"];

pub struct Headers {
    /// The words of each declaration in a file, up to its body.
    headers: Vec<Vec<String>>,
    harmless_keywords: &'static str,
}

impl Headers {
    pub fn of(model: &Model) -> Self {
        let (nodes, mut headers) = (model.nodes(), Vec::new());
        tree::walk(model.tree.root_node(), |node, depth| {
            let mut endings = nodes.table.declarations.split(' ');
            let is_listed = node.is_named() && endings.any(|ending| node.kind().ends_with(ending));
            if is_listed || nodes.kind(node) == Kind::Function {
                headers.push(header(nodes, node));
            }
            depth < MAX_DEPTH
        });
        Self { headers, harmless_keywords: nodes.table.harmless_keywords }
    }

    pub fn declare(&self, signature: &str) -> bool {
        let signature = signature.replace('…', "...");
        let empty_body = pattern!(r"(?:[\s;:{]|\{\s*(?:\.\.\.)?\s*\}|\.\.\.)+\z");
        let end = empty_body.matches(&signature).next().map_or(signature.len(), |(at, _)| at);
        let promised = words([&signature[..end]]);
        !promised.is_empty()
            && self.headers.iter().any(|header| keeps(header, &promised, self.harmless_keywords))
    }
}

fn keeps(header: &[String], promised: &[String], harmless_keywords: &str) -> bool {
    let has = |word: &str| promised.iter().any(|promise| promise == word);
    let may_be_added = |at: usize| match header[at].as_str() {
        "async" if has("Promise") => true,
        // A parameter's binding may become mutable, but a reference may not.
        "mut" => {
            header.get(at + 2).is_some_and(|token| token == ":")
                || header[..at].ends_with(&["(".to_owned()])
        }
        word => listed(harmless_keywords, word),
    };
    let mut at = 0;
    for word in promised {
        while at < header.len() && header[at] != *word && may_be_added(at) {
            at += 1;
        }
        if header.get(at) != Some(word) {
            return false;
        }
        at += 1;
    }
    let is_only_a_name = promised
        .iter()
        .all(|word| word.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_'));
    let has_no_return_type = promised.ends_with(&[")".to_owned()]) && !has("->");
    is_only_a_name
        || has_no_return_type
        || header.get(at).is_none_or(|next| CLAUSES.contains(&next.as_str()))
}

fn header<'t>(nodes: Nodes<'t>, declaration: Node<'t>) -> Vec<String> {
    let (mut leaves, mut bodies) = (Vec::new(), Vec::new());
    let (mut is_record, mut at_body) = (false, false);
    tree::walk(declaration, |node, _| {
        let kind = nodes.kind(node);
        is_record |= kind == Kind::Record;
        at_body |= bodies.contains(&node);
        bodies.extend(nodes.body(node).filter(|_| !is_record));
        let is_leaf = node.child_count() == 0 || kind == Kind::String;
        let counts = !at_body && !node.is_extra() && kind != Kind::Attribute;
        if counts && is_leaf {
            leaves.push(nodes.text(node));
        }
        counts && !is_leaf
    });
    words(leaves)
}

/// The words leave out separators, which are often optional, and have one kind of quote.
fn words<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let word = pattern!(r"[\w\x80-\xff]+|->|::|[^\s,;]");
    let found = pieces.into_iter().flat_map(|piece| word.matches(piece));
    found.map(|(_, word)| word.replace('\'', "\"")).collect()
}
