//! Go.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles};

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
        RuleFiles {
            lints: include_str!("rules/lints.yml"),
            outline: include_str!("rules/outline.yml"),
            faking: include_str!("rules/faking.yml"),
        }
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "go.{mod,sum,work,work.sum}",
            tests: "",
            database: "migrations/**/*.go",
        }
    }
}
