//! Runs that wait at their gates store their equal dependencies once.
//!
//! The files are read-only while they are shared. A workspace gets its own again before anything
//! runs there, so no agent ever has a file in common with another.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{LockedRun, Run, RunWorktrees, Side, Step, cache, listing};
use crate::contract::Agent;
use crate::isolation::is_portable;
use crate::lang::is_vendored;
use crate::sys::duplicates::{self, EqualFiles, RegularFile};
use crate::sys::{Lock, Stop, fs};

/// Does nothing unless several runs wait. `run` is one of them.
pub fn among_waiting_runs(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let (home, _lock) = (&run.context.home, lock(run)?);
    // A run writes to its journal before it takes the lock to go on, so these cannot start meanwhile.
    let mut waiting: Vec<(Run, PathBuf)> = Vec::new();
    for other in listing::all_open(home)?.0.into_iter().filter(is_idle) {
        waiting.extend(cache::of_a_like_workspace(home, run, &other)?.map(|dir| (other, dir)));
    }
    if waiting.len() < 2 {
        return Ok(());
    }
    let to_the_end = &Stop::default();
    worktrees.link_downloads(to_the_end)?;
    let is_installed = worktrees.installed_dependencies();
    let mut files = Vec::new();
    for (other, caches) in &waiting {
        for folder in folders(other, Some(caches.clone())) {
            fs::replace(&marker(&folder), "")?;
        }
        files.extend(duplicates::files_below(
            &other.trees().top_of_workspace(),
            &is_installed,
            to_the_end,
        ));
        files.extend(duplicates::files_below(caches, is_portable, to_the_end));
    }
    let files = files.into_par_iter().filter(RegularFile::is_in_writable_folder).collect();
    duplicates::equal_sets(files, to_the_end).par_iter().try_for_each(
        |EqualFiles { files, .. }| {
            files[0].make_read_only()?;
            files.iter().try_for_each(|file| file.link_to(&files[0]))
        },
    )?;
    Ok(())
}

/// Gives the workspace and its caches their own copy of each file that they share.
pub fn end(run: &LockedRun<'_>) -> Result<()> {
    let _lock = lock(run)?;
    let caches = cache::of_workspace(&run.context.home, run)?;
    for folder in &Vec::from_iter(folders(run, caches).filter(|folder| marker(folder).exists())) {
        fs::make_folders_writable(folder)?;
        // An agent may have given a dependency a second name anywhere, before it was shared.
        let was_shared = |file: &&RegularFile| {
            let is_dependency = |path: &Path| is_vendored(path) || is_portable(path);
            file.has_other_names()
                || !file.is_writable() && file.path.strip_prefix(folder).is_ok_and(is_dependency)
        };
        let files = duplicates::files_below(folder, |_| true, &Stop::default());
        files.par_iter().filter(was_shared).try_for_each(|file| {
            file.make_private().with_context(|| format!("cannot copy {}", file.path.display()))
        })?;
        fs::remove(&marker(folder))?;
    }
    Ok(())
}

/// A person who makes the change by hand may go on working there at any time.
fn is_idle(run: &Run) -> bool {
    matches!(run.state.stage.step(), Step::Gate | Step::Ci)
        && run.stored.contract.agent != Agent::Manual
        && run.state.has_trees
        && !run.needs_migration()
}

fn folders(run: &Run, caches: Option<PathBuf>) -> impl Iterator<Item = PathBuf> {
    caches.into_iter().chain([run.worktrees().join(Side::Workspace.folder())])
}

/// It lies beside the folder, where no sandbox can write, and passes with caches to a later run.
fn marker(folder: &Path) -> PathBuf {
    folder.with_extension("shared")
}

fn lock(run: &LockedRun<'_>) -> Result<Lock> {
    let home = &run.context.home;
    home.lock(&marker(&home.cache(&run.stored.contract.project)))
}
