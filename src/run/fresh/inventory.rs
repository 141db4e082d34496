//! The files that setup left somewhere, so that whatever was written since can be removed.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::sys::duplicates::{ContentDigest, digest_of};
use crate::sys::fs;

/// Each path with its stamp. A folder has none.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(Vec<u8>, Option<Stamp>)>")]
pub struct Inventory(BTreeMap<Vec<u8>, Option<Stamp>>);

#[derive(Clone, Serialize, Deserialize)]
struct Stamp {
    /// No program can set this time.
    changed: (i64, i64),
    /// For a file with a second name, since removing that moves the change time too.
    content: Option<Content>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Content {
    mode: u32,
    modified: (i64, i64),
    digest: ContentDigest,
}

impl Inventory {
    /// Adds all that is below these paths of `top`.
    pub fn add(&mut self, top: &Path, roots: &[PathBuf]) {
        let entries = Vec::from_iter(roots.iter().flat_map(|root| walk(top, root)).flatten());
        self.0.par_extend(entries.par_iter().map(|entry| {
            let stamp = (!entry.file_type().is_dir()).then(|| Stamp::of(entry.path()));
            (key(top, entry.path()).to_vec(), stamp)
        }));
    }

    /// Notes which of its files have a second name elsewhere. Their paths begin with `top`.
    pub fn note_links(&mut self, top: &Path, linked: &[(PathBuf, ContentDigest)]) {
        for (path, digest) in linked {
            if let Some(Some(stamp)) = self.0.get_mut(key(top, path)) {
                stamp.content = path.metadata().ok().map(|found| Content::of(&found, *digest));
            }
        }
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str().as_bytes())
    }

    /// Its files and folders, each after the folder that holds it.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(|name| as_path(name))
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, stamp)| stamp.is_none()).map(|(name, _)| as_path(name))
    }

    /// Removes what is new or changed below these paths of `top`. Returns whether each of its
    /// files that is `needed`, or was linked to another, is still there.
    pub fn sweep(&self, top: &Path, roots: &[PathBuf], needed: impl Fn(&Path) -> bool) -> bool {
        let Some(files) = self.files_in_known_folders(top, roots) else { return false };
        let is_intact = |file: &DirEntry| matches!(self.0.get(key(top, file.path())), Some(Some(stamp)) if stamp.fits(file.path()));
        let (intact, strays): (Vec<DirEntry>, Vec<DirEntry>) =
            files.into_par_iter().partition(is_intact);
        // Go makes the folders of its downloads read-only.
        if strays.iter().any(|stray| fs::remove(stray.path()).is_err()) {
            return false;
        }
        let mut left = Vec::from_iter(intact.iter().map(|file| key(top, file.path())));
        left.par_sort_unstable();
        let stamped = self.0.iter().filter_map(|(name, stamp)| Some((name, stamp.as_ref()?)));
        let mut lost = stamped.filter(|(name, _)| left.binary_search(&name.as_slice()).is_err());
        !lost.any(|(name, stamp)| stamp.content.is_some() || needed(as_path(name)))
    }

    /// Removes the other folders on its way. `None` if one of them cannot be removed.
    fn files_in_known_folders(&self, top: &Path, roots: &[PathBuf]) -> Option<Vec<DirEntry>> {
        let mut files = Vec::new();
        for root in roots {
            let mut entries = walk(top, root);
            while let Some(entry) = entries.next() {
                match entry {
                    // A folder that cannot be listed could hold anything.
                    Err(error) => error.path().map_or(Ok(()), fs::remove).ok()?,
                    Ok(file) if !file.file_type().is_dir() => files.push(file),
                    Ok(folder) if self.has_folder(key(top, folder.path())) => {}
                    Ok(folder) => {
                        entries.skip_current_dir();
                        fs::remove(folder.path()).ok()?;
                    }
                }
            }
        }
        Some(files)
    }

    fn has_folder(&self, folder: &[u8]) -> bool {
        let has_below = || {
            let start = [folder, b"/"].concat();
            self.0.range(start.clone()..).next().is_some_and(|(name, _)| name.starts_with(&start))
        };
        matches!(self.0.get(folder), Some(None)) || has_below()
    }
}

/// A map is built much sooner from all its sorted entries than from one at a time.
impl From<Vec<(Vec<u8>, Option<Stamp>)>> for Inventory {
    fn from(entries: Vec<(Vec<u8>, Option<Stamp>)>) -> Self {
        Self(BTreeMap::from_iter(entries))
    }
}

impl Stamp {
    fn of(path: &Path) -> Self {
        let changed = path.symlink_metadata().map(|found| (found.ctime(), found.ctime_nsec()));
        Self { changed: changed.unwrap_or_default(), content: None }
    }

    fn fits(&self, path: &Path) -> bool {
        let Ok(found) = path.symlink_metadata() else { return false };
        let is_the_same = |then: &Content| {
            found.is_file() && digest_of(path).is_ok_and(|now| Content::of(&found, now) == *then)
        };
        self.changed == (found.ctime(), found.ctime_nsec())
            || self.content.as_ref().is_some_and(is_the_same)
    }
}

impl Content {
    fn of(found: &Metadata, digest: ContentDigest) -> Self {
        Self { mode: found.mode(), modified: (found.mtime(), found.mtime_nsec()), digest }
    }
}

fn walk(top: &Path, root: &Path) -> walkdir::IntoIter {
    WalkDir::new(PathBuf::from_iter(top.join(root).components()))
        .follow_root_links(false)
        .into_iter()
}

fn key<'a>(top: &Path, path: &'a Path) -> &'a [u8] {
    let (path, top) = (path.as_os_str().as_bytes(), top.as_os_str().as_bytes());
    path.strip_prefix(top).and_then(|rest| rest.strip_prefix(b"/")).unwrap_or(path)
}

fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}
