//! A runtime dependency of a package or a crate that nothing names.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::undeclared_import::package_of;
use super::*;
use crate::analysis::app::App;
use crate::analysis::toolchain;
use crate::lang::Language;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest<T> {
    dependencies: BTreeMap<String, T>,
    workspaces: Option<IgnoredAny>,
    peer_dependencies: Option<IgnoredAny>,
}

pub struct UnusedDependency;

impl Detector for UnusedDependency {
    fn name(&self) -> &'static str {
        "unused_dependency"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let packages =
            parts.named("package.json").map(|manifest| (manifest, in_package(parts, manifest)));
        let crates =
            parts.named("Cargo.toml").map(|manifest| (manifest, in_crate(parts, manifest)));
        (packages.chain(crates))
            .filter_map(|(manifest, unused)| {
                Some((manifest.to_owned(), lead(parts, manifest, unused?)?))
            })
            .collect()
    }
}

/// With examples and nested packages, which may lean on the manifest above them.
fn below<'a>(parts: &Parts<'a>, manifest: &str) -> &'a [Parsed] {
    let (files, prefix) = (&parts.survey.content.files, path::join(path::parent(manifest), ""));
    let files = &files[files.partition_point(|file| file.path < prefix)..];
    &files[..files.partition_point(|file| file.path.starts_with(&prefix))]
}

fn in_package(parts: &Parts<'_>, manifest: &str) -> Option<Vec<String>> {
    let files = parts.survey.files;
    let text = files.text(manifest)?;
    let package: Manifest<IgnoredAny> = serde_json::from_str(&text).ok()?;
    let imports = below(parts, manifest).iter().flat_map(|file| &file.facts.app.imports);
    let imported: HashSet<&str> = imports.map(|import| package_of(&import.name)).collect();
    // Tools, peers, view engines and drivers are run or loaded by name.
    let works_unnamed = pattern!(
        r"\A@(types|emotion|testing-library|babel|angular|nestjs|prisma|popperjs|swc|tailwindcss|vercel|netlify)/|",
        r"eslint|postcss|plugin|preset|loader|polyfill|expo|react-native|-cli\z|-scripts\z|",
        r"\A(react|react-dom|react-is|next|vue|typescript|tslib|sharp|sass|less|tailwindcss|autoprefixer|encoding|",
        r"ejs|pug|jade|hbs|handlebars|nunjucks|pg|pg-hstore|mysql2?|sqlite3|better-sqlite3|mongodb|tedious|mariadb|",
        r"nodemon|prettier|prisma|core-js|regenerator-runtime|rxjs|reflect-metadata|class-\w+|pino-pretty|bufferutil|utf-8-validate|",
        r"jquery|popper\.js|graphql|web-vitals|ts-node|tsx|pm2|serve|npm|yarn|node)\z",
    );
    let mut unused: Vec<String> = (package.dependencies.into_keys())
        .filter(|name| !imported.contains(name.as_str()) && !works_unnamed.is_in(name))
        .filter(|name| text.matches(name.as_str()).count() == 1)
        .collect();
    // A workspace or a plugin may hold a package for others to load.
    let serves_others = package.workspaces.is_some() || package.peer_dependencies.is_some();
    if unused.is_empty() || serves_others || imported.is_empty() {
        return None;
    }
    // Only npm's lockfile says which packages are programs or peers.
    let lockfile = toolchain::lockfile(files, manifest)?;
    let lock = files.text(&lockfile)?;
    if let Ok(lock) = serde_json::from_str::<Lock>(&lock) {
        let peers: HashSet<&String> =
            lock.packages.values().flat_map(|package| package.peer_dependencies.keys()).collect();
        let is_library = |name| {
            lock.packages
                .get(&format!("node_modules/{name}"))
                .is_some_and(|locked: &Locked| locked.bin.is_none())
        };
        unused.retain(|name| !peers.contains(name) && is_library(name.clone()));
    } else if lockfile.ends_with("pnpm-lock.yaml") {
        // pnpm writes a package's peers after it, in brackets.
        unused.retain(|name| !lock.contains(&format!("({name}@")));
    } else {
        return None;
    }
    Some(unnamed_elsewhere(parts, manifest, unused))
}

