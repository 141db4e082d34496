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

use std::ops::{ControlFlow, Deref};
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use self::api::Support;
use self::api::layout::Dialect;
pub use self::class::{Class, is_aside, looks_generated, test_language};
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

/// The language of a file. Dialects of one language are equal.
#[derive(Debug, Clone, Copy, Eq)]
pub enum Language {
    Rust,
    Go,
    Java,
    Kotlin,
    Python,
    Ruby,
    Php,
    CSharp,
    C,
    Cpp,
    JavaScript,
    TypeScript,
    Tsx,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let extension = path::extension(path);
        Self::all().find(|language| language.dialect().extensions.contains(&extension))
    }

    /// Every dialect of every language.
    pub fn all() -> impl Iterator<Item = Self> {
        [
            Self::Rust,
            Self::Go,
            Self::Java,
            Self::Kotlin,
            Self::Python,
            Self::Ruby,
            Self::Php,
            Self::CSharp,
            Self::C,
            Self::Cpp,
            Self::JavaScript,
            Self::TypeScript,
            Self::Tsx,
        ]
        .into_iter()
    }

    pub fn is_javascript(self) -> bool {
        self == Self::JavaScript
    }

    pub fn dialect(self) -> &'static Dialect {
        let at = match self {
            Self::Cpp | Self::TypeScript => 1,
            Self::Tsx => 2,
            _ => 0,
        };
        &self.dialects()[at]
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
        match self {
            Self::Rust => &rust::Rust,
            Self::Go => &go::Go,
            Self::Java => &java::Java,
            Self::Kotlin => &kotlin::Kotlin,
            Self::Python => &python::Python,
            Self::Ruby => &ruby::Ruby,
            Self::Php => &php::Php,
            Self::CSharp => &csharp::CSharp,
            Self::C => &cpp::Cpp,
            Self::Cpp => &cpp::Cpp,
            Self::JavaScript => &javascript::JavaScript,
            Self::TypeScript => &javascript::JavaScript,
            Self::Tsx => &javascript::JavaScript,
        }
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}
