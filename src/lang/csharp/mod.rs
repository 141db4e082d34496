//! C#.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct CSharp;

impl Support for CSharp {}

impl Layout for CSharp {
    fn name(&self) -> &'static str {
        "C#"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["cs"], grammar: || tree_sitter_c_sharp::LANGUAGE.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "*.{csproj,sln,slnx} Directory.{Build,Packages}.{props,targets} \
                packages.{config,lock.json} nuget.config global.json dotnet-tools.json",
            tests: "*.runsettings xunit.runner.json testconfig.json",
            database: "migrations/**/*.cs",
        }
    }
}
