//! The files that setup left somewhere, so that whatever was written since can be removed.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::os::unix::MetadataExt;
use walkdir::{DirEntry, WalkDir};

use crate::sys::fs;

/// Each path with its change time, which no program can set. A folder has none.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inventory(BTreeMap<Vec<u8>, Option<(i64, i64)>>);

impl Inventory {
    /// Adds all that is below these paths of `top`.
    pub fn add(&mut self, top: &Path, roots: &[PathBuf]) {
        for entry in roots.iter().flat_map(|root| walk(top, root)).flatten() {
            self.0.insert(key(top, &entry), stamp(&entry));
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str().as_bytes())
    }

    /// Its files and folders, each after the folder that holds it.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(|name| Path::new(std::ffi::OsStr::from_bytes(name)))
    }

    /// Removes what is new or changed below these paths of `top`. Returns whether each of its
    /// files that is `needed` is still there.
    pub fn sweep(
        &self,
        top: &Path,
        roots: &[PathBuf],
        needed: impl Fn(&Path) -> bool,
    ) -> Result<bool> {
        let is_needed = |name: &[u8]| needed(Path::new(std::ffi::OsStr::from_bytes(name)));
        let mut intact = 0;
        for root in roots {
            let mut entries = walk(top, root);
            while let Some(entry) = entries.next() {
                let entry = match entry {
                    Ok(entry) => entry,
                    // A folder that cannot be listed could hold anything.
                    Err(error) => {
                        error.path().map_or(Ok(()), fs::remove)?;
                        continue;
                    }
                };
                let (name, now) = (key(top, &entry), stamp(&entry));
                if self.0.get(&name) == Some(&now) || (now.is_none() && self.has_below(&name)) {
                    intact += usize::from(now.is_some() && is_needed(&name));
                    continue;
                }
                if now.is_none() {
                    entries.skip_current_dir();
                }
                // Go makes the folders of its downloads read-only.
                if fs::remove(entry.path()).is_err() {
                    return Ok(false);
                }
            }
        }
        Ok(intact == self.0.iter().filter(|(name, then)| then.is_some() && is_needed(name)).count())
    }

    fn has_below(&self, folder: &[u8]) -> bool {
        let start = [folder, b"/"].concat();
        self.0.range(start.clone()..).next().is_some_and(|(name, _)| name.starts_with(&start))
    }
}

fn walk(top: &Path, root: &Path) -> walkdir::IntoIter {
    WalkDir::new(PathBuf::from_iter(top.join(root).components()))
        .follow_root_links(false)
        .into_iter()
}

fn key(top: &Path, entry: &DirEntry) -> Vec<u8> {
    entry.path().strip_prefix(top).unwrap_or(entry.path()).as_os_str().as_bytes().to_vec()
}

fn stamp(entry: &DirEntry) -> Option<(i64, i64)> {
    let changed = || entry.metadata().map_or((0, 0), |found| (found.ctime(), found.ctime_nsec()));
    (!entry.file_type().is_dir()).then(changed)
}
