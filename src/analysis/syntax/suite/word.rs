//! Code as a list of words, the same however a formatter lays it out.

use std::ops::Range;

use tree_sitter::Node;

use crate::lang::api::tree::{text, walk};

const PUNCTUATION: [&str; 12] = [",", ";", ":", "::", ".", "(", ")", "[", "]", "{", "}", ""];
const LITERALS: [&str; 8] =
    ["integer", "float", "number", "regex", "true", "false", "none", "null"];

/// A name, an operator or a literal. A string is one word, without its quotes.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word {
    pub text: Box<str>,
    pub is_literal: bool,
}

impl Word {
    /// `None` for a node that is no literal.
    pub fn literal(node: Node<'_>, source: &str) -> Option<Self> {
        let (kind, text) = (node.kind(), text(node, source));
        let is_string = node.is_named()
            && (matches!(kind, "string" | "template_string") || kind.ends_with("string_literal"));
        let is_literal = is_string
            || (node.is_named() && LITERALS.contains(&kind))
            || kind == "nil"
            || (kind.ends_with("_literal")
                && (node.child_count() == 0 || kind == "boolean_literal"));
        let text = || if is_string { unquoted(text) } else { text.into() };
        is_literal.then(|| Self { text: text(), is_literal })
    }

    pub fn is_name(&self) -> bool {
        !self.is_literal && self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

/// The words of a file, each with the byte at which it starts.
pub struct Words(Vec<(usize, Word)>);

impl Words {
    pub fn of(root: Node<'_>, source: &str) -> Self {
        let mut words = Vec::new();
        walk(root, |node, _| {
            let (kind, text) = (node.kind(), text(node, source));
            if kind.contains("comment") {
                return false;
            }
            let literal = Word::literal(node, source);
            let is_literal = literal.is_some();
            let is_token = node.child_count() == 0 && !PUNCTUATION.contains(&text);
            let word = literal.or_else(|| is_token.then(|| Word { text: text.into(), is_literal }));
            words.extend(word.map(|word| (node.start_byte(), word)));
            !is_literal
        });
        Self(words)
    }

    pub fn within(&self, bytes: Range<usize>) -> impl Iterator<Item = &Word> {
        let first = self.0.partition_point(|(start, _)| *start < bytes.start);
        let inside = self.0[first..].iter();
        (inside.take_while(move |(start, _)| *start < bytes.end)).map(|(_, word)| word)
    }
}

fn unquoted(literal: &str) -> Box<str> {
    let quotes = ['"', '\'', '`'];
    let inner = literal.trim_start_matches(|c| !quotes.contains(&c));
    let inner = inner.trim_end_matches('#').trim_matches(quotes);
    inner.replace("\r\n", "\n").into()
}

/// Code as a message quotes it: on one line, and of bounded length.
pub fn excerpt(code: &str) -> String {
    let start = &code[..code.floor_char_boundary(2000)];
    Vec::from_iter(start.split_whitespace()).join(" ")
}
