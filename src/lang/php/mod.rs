//! PHP.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Php;

impl Support for Php {}

impl Layout for Php {
    fn name(&self) -> &'static str {
        "PHP"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["php"], grammar: || tree_sitter_php::LANGUAGE_PHP.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "composer.{json,lock} symfony.lock",
            tests: "phpunit.xml phpunit.xml.dist phpunit.dist.xml",
            database: "migrations/**/*.php",
        }
    }
}
