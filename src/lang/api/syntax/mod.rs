//! What the nodes of a syntax tree stand for.
//!
//! A language fills in a [`Table`]. Code that serves all languages reads a tree through [`Nodes`].

mod kind;
mod nodes;

pub use kind::Kind;
pub use nodes::{Conditional, Definition, Nodes};

pub trait Syntax {
    fn syntax(&self) -> &'static Table;

    /// Whether only code near a function may call it, and only by its name: no runtime or framework
    /// does. `depth` is 1 for a child of the file's root.
    fn is_private(&self, function: &Definition<'_>, depth: usize) -> bool;
}

/// Each text that lists words has spaces between them.
pub struct Table {
    /// The grammar's own names for each [`Kind`]. The names that most grammars share, which are
    /// listed in `kind.rs`, need an entry only where they mean something else.
    pub kinds: &'static [(Kind, &'static str)],
    /// What starts a comment that runs to the end of the line.
    pub comment: &'static str,
    /// A condition that never holds, but still names what the condition `{}` does.
    pub never: &'static str,
    /// A statement that crashes with the message `{}`, and leaves the code after it reachable.
    pub crash_statement: &'static str,
    /// What crashes in place of a function's body that has no braces. It is empty if all have them.
    pub crash_body: &'static str,
    /// Whether a function returns the last expression of its block.
    pub returns_last_value: bool,
    /// Whether a second function of one name silently replaces the first, and is seldom meant to.
    pub redefines_silently: bool,
    /// Parts of conditions that tell a compiler or a type checker something.
    pub type_tests: &'static [&'static str],
    /// Words in lower case that are parsed as variables, but that a constant may hold.
    pub constant_words: &'static str,
    /// How the names of the nodes that declare something end, besides those of functions.
    pub declarations: &'static str,
    /// Keywords that a declaration may add, and still be used as its signature promised.
    pub harmless_keywords: &'static str,
    /// Whether a string that stands alone as a statement is documentation.
    pub has_docstrings: bool,
}
