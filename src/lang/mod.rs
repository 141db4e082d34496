//! The languages that Selfdex reads. Each is a folder that implements [`Support`], and no code
//! outside this module names one.

pub mod api;
mod class;
pub mod names;
pub mod page;

mod cpp;
mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;

use std::fmt;
use std::ops::{ControlFlow, Deref};
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use self::api::Support;
use self::api::layout::Dialect;
pub use self::class::{Class, is_aside, is_vendored, looks_generated, test_language};
use crate::sys::path;

/// Where one folder has several toolchains, their checks run in this order.
pub static LANGUAGES: &[&dyn Support] = &[
    &rust::Rust,
    &go::Go,
    &java::Java,
    &kotlin::Kotlin,
    &python::Python,
    &ruby::Ruby,
    &php::Php,
    &csharp::CSharp,
    &cpp::Cpp,
    &javascript::JavaScript,
];

/// Real files take milliseconds, but recovering from errors can take a parser far longer.
const PARSE_DEADLINE: Duration = Duration::from_secs(10);

/// The language of a file, with the dialect that reads it. Dialects of one language are equal.
#[derive(Clone, Copy)]
pub struct Language {
    support: &'static dyn Support,
    dialect: &'static Dialect,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let extension = path::extension(path);
        Self::all().find(|language| language.dialect().extensions.contains(&extension))
    }

    /// Every dialect of every language.
    pub fn all() -> impl Iterator<Item = Self> {
        LANGUAGES.iter().flat_map(|&support| {
            support.dialects().iter().map(move |dialect| Self { support, dialect })
        })
    }

    pub fn dialect(self) -> &'static Dialect {
        self.dialect
    }

    /// The usual extension of the dialect.
    pub fn extension(self) -> &'static str {
        self.dialect().extensions[0]
    }

    /// `None` if the parser gave up.
    pub fn parse(self, source: &str) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&(self.dialect().grammar)()).ok()?;
        let started = Instant::now();
        let mut in_time = |_: &ParseState| {
            if started.elapsed() < PARSE_DEADLINE {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        parser.parse_with_options(
            &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(ParseOptions::new().progress_callback(&mut in_time)),
        )
    }
}

impl Deref for Language {
    type Target = dyn Support;

    fn deref(&self) -> &Self::Target {
        self.support
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Language {}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (.{})", self.name(), self.extension())
    }
}
