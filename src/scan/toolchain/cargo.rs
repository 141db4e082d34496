//! Rust.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Folder, Toolchain};

#[derive(Deserialize)]
struct Manifest {
    workspace: Option<IgnoredAny>,
}

/// In a member's folder, cargo finds the workspace by itself and tests that member alone.
pub fn detect(folder: Folder<'_>) -> Option<Toolchain> {
    let manifest = toml::from_str::<Manifest>(&folder.text("Cargo.toml")?);
    let is_workspace = manifest.is_ok_and(|manifest| manifest.workspace.is_some());
    let is_locked = folder.has("Cargo.lock")
        || (!is_workspace && folder.and_above().any(|it| it.has("Cargo.lock")));
    let locked = if is_locked { " --locked" } else { "" };
    let members = if is_workspace { " --workspace" } else { "" };
    Some(Toolchain {
        setup: vec![folder.run(format!("cargo fetch{locked}"))],
        checks: vec![folder.run(format!("cargo test{members}{locked} --offline --no-fail-fast"))],
        source: folder.source("Cargo.toml"),
    })
}
