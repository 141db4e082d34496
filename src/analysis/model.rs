//! One file of code, parsed once. Everything that reads syntax starts from its [`Model`].

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::lang::Language;

/// Planning may pass over a file that was skipped. Verification and review must say so.
pub enum Analysis {
    Analyzed(Model),
    Skipped(SkipReason),
}

/// Worded to follow "it is".
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum SkipReason {
    #[error("in a language that Selfdex does not read")]
    UnknownLanguage,
    #[error("too slow to parse")]
    TooSlow,
}

pub struct Model {
    pub path: String,
    pub language: Language,
    /// Its lines end in `\n` alone.
    pub text: String,
    pub tree: Tree,
    inline_tests: Vec<Range<usize>>,
}

impl Model {
    /// Whether the offset is in test code that stands beside the code that it tests.
    pub fn is_inline_test(&self, offset: usize) -> bool {
        let next = self.inline_tests.partition_point(|test| test.end <= offset);
        self.inline_tests.get(next).is_some_and(|test| test.contains(&offset))
    }

    /// The smallest named node that spans these bytes.
    pub fn node_at(&self, bytes: &Range<usize>) -> Option<Node<'_>> {
        self.tree.root_node().named_descendant_for_byte_range(bytes.start, bytes.end)
    }
}

impl Analysis {
    pub fn of(path: &str, text: &str) -> Self {
        let Some(language) = Language::of(path) else {
            return Self::Skipped(SkipReason::UnknownLanguage);
        };
        let text = text.replace("\r\n", "\n");
        let Some(tree) = language.parse(&text) else {
            return Self::Skipped(SkipReason::TooSlow);
        };
        let inline_tests = language.inline_tests(tree.root_node(), &text);
        Self::Analyzed(Model { path: path.to_owned(), language, text, tree, inline_tests })
    }

    pub fn analyzed(&self) -> Result<&Model, SkipReason> {
        match self {
            Self::Analyzed(model) => Ok(model),
            Self::Skipped(why) => Err(*why),
        }
    }

    pub fn model(self) -> Option<Model> {
        match self {
            Self::Analyzed(model) => Some(model),
            Self::Skipped(_) => None,
        }
    }
}
