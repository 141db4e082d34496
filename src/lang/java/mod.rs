//! Java.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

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
        rule_files!()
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
