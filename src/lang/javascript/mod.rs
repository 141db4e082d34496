//! JavaScript and TypeScript.

mod build;
mod runners;
mod suite;
mod syntax;

use super::api::Support;
use super::api::layout::{Dialect, Layout, RuleFiles, ZoneFiles, rule_files};

pub struct JavaScript;

impl Support for JavaScript {}

impl Layout for JavaScript {
    fn name(&self) -> &'static str {
        "JavaScript"
    }

    fn dialects(&self) -> &'static [Dialect] {
        &[
            Dialect {
                extensions: &["js", "jsx", "mjs", "cjs"],
                grammar: || tree_sitter_javascript::LANGUAGE.into(),
            },
            Dialect {
                extensions: &["ts", "mts", "cts"],
                grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            },
            Dialect {
                extensions: &["tsx"],
                grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
            },
        ]
    }

    fn rules(&self) -> RuleFiles {
        rule_files!()
    }

    fn zone_files(&self) -> ZoneFiles {
        ZoneFiles {
            dependencies: "package.json package-lock.json npm-shrinkwrap.json \
                pnpm-{lock,workspace}.yaml yarn.lock .yarnrc .yarnrc.yml .npmrc bun.{lock,lockb}",
            tests: ".mocharc.* {jest,vitest,playwright,cypress}.config.* vitest.workspace.* \
                karma.conf.* ava.config.*",
            database: "migrations/**/*.{js,ts} schema.prisma",
        }
    }
}
