//! Giving the workspace its own copy of what setup made in the verification tree.
//!
//! A copy shares its blocks where the file system can, and is never a link, so no agent can reach
//! the original through it.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};
use rayon::prelude::*;

use super::record::Install;
use crate::isolation::{is_build_cache, is_portable};
use crate::run::cache::VerificationSlot;
use crate::run::{RunWorktrees, Side};
use crate::sys::fs;

impl RunWorktrees {
    /// Copies the downloads, and all the rest if it would work in another folder. Returns whether
    /// the workspace is then set up. No command may have run since the tree was staged.
    pub(in crate::run) fn copy_to_workspace(&self) -> Result<bool> {
        let Some(installed) = self.load() else { return Ok(false) };
        let (from, to) = (self.dirs(Side::Verification), self.dirs(Side::Workspace));
        let moves = [(&*from.tree.top, &*to.tree.top), (&*from.cache, &*to.cache)];
        let is_wanted =
            |path: &&Path| is_portable(path) || (installed.is_portable && is_lasting(path));
        fs::create_private_dir(&to.cache)?;
        copy(installed.base.caches.paths().filter(is_wanted), moves[1], &moves)?;
        if installed.is_portable {
            copy(installed.base.files.paths(), moves[0], &moves)?;
            self.add_from_checkout(Side::Workspace)?;
        }
        Ok(installed.is_portable)
    }

    /// False if a file names the tree or its caches, as those of a virtual environment do.
    pub(super) fn is_portable(&self, install: &Install) -> Result<bool> {
        let dirs = self.dirs(Side::Verification);
        let places = [dirs.tree.top.as_os_str().as_bytes(), VerificationSlot::CACHES.as_bytes()];
        let places = AhoCorasick::new(places)?;
        let names_a_place = |path: &PathBuf| match path.symlink_metadata() {
            Ok(found) if found.is_dir() => false,
            Ok(found) if found.is_symlink() => path.read_link().is_ok_and(|target| {
                target.is_relative() && places.is_match(target.as_os_str().as_bytes())
            }),
            Ok(found) if found.is_file() => {
                File::open(path).map_or(true, |file| places.stream_find_iter(file).next().is_some())
            }
            _ => true,
        };
        let caches = install.caches.paths().filter(|path| is_lasting(path) && !is_portable(path));
        let files = install.files.paths().map(|path| dirs.tree.top.join(path));
        let all = Vec::from_iter(files.chain(caches.map(|path| dirs.cache.join(path))));
        // Some tools keep their downloads among their builds, which are not copied.
        Ok(self.builds()?.is_empty() && !all.par_iter().any(names_a_place))
    }
}

/// Whether a path among the caches is neither a build nor a temporary file.
fn is_lasting(path: &Path) -> bool {
    !is_build_cache(path) && !path.starts_with("tmp")
}

/// Copies these paths from one folder to the other. A link into any of `moves` follows that move.
fn copy<'a>(
    paths: impl Iterator<Item = &'a Path>,
    (from, to): (&Path, &Path),
    moves: &[(&Path, &Path)],
) -> Result<()> {
    // A tool may have removed from its cache what it can make again.
    let found = paths.filter_map(|path| Some((path, from.join(path).symlink_metadata().ok()?)));
    let (folders, files): (Vec<_>, Vec<_>) = found.partition(|(_, found)| found.is_dir());
    let parents = files.iter().filter_map(|(path, _)| path.parent());
    // An earlier agent may have left links among the workspace's caches.
    for folder in BTreeSet::from_iter(folders.iter().map(|(path, _)| *path).chain(parents)) {
        fs::create_dir_below(to, folder)?;
    }
    files.par_iter().try_for_each(|(path, found)| {
        let (source, copy) = (from.join(path), to.join(path));
        let is_there = copy.symlink_metadata().is_ok_and(|old| {
            old.is_file()
                && (old.len(), old.modified().ok()) == (found.len(), found.modified().ok())
        });
        if found.is_symlink() {
            let target = source.read_link()?;
            let moved =
                moves.iter().find_map(|(from, to)| Some(to.join(target.strip_prefix(from).ok()?)));
            fs::remove(&copy)?;
            std::os::unix::fs::symlink(moved.unwrap_or(target), &copy)
                .with_context(|| format!("cannot create {}", copy.display()))?;
        } else if found.is_file() && !is_there {
            fs::remove(&copy)?;
            fs::copy_with_time(&source, &copy)?;
        }
        Ok(())
    })
}
