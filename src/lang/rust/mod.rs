//! Rust.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Rust;

impl Support for Rust {}

impl Layout for Rust {
    fn name(&self) -> &'static str {
        "Rust"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["rs"], grammar: || tree_sitter_rust::LANGUAGE.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "Cargo.{toml,lock} .cargo/config{,.toml}",
            tests: ".config/nextest.toml",
            database: "migrations/**/*.rs",
        }
    }
}
