//! npm, pnpm, yarn and bun.

mod checks;
mod imports;
mod installer;
mod package;
mod scripts;

use self::installer::Installer;
use self::package::Package;
use super::JavaScript;
use crate::lang::api::build::*;
use crate::sys::path;
use crate::sys::pattern::pattern;

const MANIFEST: &str = "package.json";
const MANAGERS: &str = "npm pnpm yarn bun";

const TEST_RUNNERS: &str = "jest vitest mocha ava tap tape uvu jasmine borp _mocha qunit";
const LINTERS: &str = "eslint oxlint xo standard ts-standard semistandard stylelint tslint jshint \
    tsd tstyche vue-tsc svelte-check flow knip publint markdownlint markdownlint-cli2 cspell biome";
const BUILDERS: &str =
    "tsc tsgo tsup tsdown unbuild rollup webpack esbuild babel microbundle bunchee";

static TOOLS: Tools = Tools {
    manifests: MANIFEST,
    other_manifests: "",
    before_path: &["file:", "link:", "portal:"],
    is_often_secondary: true,
    programs: Programs {
        roles: &[
            (Role::Unfit, MANAGERS, INSTALLING),
            (Role::Unfit, "playwright cypress", "install install-deps"),
            (Role::Unfit, "vitest", "watch dev"),
            (Role::Unfit, "corepack nodemon", ""),
            (Role::Chore, "playwright", "merge-reports"),
            (Role::Chore, "rimraf", ""),
            (Role::Test, "bun deno react-scripts", "test"),
            (Role::Test, TEST_RUNNERS, ""),
            (Role::Lint, "next deno dprint astro", "lint check"),
            (Role::Lint, LINTERS, ""),
            (Role::Remote, "playwright cypress karma wdio testcafe", ""),
            (Role::OtherCheck, "size-limit attw commitlint", ""),
            (Role::Build, "next vite", "build"),
            (Role::Build, BUILDERS, ""),
        ],
        launchers: &[(MANAGERS, "exec dlx x"), ("npx pnpx bunx cross-env c8 nyc", "")],
        launcher_options: "-p -c --package --call",
        script_options: ("npx npm", "-c --call"),
        publishers: &[
            Publisher::usual("npm", "-w --workspace --prefix --registry --tag"),
            Publisher::usual("pnpm", "-C -F --dir --filter --registry"),
            Publisher {
                operands: r"(workspace \S+ )?(npm )?publish",
                ..Publisher::usual("yarn", "--cwd")
            },
            Publisher::usual("bun", "--cwd"),
        ],
        interpreters: "node tsx bun ts-node nodemon",
        variables: "NODE_ENV NODE_OPTIONS",
        widening: "--project --browser",
        choosing: &["--config -c", "--grep"],
        excluding: "--ignore",
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[
            ("npm_config_cache", "npm"),
            // pnpm hard-links its store into `node_modules`, so a shared store would let one tree
            // edit another.
            ("PNPM_HOME", "pnpm"),
            ("YARN_CACHE_FOLDER", "yarn"),
            ("BUN_INSTALL_CACHE_DIR", "bun"),
        ],
        offline: &[("npm_config_offline", "true")],
        portable: "npm pnpm/store yarn",
        installed: "node_modules",
        packages: "node_modules",
        load_paths: "NODE_PATH",
        holds_programs: |dir| dir.ends_with("node_modules/.bin"),
        ..Caches::NONE
    },
    planning: Planning {
        runtime: "Node",
        web_frameworks: "react-dom/client @nestjs/common express next/*",
        template_cases: &["should be defined", "Hello World!'"],
        welcome: Some(Welcome {
            app: "App.",
            test: "App.test.",
            text: "Learn React",
            search: "(/learn react/i)",
        }),
        is_template_readme,
        missing: imports::missing,
        undeclared: imports::undeclared,
        unused: imports::unused,
        folder_modules: "index",
        foreign_folders: &["node_modules/"],
        defining_keywords: "function class enum interface type",
        is_import_line: |line| line.starts_with("import ") || line.contains("require("),
        script_runners: scripts::RUNNERS,
        tutorial_phrases: &[
            "npm init",
            "npm create",
            "yarn create",
            "npx create-",
            "\"scripts\"",
            "your package.json",
            "your `package.json",
        ],
        may_run_tests: |workflow| pattern!(r"(?i)\b(jest|mocha)\b").is_in(workflow),
        provided_variables: "NODE_* npm_* JEST_* VITEST* SSR NEXT_RUNTIME",
        sign_in: "next-auth @clerk/ better-auth @kinde-oss/ passport jsonwebtoken jose",
        guards_api,
        ..Planning::NONE
    },
};

