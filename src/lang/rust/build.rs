//! Cargo.

use std::collections::HashSet;

use toml::{Table, Value};

use super::Rust;
use crate::lang::api::build::*;
use crate::sys::path;
use crate::sys::pattern::pattern;

const MANIFEST: &str = "Cargo.toml";

static TOOLS: Tools = Tools {
    manifests: MANIFEST,
    other_manifests: "",
    before_path: &[r#"path *[=:] *["']"#],
    is_often_secondary: false,
    programs: Programs {
        roles: &[
            (Role::Unfit, "cargo", INSTALLING),
            (Role::Unfit, "rustup", ""),
            (Role::Lint, "cargo", "clippy check"),
            (Role::Test, "cargo", "test nextest llvm-cov tarpaulin"),
            (Role::Remote, "cargo", "audit deny outdated semver-checks"),
            (Role::OtherCheck, "cargo", "doc miri hack fuzz"),
            (Role::Build, "cargo", "build"),
        ],
        publishers: &[Publisher {
            programs: "cargo",
            operands: r"(\+\S* )?publish",
            valued: "-C -Z -p --config --color",
            dry_run: "--dry-run -n",
        }],
        variables: "RUSTFLAGS",
        widening: "--features --all-features --no-default-features --target --release --ignored",
        choosing: &["--config"],
        ..Programs::NONE
    },
    caches: Caches {
        folders: &[("CARGO_TARGET_DIR", "cargo"), ("CARGO_BUILD_BUILD_DIR", "cargo")],
        offline: &[("CARGO_NET_OFFLINE", "true")],
        builds: "cargo",
        portable: "home/.cargo/git home/.cargo/registry",
        installed: "target",
        ..Caches::NONE
    },
    planning: Planning {
        runtime: "Rust",
        inputs: "resources",
        unused,
        folder_modules: "mod lib main",
        foreign_folders: &["/.cargo/registry/", "/rustc/"],
        defining_keywords: "fn struct enum trait type",
        is_import_line: |line| line.starts_with("use "),
        provided_variables: "CARGO* RUST* TAURI_* OUT_DIR",
        settings_files: &["Rocket.toml", "rocket.toml"],
        ..Planning::NONE
    },
};

impl Build for Rust {
    fn tools(&self) -> &'static Tools {
        &TOOLS
    }

    fn manifest(&self, folder: Folder<'_>, _: &str, text: &str) -> Option<Manifest> {
        let fields: serde_json::Value = toml::from_str(text).unwrap_or_default();
        let (is_package, has_program) =
            (fields.get("package").is_some(), folder.has("src/main.rs"));
        let has = |table: &str, file: &str| {
            fields.get(table).is_some() || (is_package && folder.has(file))
        };
        Some(Manifest {
            name: text_at(&fields, "/package/name"),
            description: text_at(&fields, "/package/description /workspace/package/description"),
            audience: Audience::of(has("bin", "src/main.rs"), has("lib", "src/lib.rs")),
            is_library: folder.has("src/lib.rs") && !has_program,
            runtime: Runtime::find(pattern!(r#"^rust-version *= *"(\d+\.\d+)"#), text),
            lockfile: folder.nearest("Cargo.lock"),
            ..Manifest::default()
        })
    }

    /// In a member's folder, cargo finds the workspace by itself and tests that member alone.
    fn part<'a>(&self, folder: Folder<'a>, _: &Ci) -> Option<Part<'a>> {
        folder.text(MANIFEST)?;
        let is_workspace = workspace(folder).is_some();
        let is_locked =
            folder.has("Cargo.lock") || (!is_workspace && folder.nearest("Cargo.lock").is_some());
        let locked = if is_locked { " --locked" } else { "" };
        let members = if is_workspace { " --workspace" } else { "" };
        let tops = folder.and_above().filter(|top| is_member(*top, folder));
        Some(Part {
            setup: vec![folder.run(format!("cargo fetch{locked}"))],
            checks: vec![
                folder.run(format!("cargo test{members}{locked} --offline --no-fail-fast")),
            ],
            tested_from: tops.map(|top| top.dir).collect(),
            ..Part::new(folder, MANIFEST).linted_by(move |call, _| lint(folder, call))
        })
    }

    fn role(&self, call: &Call) -> Option<Role> {
        (call.is("cargo", "fmt") || call.is("rustfmt", ""))
            .then(|| Role::of_formatter(call.has("--check")))
    }

    fn expand(&self, _: &Call, _: &mut Expander<'_>) -> Option<Vec<Call>> {
        None
    }
}

fn workspace(folder: Folder<'_>) -> Option<Value> {
    folder.text(MANIFEST)?.parse::<Table>().ok()?.remove("workspace")
}

fn is_member(top: Folder<'_>, inner: Folder<'_>) -> bool {
    let has_inner = |entry: &str| {
        path::ancestors(inner.dir).any(|dir| path::resolve(top.dir, entry).as_deref() == Some(dir))
    };
    let excludes = |workspace: Value| {
        let entries = workspace.get("exclude").and_then(Value::as_array).into_iter().flatten();
        entries.filter_map(Value::as_str).any(has_inner)
    };
    workspace(top).is_some_and(|workspace| !excludes(workspace)) && workspace(inner).is_none()
}

/// Another toolchain or target would have to be downloaded, so such a step is left out.
fn lint(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    let top = folder.and_above().find(|up| up.dir == call.dir)?;
    let is_ours = top.dir == folder.dir || is_member(top, folder);
    let is_elsewhere = (call.values("--manifest-path").iter())
        .any(|manifest| manifest.trim_start_matches("./") != MANIFEST);
    if call.program() != "cargo" || !is_ours || is_elsewhere || call.has("--target") {
        return None;
    }
    let mut call = call.clone();
    call.words.retain(|word| word != "+stable");
    match call.args().first() {
        Some(&"fmt") => {}
        Some(&("clippy" | "check")) if call.has("--offline --frozen") => {}
        Some(&("clippy" | "check")) => call.words.insert(2, "--offline".into()),
        _ => return None,
    }
    Some(Lint::new(top.run(call.command(""))))
}

fn unused(folder: Folder<'_>, imported: &HashSet<&str>) -> Option<Unused> {
    let manifest: Table = folder.text(MANIFEST)?.parse().ok()?;
    let used: HashSet<String> = imported.iter().map(|name| name.replace('_', "")).collect();
    // A crate may be there for its features, for what it links, or for a macro's expansion.
    let works_unnamed = pattern!(
        r"-sys\z|-src\z|\A(serde\w*|openssl|getrandom|prost.*|tonic.*|tokio|log|tracing|thiserror|wasm-bindgen.*)\z"
    );
    let is_unused = |(name, spec): &(&String, &Value)| {
        // `rust-ini` is `ini` in code, and `md-5` is `md5`.
        let bare = name.replace(['-', '_'], "");
        ["features", "optional", "workspace", "path"].iter().all(|key| spec.get(key).is_none())
            && !works_unnamed.is_in(name)
            && !used.contains(&bare)
            && !used.contains(bare.trim_start_matches("rust").trim_end_matches("rs"))
    };
    let unused = manifest.get("dependencies")?.as_table()?.iter().filter(is_unused);
    Some(Unused {
        names: unused.map(|(name, _)| name.clone()).collect(),
        advice: "Then run `cargo update --workspace --offline`.",
    })
}
