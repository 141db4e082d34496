//! Finding all that is in a tree besides its tracked files.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::sys::Worktree;

/// Paths from the top of the tree. They include those of its submodules.
#[derive(Default)]
pub struct Strays {
    /// A folder without a tracked file is named once.
    pub untracked: Vec<PathBuf>,
    /// Whether a tracked folder has lost a permission that a checkout gives it.
    pub has_closed_folder: bool,
}

impl Strays {
    pub fn of(worktree: &Worktree) -> Result<Self> {
        let mut strays = Self::default();
        for tree in checked_out(worktree)? {
            let (untracked, tracked) = rayon::join(|| tree.untracked(), || tree.tracked());
            let (mut untracked, tracked) = (untracked?, tracked?);
            let folders = tracked.iter().flat_map(|path| path.ancestors().skip(1));
            for folder in BTreeSet::from_iter(folders) {
                let found = tree.top.join(folder).symlink_metadata()?;
                strays.has_closed_folder |= found.permissions().mode() & 0o700 != 0o700;
                untracked.extend(unlisted_by_git(&tree.top, folder)?);
            }
            let below = tree.top.strip_prefix(&worktree.top)?;
            strays.untracked.extend(untracked.iter().map(|path| below.join(path)));
        }
        Ok(strays)
    }
}

pub fn git_folders(worktree: &Worktree) -> Result<Vec<PathBuf>> {
    let folder = |tree: &Worktree| Ok(tree.git_dir().strip_prefix(&worktree.top)?.to_owned());
    checked_out(worktree)?.iter().map(folder).collect()
}

/// The tree, and those of its submodules that Selfdex has filled.
fn checked_out(worktree: &Worktree) -> Result<Vec<Worktree>> {
    Ok(worktree.with_submodules()?.into_iter().filter(|tree| tree.index.exists()).collect())
}

/// Git passes over pipes, sockets, and a `.git` beside tracked files.
fn unlisted_by_git(top: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut unlisted = Vec::new();
    for entry in std::fs::read_dir(top.join(folder))? {
        let entry = entry?;
        let (kind, name) = (entry.file_type()?, entry.file_name());
        let is_special = !(kind.is_file() || kind.is_dir() || kind.is_symlink());
        if is_special || (name == ".git" && folder != Path::new("")) {
            unlisted.push(folder.join(name));
        }
    }
    Ok(unlisted)
}
