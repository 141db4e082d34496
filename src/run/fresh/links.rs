//! Storing a download and its installed copy once. uv and pnpm do that by themselves, but cannot
//! across the sandbox's mounts.
//!
//! Finding the copies reads every file, so it is put off until an agent works or the run waits.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::inventory::Inventory;
use super::record::{Current, Install};
use crate::isolation::is_portable;
use crate::lang::is_vendored;
use crate::run::{RunWorktrees, Side};
use crate::sys::Stop;
use crate::sys::duplicates::{self, ContentDigest, EqualFiles, RegularFile};

/// Equal files whose change times have moved, and have to be noted again.
struct Linked {
    copies: Vec<RegularFile>,
    downloads: Vec<PathBuf>,
    digest: ContentDigest,
}

impl RunWorktrees {
    /// Ends soon after `stop` says so, and a later call does the rest. No command may be running
    /// in the verification tree.
    pub(in crate::run) fn link_downloads(&self, stop: &Stop) -> Result<()> {
        let Some(mut installed) = self.load() else { return Ok(()) };
        if installed.has_linked_downloads || !matches!(installed.current, Current::Base) {
            return Ok(());
        }
        let (dirs, base) = (self.dirs(Side::Verification), &mut installed.base);
        let (top, cache) = (&dirs.tree.top, &dirs.cache);
        let link = |EqualFiles { digest, files }: EqualFiles| {
            let (downloads, copies): (Vec<RegularFile>, Vec<RegularFile>) =
                files.into_iter().partition(|file| file.path.starts_with(cache));
            // The installed file stays, since bytecode that was made from it holds its time.
            let copy = copies.iter().find(|copy| !copy.has_other_names())?;
            stop.check().ok()?;
            let is_linked = |download: &&RegularFile| download.link_to(copy).is_ok();
            let linked = downloads.iter().filter(is_linked).map(|download| download.path.clone());
            let downloads = linked.collect();
            Some(Linked { copies, downloads, digest })
        };
        let sets = duplicates::equal_sets(candidates(base, top, cache, stop), stop);
        let linked: Vec<Linked> = sets.into_par_iter().filter_map(link).collect();
        for Linked { copies, downloads, digest } in &linked {
            copies.iter().for_each(|copy| base.files.note_link(top, &copy.path, None));
            downloads.iter().for_each(|file| base.caches.note_link(cache, file, Some(*digest)));
        }
        installed.has_linked_downloads = stop.check().is_ok();
        if installed.has_linked_downloads || !linked.is_empty() {
            self.save(&installed)?;
        }
        Ok(())
    }
}

/// The dependencies and downloads that may be equal. One that a check has touched is left out, so
/// that a new stamp never vouches for it.
fn candidates(install: &Install, top: &Path, cache: &Path, stop: &Stop) -> Vec<RegularFile> {
    let intact = |inventory: &Inventory, top: &Path, is_wanted: fn(&Path) -> bool| {
        let mut files = duplicates::files_below(top, is_wanted, stop);
        files.retain(|file| inventory.is_intact(top, file));
        files
    };
    let mut files = intact(&install.files, top, is_vendored);
    if !files.is_empty() {
        let downloads = intact(&install.caches, cache, is_portable);
        let sizes = HashSet::<u64>::from_iter(downloads.iter().map(|file| file.metadata.len()));
        files.retain(|file| sizes.contains(&file.metadata.len()));
        files.extend(downloads);
    }
    files
}
