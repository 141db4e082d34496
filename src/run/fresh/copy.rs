//! Giving the workspace its own copy of what setup made in the verification tree.
//!
//! A copy shares its blocks where the file system can, and is never a link to the original, so
//! no agent can write that.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::builds::is_checker_cache;
use super::dependencies::is_bytecode;
use super::inventory::Inventory;
use super::portable::Portable;
use crate::isolation::{is_build_cache, is_download, is_portable};
use crate::run::{RunWorktrees, Side};
use crate::sys::copy::{self, Changes, Original};
use crate::sys::fs;

/// What setup made, listed so that it can be copied while the baseline runs.
pub struct WorkspaceCopy<'a> {
    worktrees: &'a RunWorktrees,
    portable: Option<Portable>,
    files: Vec<Original>,
    caches: Vec<Original>,
}

/// What a workspace has been given.
#[derive(PartialEq)]
pub enum Copied {
    All,
    /// Setup has to run there too.
    Downloads,
    /// A command changed the install meanwhile. The workspace has to be made anew.
    Nothing,
}

impl RunWorktrees {
    /// No command may have run since the tree was staged.
    pub(in crate::run) fn list_for_workspace(&self) -> WorkspaceCopy<'_> {
        let from = self.dirs(Side::Verification);
        let (portable, mut files, caches) = match self.load() {
            Some(installed) => {
                (Portable::load(&self.slot), installed.base.files, installed.base.caches)
            }
            None => (Some(Portable::Downloads), Inventory::default(), Inventory::default()),
        };
        if portable == Some(Portable::Downloads) {
            files = Inventory::default();
        }
        // Builds may be as a check has left them, with links that lead anywhere.
        let files = files.paths().filter(|path| !is_checker_cache(path));
        let is_lasting = |path: &Path| !is_build_cache(path) && !path.starts_with("tmp");
        let caches = caches.paths().filter(|path| is_portable(path) || is_lasting(path));
        WorkspaceCopy {
            worktrees: self,
            portable,
            files: copy::list(&from.tree.top, files),
            caches: copy::list(&from.cache, caches),
        }
    }
}

impl WorkspaceCopy<'_> {
    /// Copies the downloads, and as much else as works in another folder.
    pub fn make(&self) -> Result<Copied> {
        if let Some(known) = &self.portable {
            return self.copy(known);
        }
        let portable = Portable::of(&self.worktrees.verification.top, &self.files, &self.caches)?;
        let copied = self.copy(&portable)?;
        // Finding out has read every file, so the answer is kept, unless some could not be read.
        if copied != Copied::Nothing {
            portable.save(&self.worktrees.slot)?;
        }
        Ok(copied)
    }

    fn copy(&self, portable: &Portable) -> Result<Copied> {
        let [from, to] =
            [Side::Verification, Side::Workspace].map(|side| self.worktrees.dirs(side));
        // The first of these paths begins with the second.
        let moves = [(&*from.cache, &*to.cache), (&*from.tree.top, &*to.tree.top)];
        let is_wanted =
            |file: &&Original| *portable != Portable::Downloads || is_portable(&file.name);
        let caches = Vec::from_iter(self.caches.iter().filter(is_wanted));
        fs::create_private_dir(&to.cache)?;
        let changed = copy::all(&caches, &to.cache, &moves, |_| Changes::default())?;
        if changed.into_iter().any(is_download) {
            return fs::remove(&to.cache).map(|()| Copied::Nothing);
        }
        let Portable::All { with_paths } = portable else { return Ok(Copied::Downloads) };

        let (now, with_paths) =
            (SystemTime::now(), HashSet::<&Path>::from_iter(with_paths.iter().map(Path::new)));
        let bytecode = self.files.iter().filter(|file| is_bytecode(&file.name));
        let compiled =
            HashSet::<&Path>::from_iter(bytecode.filter_map(|file| file.name.parent()?.parent()));
        let changes = |name: &Path| {
            let names_folders = with_paths.contains(name);
            // To `make`, what is older than the workspace's sources would be out of date. But
            // bytecode holds the time of its source, and stays good unless that is rewritten.
            let keeps_time =
                !names_folders && name.parent().is_some_and(|folder| compiled.contains(folder));
            Changes { time: (!keeps_time).then_some(now), names_folders }
        };
        let changed = copy::all(&Vec::from_iter(&self.files), &to.tree.top, &moves, changes)?;
        self.worktrees.add_from_checkout(Side::Workspace)?;
        Ok(if changed.into_iter().all(is_bytecode) { Copied::All } else { Copied::Nothing })
    }
}
