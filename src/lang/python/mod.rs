//! Python.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct Python;

impl Support for Python {}

impl Layout for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[Dialect { extensions: &["py"], grammar: || tree_sitter_python::LANGUAGE.into() }]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "pyproject.toml setup.{py,cfg} requirements*.{txt,in} \
                requirements/*.{txt,in} {uv,poetry,pdm}.lock Pipfile Pipfile.lock",
            tests: "pytest.{ini,toml} .pytest.{ini,toml} {site,user}customize.py",
            database: "migrations/**/*.py alembic/versions/**",
        }
    }
}
