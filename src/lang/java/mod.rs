//! Java.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles};

pub struct Java;

impl Support for Java {}

impl Layout for Java {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["java"], grammar: || tree_sitter_java::LANGUAGE.into() }]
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
            dependencies: "pom.xml {build,settings}.gradle gradle.lockfile libs.versions.toml \
                gradle/wrapper/** .mvn/**",
            tests: "junit-platform.properties",
            database: "migrations/**/*.java",
        }
    }
}
