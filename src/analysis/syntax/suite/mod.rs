//! What a file of tests promises: its tests, what each asserts, and what keeps one from running.

mod assertion;
pub(super) mod declared;
pub(super) mod matches;
mod reader;
pub(super) mod splice;
mod word;

use std::ops::Range;

pub use assertion::{Assertion, Strength};
pub use word::Word;

use crate::analysis::Model;
use crate::lang::api::suite::{Naming, Skip};

#[derive(Debug, Default)]
pub struct Suite {
    pub units: Vec<Unit>,
    /// What keeps other tests from running, such as `.only`, each with its line.
    pub narrowings: Vec<(u32, String)>,
    /// How much the parser could not read. A test may have been overlooked there.
    pub unparsed_bytes: usize,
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
    pub naming: Naming,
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

impl Suite {
    /// Unless the file is `all_tests`, only the tests that stand beside its code are read.
    pub fn of(model: &Model, all_tests: bool) -> Self {
        reader::read(model, all_tests)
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
