//! Ruby.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Ruby;

impl Support for Ruby {}

impl Layout for Ruby {
    fn name(&self) -> &'static str {
        "Ruby"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["rb"], grammar: || tree_sitter_ruby::LANGUAGE.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "Gemfile Gemfile.lock gems.{rb,locked} *.{gemspec,gemfile} .bundle/config",
            tests: ".rspec .rspec-local",
            database: "migrations/**/*.rb db/schema.rb",
        }
    }
}
