//! Which of the compilers' work a check may start from.
//!
//! A check can leave anything among the builds. So a change starts only from what the checks of its
//! base commit built: in a baseline, or when that commit was itself a change.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::dependencies::is_bytecode;
use crate::analysis::Files;
use crate::isolation::is_build_cache;
use crate::lang::api::build::{CheckerCache, all_tools};
use crate::run::{RunWorktrees, Side};
use crate::sys::{ObjectId, fs};

/// The file in a slot that names the tree whose checks have passed on the builds that are there.
const PASSED: &str = "builds-of";

#[derive(Clone, Copy, PartialEq)]
pub enum Builds {
    OfTheBaseline,
    /// These never decide that a change passes.
    AsTheyAre,
}

impl RunWorktrees {
    /// Keeps what the baseline built from the user's own code, so that later builds start from it.
    pub(in crate::run) fn keep_builds(&self, base: &Files, checks_took: Duration) -> Result<()> {
        let Some(mut installed) = self.load() else { return Ok(()) };
        let (builds, mut in_tree) = (self.builds()?, self.bytecode_of(&installed.base.files));
        // mypy misses an edit that keeps a file's size and second, so that second has to be over.
        if checks_took > Duration::from_secs(1) {
            let mut caches = self.verification.untracked()?;
            caches.retain(|path| {
                checkers().any(|checker| {
                    path.ends_with(checker.folder) && (checker.sees_all_inputs)(base)
                })
            });
            in_tree.extend(caches);
        }
        if builds.is_empty() && in_tree.is_empty() {
            return Ok(());
        }
        installed.base.caches.add(&self.dirs(Side::Verification).cache, &builds);
        installed.base.files.add(&self.verification.top, &in_tree);
        self.save(&installed)
    }

    /// The folders of the cache that hold builds.
    pub(in crate::run) fn builds(&self) -> Result<Vec<PathBuf>> {
        Ok(self.caches()?.into_iter().filter(|folder| is_build_cache(folder)).collect())
    }

    /// It holds until the builds are next put back, or setup runs.
    pub(in crate::run) fn note_builds_of(&self, passed: &ObjectId) -> Result<()> {
        fs::replace(&self.slot.join(PASSED), passed.as_str())
    }

    pub fn forget_whose_builds(&self) -> Result<()> {
        fs::remove(&self.slot.join(PASSED))
    }

    /// What the checks of `tree` built, if that is still there.
    pub fn own_builds_of(&self, tree: &ObjectId) -> Result<Builds> {
        let tree = self.verification.store.repo().tree_of(tree)?;
        let is_own = fs::read_text(&self.slot.join(PASSED))?.as_deref() == Some(tree.as_str());
        Ok(if is_own { Builds::AsTheyAre } else { Builds::OfTheBaseline })
    }
}

/// Whether a tool makes this path of a tree again by itself.
pub fn is_remade(path: &Path) -> bool {
    is_bytecode(path) || is_checker_cache(path)
}

pub fn is_checker_cache(path: &Path) -> bool {
    checkers().any(|checker| path.iter().any(|folder| folder == checker.folder))
}

fn checkers() -> impl Iterator<Item = CheckerCache> {
    all_tools().filter_map(|tools| tools.caches.checker)
}
