//! Rust.

use serde::Deserialize;

use super::call::Call;
use super::{Folder, Kit, Lint, Part};
use crate::sys::path;

#[derive(Deserialize)]
struct Manifest {
    workspace: Option<Workspace>,
}

#[derive(Deserialize)]
struct Workspace {
    #[serde(default)]
    exclude: Vec<String>,
}

fn workspace(folder: Folder<'_>) -> Option<Workspace> {
    toml::from_str::<Manifest>(&folder.text("Cargo.toml")?).ok()?.workspace
}

/// In a member's folder, cargo finds the workspace by itself and tests that member alone.
pub fn detect(folder: Folder<'_>) -> Option<Part<'_>> {
    folder.text("Cargo.toml")?;
    let is_workspace = workspace(folder).is_some();
    let is_locked = folder.has("Cargo.lock")
        || (!is_workspace && folder.and_above().any(|up| up.has("Cargo.lock")));
    let locked = if is_locked { " --locked" } else { "" };
    let members = if is_workspace { " --workspace" } else { "" };
    Some(Part {
        setup: vec![folder.run(format!("cargo fetch{locked}"))],
        checks: vec![folder.run(format!("cargo test{members}{locked} --offline --no-fail-fast"))],
        ..Part::new(folder, "Cargo.toml", Kit::Cargo)
    })
}

pub fn is_member(top: Folder<'_>, inner: Folder<'_>) -> bool {
    let is_excluded = |entry: &String| {
        path::ancestors(inner.dir).any(|dir| path::resolve(top.dir, entry).as_deref() == Some(dir))
    };
    workspace(inner).is_none()
        && workspace(top).is_some_and(|workspace| !workspace.exclude.iter().any(is_excluded))
}

/// Another toolchain or target would have to be downloaded, so such a step is left out.
pub fn lint(folder: Folder<'_>, call: &Call) -> Option<Lint> {
    let top = folder.and_above().find(|up| up.dir == call.dir)?;
    let is_ours = top.dir == folder.dir || is_member(top, folder);
    let is_elsewhere = (call.values(&["--manifest-path"]).iter())
        .any(|manifest| manifest.trim_start_matches("./") != "Cargo.toml");
    if call.program() != "cargo" || !is_ours || is_elsewhere || call.has(&["--target"]) {
        return None;
    }
    let mut call = call.clone();
    call.words.retain(|word| word != "+stable");
    match call.args().first() {
        Some(&"fmt") => {}
        Some(&("clippy" | "check")) if call.has(&["--offline", "--frozen"]) => {}
        Some(&("clippy" | "check")) => call.words.insert(2, "--offline".into()),
        _ => return None,
    }
    Some(Lint { setup: None, check: top.run(call.command("")) })
}
