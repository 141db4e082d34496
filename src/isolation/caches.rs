//! Pointing build tools at a cache folder that is not the user's.

use std::path::Path;
use std::sync::LazyLock;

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
    let env = folders.fold(env, |env, (name, folder)| env.with(name, cache.join(folder)));
    bytecode_switches().fold(env, |env, name| env.with(name, "1"))
}

pub fn writing_bytecode(env: Env) -> Env {
    env.without(|name, _| bytecode_switches().any(|switch| switch == name))
}

fn bytecode_switches() -> impl Iterator<Item = &'static str> {
    all().filter_map(|caches| Some(caches.bytecode?.off_switch))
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
    static BUILDS: LazyLock<Folders> = LazyLock::new(|| Folders::of(|caches| caches.builds));
    BUILDS.hold(path)
}

/// Whether a path in the cache folder is part of a downloaded dependency, which only setup can get
/// again.
pub fn is_download(path: &Path) -> bool {
    static DOWNLOADS: LazyLock<Folders> = LazyLock::new(|| Folders::of(|caches| caches.downloads));
    DOWNLOADS.hold(path) || path.strip_prefix("home").is_ok_and(sandbox::is_download)
}

/// Whether a path in the cache folder is among downloads that another tree can have a copy of.
pub fn is_portable(path: &Path) -> bool {
    static PORTABLE: LazyLock<Folders> = LazyLock::new(|| Folders::of(|caches| caches.portable));
    PORTABLE.hold(path)
}

/// One kind of folder of all languages. It is asked about every file of a cache.
struct Folders(Vec<&'static str>);

impl Folders {
    fn of(kind: fn(&Caches) -> &'static str) -> Self {
        Self(all().flat_map(|caches| kind(caches).split_whitespace()).collect())
    }

    fn hold(&self, path: &Path) -> bool {
        let path = path.as_os_str().as_encoded_bytes();
        let mut rests = self.0.iter().filter_map(|folder| path.strip_prefix(folder.as_bytes()));
        rests.any(|rest| matches!(rest, [] | [b'/', ..]))
    }
}
