//! Which tracked files setup read, as their access times show. What it built from those is stale
//! once one of them changes.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT};
use serde::{Deserialize, Serialize};

use crate::run::setup::is_manifest;
use crate::sys::{Edit, Worktree};

#[derive(Default, Serialize, Deserialize)]
pub struct Inputs(BTreeSet<String>);

/// Even with `relatime`, the first read of a file moves an access time as old as this.
pub fn watch_reads(tree: &Worktree) -> Result<()> {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: 0 },
        last_modification: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
    };
    for path in tree.tracked()? {
        // A file whose time cannot be set is taken to have been read.
        let _ = rustix::fs::utimensat(CWD, tree.top.join(path), &times, AtFlags::SYMLINK_NOFOLLOW);
    }
    Ok(())
}

impl Inputs {
    /// What has been read since [`watch_reads`]. Where the file system does not tell, that is everything.
    pub fn read_in(tree: &Worktree) -> Result<Self> {
        let is_unread = |path: &Path| {
            let found = tree.top.join(path).symlink_metadata();
            found.is_ok_and(|found| found.is_file() && found.atime() == 0)
        };
        let (unread, mut read): (Vec<PathBuf>, Vec<PathBuf>) =
            tree.tracked()?.into_iter().partition(|path| is_unread(path));
        let reads_a_byte = |path: &&PathBuf| {
            std::fs::File::open(tree.top.join(path))
                .and_then(|mut file| file.read_exact(&mut [0]))
                .is_ok()
        };
        if unread.iter().find(reads_a_byte).is_none_or(|probe| is_unread(probe)) {
            read.extend(unread);
        }
        Ok(Self(read.iter().map(|path| path.to_string_lossy().into_owned()).collect()))
    }

    /// A tracked file that setup writes over counts as one that it read.
    pub fn add(&mut self, rewritten: &[Edit]) {
        self.0.extend(rewritten.iter().map(|edit| edit.path.to_string_lossy().into_owned()));
    }

    /// A new file counts where setup read the code around it, as a compiler or a copy does.
    pub fn include(&self, edit: &Edit) -> bool {
        let is_new = edit.before.starts_with("000000");
        let is_neighbour = |read: &Path| match edit.path.parent().and_then(|dir| dir.iter().next())
        {
            Some(top_folder) => read.starts_with(top_folder),
            None => read.extension() == edit.path.extension(),
        };
        let mut read = self.0.iter().map(Path::new);
        is_manifest(&edit.path)
            || self.0.contains(&*edit.path.to_string_lossy())
            || (is_new && read.any(|read| is_neighbour(read) && !is_manifest(read)))
    }
}
