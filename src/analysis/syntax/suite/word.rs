//! Code as a list of words, the same however a formatter lays it out.

use std::ops::Range;

use tree_sitter::Node;

use crate::lang::api::suite::vocabulary::{self, PUNCTUATION, Vocabulary};
use crate::lang::api::tree::{text, walk};
use crate::sys::words::listed;

/// A message quotes no more of any code.
const MAX_EXCERPT_BYTES: usize = 2000;

/// A name, an operator or a literal. A string is one word, without its quotes.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word {
    pub text: Box<str>,
    pub is_literal: bool,
}

impl Word {
    /// `None` for a node that is no literal.
    pub fn literal(node: Node<'_>, source: &str) -> Option<Self> {
        vocabulary::is_literal(node).then(|| Self::value_of(node, source))
    }

    fn value_of(literal: Node<'_>, source: &str) -> Self {
        let text = text(literal, source);
        let text = if literal.kind().contains("string") { unquoted(text) } else { text };
        Self { text: text.into(), is_literal: true }
    }

    pub fn is_name(&self) -> bool {
        !self.is_literal && self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

/// The words of a file, each with the byte at which it starts.
pub struct Words(Vec<(usize, Word)>);

impl Words {
    pub fn of(root: Node<'_>, source: &str, vocabulary: &Vocabulary) -> Self {
        let mut words = Vec::new();
        walk(root, |node, _| {
            let (kind, text) = (node.kind(), text(node, source));
            if kind.contains("comment") {
                return false;
            }
            let is_token = node.child_count() == 0;
            let is_literal = vocabulary::is_literal(node)
                || node.is_named() && listed(vocabulary.literals, kind)
                || is_token && listed(vocabulary.literals, text);
            if is_literal {
                words.push((node.start_byte(), Word::value_of(node, source)));
            } else if is_token && !PUNCTUATION.contains(&text) && !listed(vocabulary.noise, text) {
                words.push((node.start_byte(), Word { text: text.into(), is_literal }));
            }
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

fn unquoted(literal: &str) -> &str {
    let quotes = ['"', '\'', '`'];
    let inner = literal.trim_start_matches(|c| !quotes.contains(&c));
    inner.trim_end_matches('#').trim_matches(quotes)
}

/// Code as a message quotes it: on one line, and of bounded length.
pub fn excerpt(code: &str) -> String {
    let start = &code[..code.floor_char_boundary(MAX_EXCERPT_BYTES)];
    Vec::from_iter(start.split_whitespace()).join(" ")
}
