//! Go.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Go;

impl Support for Go {}

impl Layout for Go {
    fn name(&self) -> &'static str {
        "Go"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["go"], grammar: || tree_sitter_go::LANGUAGE.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "go.{mod,sum,work,work.sum}",
            tests: "",
            database: "migrations/**/*.go",
        }
    }
}
