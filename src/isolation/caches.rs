//! Pointing build tools at a cache folder that is not the user's.

use std::path::Path;

use anyhow::Result;

use crate::lang::api::build::{Caches, all_tools};
use crate::sys::{Env, fs, sandbox};

fn all() -> impl Iterator<Item = &'static Caches> {
    all_tools().map(|tools| &tools.caches)
}

pub fn in_folder(env: Env, cache: &Path) -> Env {
    let env = all().fold(env, |env, caches| (caches.environment)(env, cache));
    let folders =
        all().flat_map(|caches| caches.folders).chain(&[("XDG_CACHE_HOME", "home/.cache")]);
    folders.fold(env, |env, (name, folder)| env.with(name, cache.join(folder)))
}

pub fn offline(env: Env) -> Env {
    all().flat_map(|caches| caches.offline).fold(env, |env, (name, value)| env.with(name, value))
}

/// Keeps the tools that have a cache here from repeating an earlier result of a test.
pub fn expire_test_results(cache: &Path) -> Result<()> {
    for (file, text) in all().filter_map(|caches| caches.expiry) {
        if cache.join(file).parent().is_some_and(fs::is_real_dir) {
            fs::write_below(cache, file, text)?;
        }
    }
    Ok(())
}

/// Whether a path in the folder of caches belongs to a tool that knows when its builds are stale.
pub fn is_build_cache(path: &Path) -> bool {
    all().flat_map(|caches| caches.builds.split_whitespace()).any(|folder| path.starts_with(folder))
}

/// Whether a path in the cache folder is part of a downloaded dependency, which only setup can get
/// again.
pub fn is_download(path: &Path) -> bool {
    all().flat_map(|caches| caches.downloads.split_whitespace()).any(|dir| path.starts_with(dir))
        || path.strip_prefix("home").is_ok_and(sandbox::is_download)
}

/// Whether a path in the cache folder is among downloads that another tree can have a copy of.
pub fn is_portable(path: &Path) -> bool {
    all().flat_map(|caches| caches.portable.split_whitespace()).any(|dir| path.starts_with(dir))
}
