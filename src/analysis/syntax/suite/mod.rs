//! What a file of tests promises: its tests, what each asserts, and what keeps one from running.

mod assertion;
mod call;
mod item;
mod reader;
mod word;

use std::ops::Range;

pub use assertion::{Assertion, Strength};
pub use word::Word;

use crate::lang::Language;

#[derive(Debug, Default)]
pub struct Suite {
    pub units: Vec<Unit>,
    /// What keeps other tests from running, such as `.only`, each with its line.
    pub narrowings: Vec<(u32, &'static str)>,
    /// The parser had to guess somewhere, so a test may have been overlooked.
    pub has_errors: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Test,
    Helper,
    /// All that is in neither a test nor a helper.
    Rest,
}

#[derive(Debug, Clone)]
pub struct Unit {
    pub role: Role,
    /// The modules, classes or `describe` blocks around it.
    pub scope: String,
    pub name: String,
    pub line: u32,
    /// Where it stands in the file. This is empty for `Role::Rest`.
    pub bytes: Range<usize>,
    /// Its code, without its name.
    pub words: Vec<Word>,
    /// Only the assertions that can be reached and can fail.
    pub assertions: Vec<Assertion>,
    /// The names of all else that it calls.
    pub calls: Vec<String>,
    /// Its own skips, and those of what surrounds it.
    pub skips: Vec<Skip>,
}

/// Something that keeps a test from running, or its failure from counting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Skip {
    pub text: String,
    pub always: bool,
}

impl Suite {
    /// In a Rust file that is not `all_tests`, only `#[test]` and `#[cfg(test)]` items are read.
    /// `None` if the parser gave up.
    pub fn parse(language: Language, source: &str, all_tests: bool) -> Option<Self> {
        let tree = language.parse(source)?;
        Some(reader::read(language, source, tree.root_node(), all_tests))
    }

    pub fn tests(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| unit.role == Role::Test)
    }
}

impl Unit {
    pub fn never_runs(&self) -> bool {
        self.skips.iter().any(|skip| skip.always)
    }

    pub fn literals(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| word.is_literal)
    }
}
