//! The packages that setup installed in a tree: storing them once, and keeping their bytecode.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::inventory::Inventory;
use crate::isolation::is_portable;
use crate::lang::api::build::all_tools;
use crate::lang::is_vendored;
use crate::run::{RunWorktrees, Side};
use crate::sys::duplicates::{self, ContentDigest, EqualFiles, RegularFile};
use crate::sys::fs;

impl RunWorktrees {
    /// Tells the paths in a tree that setup makes for the project's dependencies.
    pub(in crate::run) fn installed_dependencies(&self) -> impl Fn(&Path) -> bool + use<> {
        let files = self.load().map(|installed| installed.base.files).unwrap_or_default();
        move |path| files.has(path) && is_vendored(path)
    }

    /// Links downloads to their copies in the tree, and returns them. uv and pnpm
    /// do that by themselves, but cannot across the sandbox's mounts.
    pub(super) fn link_downloads(&self) -> Result<Vec<(PathBuf, ContentDigest)>> {
        if self.contract.setup.is_empty() {
            return Ok(Vec::new());
        }
        let (dirs, untracked) = (self.dirs(Side::Verification), self.verification.untracked()?);
        let is_installed =
            |path: &Path| is_vendored(path) && untracked.iter().any(|root| path.starts_with(root));
        let mut files = duplicates::files_below(&dirs.tree.top, is_installed);
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let downloads = duplicates::files_below(&dirs.cache, is_portable);
        let sizes = HashSet::<u64>::from_iter(downloads.iter().map(|file| file.metadata.len()));
        files.retain(|file| sizes.contains(&file.metadata.len()));
        files.extend(downloads);
        let link = |EqualFiles { digest, files }: EqualFiles| {
            let (downloads, installed): (Vec<RegularFile>, Vec<RegularFile>) =
                files.into_iter().partition(|file| file.path.starts_with(&dirs.cache));
            // The installed file stays, since bytecode that was made from it holds its time.
            let is_linked = move |download: &RegularFile| {
                installed.first().is_some_and(|installed| download.link_to(installed).is_ok())
            };
            downloads.into_iter().filter(is_linked).map(move |download| (download.path, digest))
        };
        Ok(duplicates::equal_sets(files).into_par_iter().flat_map_iter(link).collect())
    }

    /// The folders in which an interpreter has compiled what setup installed. No change can make
    /// those stale, unless a package links to a file of the project.
    pub(super) fn bytecode_of(&self, installed: &Inventory) -> Vec<PathBuf> {
        let top = &self.verification.top;
        let is_compiled = |folder: &PathBuf| {
            let package = top.join(folder).with_file_name("");
            fs::is_real_dir(&top.join(folder))
                && fs::list(&package).is_ok_and(|files| !files.iter().any(|file| file.is_symlink()))
        };
        let packages = installed.folders().filter(|folder| is_vendored(folder));
        let folders =
            packages.flat_map(|package| bytecode_folders().map(|name| package.join(name)));
        folders.filter(is_compiled).collect()
    }
}

/// Whether it is a file that an interpreter makes again by itself.
pub fn is_bytecode(path: &Path) -> bool {
    path.parent().is_some_and(|folder| bytecode_folders().any(|name| folder.ends_with(name)))
}

fn bytecode_folders() -> impl Iterator<Item = &'static str> {
    all_tools().filter_map(|tools| Some(tools.caches.bytecode?.folder))
}
