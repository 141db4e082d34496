//! What the nodes of a syntax tree stand for.
//!
//! A language fills in a [`Table`]. Code that serves all languages reads a tree through [`Nodes`].

mod kind;
mod nodes;

pub use kind::Kind;
pub use nodes::{Conditional, Definition, Nodes};

pub trait Syntax {
    fn syntax(&self) -> &'static Table;

    /// Who may call a function. `depth` is 1 for a child of the file's root.
    fn access(&self, function: &Definition<'_>, depth: usize) -> Access;

    /// Whether a private function of this file is dead if none of its [`Callers`] names it.
    /// Reflection is a reason to say no, and so is a compiler that reports dead code itself.
    fn may_report_unused(&self, source: &str) -> bool;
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
    pub docs: Docs,
    pub callers: Callers,
    pub sharing: Sharing,
}

pub struct Access {
    /// It belongs to no object.
    pub is_free: bool,
    /// Code outside its module may call it by name.
    pub is_public: bool,
    /// Only its [`Callers`] call it, and neither the runtime nor a framework does.
    pub is_private: bool,
}

/// Where a function's parameters are described.
#[derive(PartialEq)]
pub enum Docs {
    Unread,
    /// A string at the start of the body has `:param name:` or an `Args:` section.
    Docstring,
    /// A `/** */` comment has `@param name`, or `@param type $name` where names have a `sigil`.
    /// A function that uses one of `all_arguments` may take more than it declares.
    Tags {
        sigil: Option<char>,
        all_arguments: &'static [&'static str],
    },
}

/// The files that could name a private function. The texts list their extensions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Callers {
    File,
    Folder(&'static str),
    Project(&'static str),
}

/// Where a function that several files have copied can be kept once.
#[derive(PartialEq)]
pub enum Sharing {
    /// Such copies are mostly variants for different platforms.
    Nowhere,
    /// A new file takes more than an import, so one of the copies stays.
    InPlace,
    NewFile,
}
