//! How much of what setup made would work in another folder.

use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dependencies::is_bytecode;
use super::record::Install;
use crate::isolation::{is_build_cache, is_portable};
use crate::lang::api::build::all_tools;
use crate::lang::is_vendored;
use crate::run::cache::VerificationSlot;
use crate::run::{RunWorktrees, Side};

/// Scripts and settings are far smaller.
const MAX_REWRITTEN_BYTES: u64 = 1 << 20;

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Portable {
    All,
    /// They serve setup as a start, once these text files name the new folders.
    Dependencies {
        with_paths: Vec<String>,
    },
    Downloads,
}

impl RunWorktrees {
    /// A file may name the tree or its caches, as those of a virtual environment do.
    pub(super) fn portable_part(&self, install: &Install) -> Result<Portable> {
        let dirs = self.dirs(Side::Verification);
        let (top, caches) = (&dirs.tree.top, VerificationSlot::CACHES);
        let places = AhoCorasick::new([top.as_os_str().as_bytes(), caches.as_bytes()])?;
        let is_copied = |path: &&Path| is_lasting(path) && !is_portable(path);
        let cached = Vec::from_iter(install.caches.paths().filter(is_copied));
        // Some tools keep their downloads among their builds, which are not copied.
        if !self.builds()?.is_empty()
            || cached.par_iter().any(|path| names_any(&dirs.cache.join(path), &places))
        {
            return Ok(Portable::Downloads);
        }
        let files = Vec::from_iter(install.files.paths()).into_par_iter();
        let naming: Vec<&Path> = files.filter(|path| names_any(&top.join(path), &places)).collect();
        if naming.is_empty() {
            return Ok(Portable::All);
        }
        // Only dependencies are copied, so a virtual environment called `env` would lack its scripts.
        let can_rewrite = |path: &Path| {
            let file = top.join(path);
            is_vendored(path)
                && file.symlink_metadata().is_ok_and(|found| {
                    found.is_file() && found.len() <= MAX_REWRITTEN_BYTES && !is_binary(&file)
                })
        };
        // An interpreter corrects the path in bytecode as it loads it.
        let naming = naming.into_iter().filter(|path| !is_bytecode(path));
        let with_paths: Option<Vec<String>> = naming
            .map(|path| path.to_str().filter(|_| can_rewrite(path)).map(Into::into))
            .collect();
        Ok(match with_paths {
            Some(with_paths) if self.contract.setup.iter().all(|command| tops_up(command)) => {
                Portable::Dependencies { with_paths }
            }
            _ => Portable::Downloads,
        })
    }
}

/// Whether a path among the caches is neither a build nor a temporary file.
pub fn is_lasting(path: &Path) -> bool {
    !is_build_cache(path) && !path.starts_with("tmp")
}

/// Whether each step of a command of setup only adds what is missing.
fn tops_up(command: &str) -> bool {
    let mut steps = command.split("&&").flat_map(|steps| steps.split("||")).map(str::trim);
    let is_known = |step: &str| all_tools().any(|tools| (tools.caches.tops_up)(step));
    !command.contains([';', '\n'])
        && steps.all(|step| step == "true" || step.starts_with("cd ") || is_known(step))
}

fn is_binary(file: &Path) -> bool {
    std::fs::read_to_string(file).map_or(true, |text| text.contains('\0'))
}

/// What cannot be read is taken to name one. A link that does so by a full path can be made anew.
fn names_any(path: &Path, places: &AhoCorasick) -> bool {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => false,
        Ok(found) if found.is_symlink() => path.read_link().is_ok_and(|target| {
            target.is_relative() && places.is_match(target.as_os_str().as_bytes())
        }),
        Ok(found) if found.is_file() => {
            File::open(path).map_or(true, |file| places.stream_find_iter(file).next().is_some())
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_complete_an_install_start_from_a_copy() {
        for (command, expected) in [
            ("uv sync --frozen --group typing --inexact || true", true),
            ("python3 -m venv .venv && echo '*' > .venv/.gitignore", true),
            (".venv/bin/python -m pip install -e '.[test]'", true),
            ("cd web && pnpm install --frozen-lockfile", true),
            ("uv venv && uv pip install -e .", false),
            ("uv sync && ./generate", false),
            ("uv sync; ./generate", false),
            ("npm ci", false),
        ] {
            assert_eq!(tops_up(command), expected, "{command}");
        }
    }
}