#[derive(Deserialize)]
struct Lock {
    packages: BTreeMap<String, Locked>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Locked {
    bin: Option<IgnoredAny>,
    peer_dependencies: BTreeMap<String, IgnoredAny>,
}

fn in_crate(parts: &Parts<'_>, manifest: &str) -> Option<Vec<String>> {
    let text = parts.survey.files.text(manifest)?;
    let package: Manifest<toml::Value> = toml::from_str(&text).ok()?;
    let paths = below(parts, manifest).iter().flat_map(|file| &file.facts.app.crates);
    let used: HashSet<String> = paths.map(|name| name.replace('_', "")).collect();
    // A crate may be there for its features, for what it links, or for a macro's expansion.
    let works_unnamed = pattern!(
        r"-sys\z|-src\z|\A(serde\w*|openssl|getrandom|prost.*|tonic.*|tokio|log|tracing|thiserror|wasm-bindgen.*)\z"
    );
    let unused = (package.dependencies.into_iter())
        .filter(|(_, spec)| {
            ["features", "optional", "workspace", "path"].iter().all(|key| spec.get(key).is_none())
        })
        .map(|(name, _)| name)
        .filter(|name| !works_unnamed.is_in(name) && text.matches(name.as_str()).count() == 1)
        .filter(|name| {
            // `rust-ini` is `ini` in code, and `md-5` is `md5`.
            let bare = name.replace(['-', '_'], "");
            !used.contains(&bare)
                && !used.contains(bare.trim_start_matches("rust").trim_end_matches("rs"))
        });
    (!used.is_empty()).then(|| unnamed_elsewhere(parts, manifest, unused.collect()))
}

/// Opens the few files whose facts do not show all that they use: configs, scripts and generated code.
fn unnamed_elsewhere(parts: &Parts<'_>, manifest: &str, mut names: Vec<String>) -> Vec<String> {
    for file in parts.survey.files.under(path::parent(manifest)) {
        if names.is_empty() {
            break;
        }
        let is_known = (parts.survey.content.get(file))
            .is_some_and(|parsed| parsed.facts.app != App::default());
        let is_opened = match Class::of(Path::new(file)) {
            Class::Config | Class::Script => path::name(file) != path::name(manifest),
            Class::Vendored | Class::Fixture => false,
            // A stylesheet can also load a package by `@use`, `@plugin` or `url()`.
            _ if matches!(path::extension(file), "css" | "scss" | "sass" | "less" | "styl") => true,
            _ => {
                !is_known
                    && (Language::of(file).is_some()
                        || matches!(path::extension(file), "astro" | "ejs" | "pug"))
            }
        };
        if let Some(text) = is_opened.then(|| parts.survey.files.text(file)).flatten() {
            names.retain(|name| !text.contains(name) && !text.contains(&name.replace('-', "_")));
        }
    }
    names
}

fn lead(parts: &Parts<'_>, manifest: &str, unused: Vec<String>) -> Option<Lead> {
    unused.first()?;
    let files = parts.survey.files;
    let text = files.text(manifest)?;
    let notes = unused.iter().filter_map(|name| {
        let (line, _) = (1..).zip(text.lines()).find(|(_, line)| line.contains(name))?;
        Some((line, format!("no code, script or config names `{name}`")))
    });
    let lockfile = toolchain::lockfile(files, manifest);
    let offline = match lockfile.as_deref().map(path::name) {
        Some("Cargo.lock") => " Then run `cargo update --workspace --offline`.",
        Some("pnpm-lock.yaml") => " Use `pnpm remove --offline --lockfile-only`.",
        Some(_) => " Use `npm uninstall --offline --package-lock-only`.",
        None => "",
    };
    let names = listed(&unused);
    let proposal = Proposal {
        work_type: WorkType::Improvement,
        title: format!("Drop the unused {names} from {manifest}"),
        commit_type: "build",
        why: format!("{manifest} makes every install fetch {names}, which nothing uses."),
        instructions: format!(
            "Search for each dependency that the evidence names, and remove it from `{manifest}`.{offline} \
             Never edit a lockfile by hand. If one is loaded in a way that a search misses, stop and say how."
        ),
        evidence: parts.survey.quote(manifest, notes),
        write: boundary([manifest.to_owned()].into_iter().chain(lockfile)),
        non_goals: vec!["Upgrading or adding dependencies.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(
            2,
            "It is declared and named nowhere; nothing was built without it.",
        ),
        user_value: Rating::new(1, "Installs are slower, and audits flag code that never runs."),
        reach: Reach::Code,
        places: unused.len(),
    })
}
