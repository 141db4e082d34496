//! Pointing build tools at a cache folder that is not the user's.

use std::path::Path;

use anyhow::Result;

use crate::sys::{Env, fs, sandbox};

const CACHES: [(&str, &str); 11] = [
    ("XDG_CACHE_HOME", "home/.cache"),
    ("CARGO_TARGET_DIR", "cargo"),
    ("CARGO_BUILD_BUILD_DIR", "cargo"),
    ("GOCACHE", "go"),
    ("GRADLE_USER_HOME", "gradle"),
    ("PIP_CACHE_DIR", "pip"),
    ("UV_CACHE_DIR", "uv"),
    ("npm_config_cache", "npm"),
    // pnpm hard-links its store into `node_modules`, so a shared store would let one tree edit
    // another.
    ("PNPM_HOME", "pnpm"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
];

pub fn in_folder(env: Env, cache: &Path) -> Env {
    // Java takes its home from the system's list of users, and not from `HOME`.
    let options = env.get("MAVEN_OPTS").unwrap_or_default().to_string_lossy().into_owned();
    let home = env.path("HOME").filter(|home| home.starts_with(cache));
    let env = match home.as_deref().and_then(Path::to_str).filter(|home| !home.contains(' ')) {
        Some(home) => env.with("MAVEN_OPTS", format!("{options} -Duser.home={home}").trim_start()),
        None => env,
    };
    (CACHES.iter().fold(env, |env, (name, folder)| env.with(name, cache.join(folder))))
        .with("POETRY_VIRTUALENVS_IN_PROJECT", "true")
        // uv has to copy, since a new hard link would make a downloaded file look changed.
        .with("UV_LINK_MODE", "copy")
        // Python trusts a cached module of the same size and second, and so can miss a quick edit.
        .with("PYTHONDONTWRITEBYTECODE", "1")
}

/// Without these, package managers ask their registry about what they have already.
pub fn offline(env: Env) -> Env {
    ["CARGO_NET_OFFLINE", "UV_OFFLINE", "npm_config_offline"]
        .into_iter()
        .fold(env, |env, name| env.with(name, "true"))
}

/// Go repeats a test's last result unless it saw one of its inputs change, and it does not see what
/// a child process reads. This is the file in which `go clean -testcache` expires those results.
pub fn expire_test_results(cache: &Path) -> Result<()> {
    if fs::is_real_dir(&cache.join("go")) {
        fs::write_below(cache, "go/testexpire.txt", format!("{}\n", i64::MAX))?;
    }
    Ok(())
}

/// Whether a path in the folder of caches belongs to a tool that knows when its builds are stale.
pub fn is_build_cache(path: &Path) -> bool {
    ["cargo", "go", "gradle"].iter().any(|folder| path.starts_with(folder))
}

/// Whether a path in the cache folder is part of a downloaded dependency, which only setup can get
/// again.
pub fn is_download(path: &Path) -> bool {
    ["home/.cache/maven", "gradle/caches/modules-2/files-2.1", "uv/archive-v0"]
        .iter()
        .any(|folder| path.starts_with(folder))
        || path.strip_prefix("home").is_ok_and(sandbox::is_download)
}
