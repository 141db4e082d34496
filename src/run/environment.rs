//! The environment of everything that runs in a worktree.

use std::path::{Path, PathBuf};

use crate::contract::keywords;
use crate::sys::Env;

keywords! {
    pub enum Side {
        /// Where the agent edits.
        Workspace = "workspace",
        /// Where Selfdex checks and commits. No agent can write there.
        Proving = "proving",
    }
}

const CACHES: [(&str, &str); 12] = [
    ("TMPDIR", "tmp"),
    ("XDG_CACHE_HOME", "xdg"),
    ("CARGO_TARGET_DIR", "cargo"),
    ("CARGO_BUILD_BUILD_DIR", "cargo"),
    ("GOCACHE", "go"),
    ("GRADLE_USER_HOME", "gradle"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("npm_config_cache", "npm"),
    // Its store is linked into `node_modules`, so a shared one would let one side edit the other.
    ("PNPM_HOME", "pnpm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
];

pub fn with_caches(env: Env, cache: &Path) -> Env {
    (CACHES.iter().fold(env, |env, (name, folder)| env.with(name, cache.join(folder))))
        .with("POETRY_VIRTUALENVS_IN_PROJECT", "true")
        // Python trusts a cached module of the same size and second, and so can miss a quick edit.
        .with("PYTHONDONTWRITEBYTECODE", "1")
}

/// Cargo and Go keep downloads in the user's own folders, and run none of a project's code to get them.
pub fn download_folders(command: &str, env: &Env) -> Vec<PathBuf> {
    let folder = |variable: &str, default: &str| {
        env.path(variable).or_else(|| Some(env.path("HOME")?.join(default)))
    };
    let words =
        shlex::split(command).filter(|_| !command.contains([';', '&', '|', '$', '`', '\n', '>']));
    let words = words.unwrap_or_default();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cargo", "fetch", ..] => Vec::from_iter(folder("CARGO_HOME", ".cargo")),
        ["go", "mod", "download", ..] => {
            Vec::from_iter(env.path("GOMODCACHE").or(folder("GOPATH", "go")))
        }
        _ => Vec::new(),
    }
}
