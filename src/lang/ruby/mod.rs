//! Ruby.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles};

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
        RuleFiles {
            lints: include_str!("rules/lints.yml"),
            outline: include_str!("rules/outline.yml"),
            faking: include_str!("rules/faking.yml"),
        }
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "Gemfile Gemfile.lock gems.{rb,locked} *.{gemspec,gemfile} .bundle/config",
            tests: ".rspec .rspec-local",
            database: "migrations/**/*.rb db/schema.rb",
        }
    }
}