impl Build for JavaScript {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, _: &str, text: &str) -> Option<Manifest> {
        let Ok(mut package) = serde_json::from_str::<Package>(text) else {
            return Some(Manifest::default());
        };
        let has = |key: &str| package.others.contains_key(key);
        let is_private = package.others.get("private").is_some_and(|private| *private == true);
        // npm supplies this script for a package that has the file.
        if folder.has("server.js") {
            package.scripts.entry("start".into()).or_insert("node server.js".into());
        }
        Some(Manifest {
            description: package
                .others
                .get("description")
                .and_then(|text| Some(text.as_str()?.into())),
            audience: Audience::of(has("bin"), has("exports") || has("types")),
            is_library: !is_private && ["exports", "files", "types"].into_iter().any(has),
            runtime: Runtime::find(pattern!(r#""node": *"(?:>=|\^) *(\d+)[\d.x]*""#), text),
            lockfile: Installer::of(folder, &package).lockfile(),
            name: package.name,
            scripts: Some(package.scripts),
            ..Manifest::default()
        })
    }

    fn part<'a>(&self, folder: Folder<'a>, ci: &Ci) -> Option<Part<'a>> {
        checks::detect(folder, ci)
    }

    fn role(&self, call: &Call) -> Option<Role> {
        let only_checks = call.has("--check --list-different -c -l") && !call.has("-w");
        match call.program() {
            "yarn" if call.operands().is_empty() => Some(Role::Unfit),
            "prettier" | "oxfmt" => Some(Role::of_formatter(only_checks)),
            "deno" if call.is("deno", "fmt") => Some(Role::of_formatter(only_checks)),
            "node" | "tsx" if call.has("--test") => Some(Role::Test),
            "tsc" | "tsgo" if call.has("--noEmit --noemit") => Some(Role::Lint),
            // `tsc` builds or checks, as its settings say.
            "tsc" if Role::of_name(&call.label) == Role::Lint => Some(Role::Lint),
            _ => None,
        }
    }

    fn expand(&self, call: &Call, expander: &mut Expander<'_>) -> Option<Vec<Call>> {
        scripts::expand(expander, call)
    }
}

fn is_template_readme(text: &str) -> bool {
    let opening = pattern!(
        r"\A\s*(This is a \[Next\.js\].*bootstrapped|# Getting Started with Create React App|This project was bootstrapped with|",
        r"# React \+ (TypeScript \+ )?Vite|# Vue 3 \+ (TypeScript \+ )?Vite|# create-svelte|<p align=.center.>\s*<a href=.https?://nestjs\.com/|# Welcome to your Expo app)",
    );
    // Nest's own packages open with the same logo as its template.
    opening.is_in(text)
        && (!text.contains("nestjs.com") || text.contains("TypeScript starter repository"))
}

/// Next.js middleware runs on every route unless its matcher keeps it from `/api`.
fn guards_api(files: &dyn ProjectFiles, file: &str) -> bool {
    if !matches!(path::stem_and_extension(file).0, "middleware" | "proxy") {
        return false;
    }
    let text = files.text(file).unwrap_or_default();
    let Some((_, matcher)) = text.split_once("matcher") else {
        return true;
    };
    let is_excluded = pattern!(r"\(\?!(?:[^)]*\|)?api[|)]").is_in(matcher);
    pattern!(r#"["']/(api|\(api)"#).is_in(matcher)
        || (!is_excluded && pattern!(r#"["']/[(:]"#).is_in(matcher))
}
