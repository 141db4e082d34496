//! Kotlin.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Kotlin;

impl Support for Kotlin {}

impl Layout for Kotlin {
    fn name(&self) -> &'static str {
        "Kotlin"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["kt"], grammar: || tree_sitter_kotlin_ng::LANGUAGE.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "{build,settings}.gradle.kts",
            tests: "kotest.properties",
            database: "migrations/**/*.kt",
        }
    }
}
