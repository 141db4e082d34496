//! The files that setup left somewhere, so that whatever was written since can be removed.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};
use walkdir::WalkDir;

use crate::sys::duplicates::{ContentDigest, RegularFile, digest_of};
use crate::sys::fs;

/// Each path with its stamp. A folder has none.
#[derive(Clone, Default, Serialize)]
pub struct Inventory(BTreeMap<Vec<u8>, Option<Stamp>>);

#[derive(Clone, Default, Serialize, Deserialize)]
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
            let stamp = (!entry.file_type().is_dir()).then(|| Stamp::of(entry.path(), None));
            (key(top, entry.path()).to_vec(), stamp)
        }));
    }

    /// Whether a file below `top` is as it was noted.
    pub fn is_intact(&self, top: &Path, file: &RegularFile) -> bool {
        let stamp = self.0.get(key(top, &file.path)).and_then(Option::as_ref);
        stamp.is_some_and(|stamp| stamp.fits(&file.path, &file.metadata))
    }

    /// Notes a file below `top` again, after Selfdex has linked it. With its digest, it stays
    /// intact when its other name is removed.
    pub fn note_link(&mut self, top: &Path, path: &Path, digest: Option<ContentDigest>) {
        self.0.insert(key(top, path).to_vec(), Some(Stamp::of(path, digest)));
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
        let sweep_root = |root: &PathBuf| {
            let path = path_of(top, root);
            self.sweep_entry(top, &path, path.symlink_metadata())
        };
        let Some(left) = roots.par_iter().map(sweep_root).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let left = HashSet::<&[u8]>::from_iter(left.into_iter().flatten());
        let stamped = self.0.iter().filter_map(|(name, stamp)| Some((name, stamp.as_ref()?)));
        let mut lost = stamped.filter(|(name, _)| !left.contains(name.as_slice()));
        !lost.any(|(name, stamp)| stamp.content.is_some() || needed(as_path(name)))
    }

    /// Returns the intact files at or below `path`, or `None` if something else cannot be removed.
    fn sweep_entry(
        &self,
        top: &Path,
        path: &Path,
        found: io::Result<Metadata>,
    ) -> Option<Vec<&[u8]>> {
        let name = key(top, path);
        match found {
            Ok(found) if !found.is_dir() => {
                if let Some((name, Some(stamp))) = self.0.get_key_value(name)
                    && stamp.fits(path, &found)
                {
                    return Some(vec![name]);
                }
            }
            // A folder that cannot be listed could hold anything, so it is removed too.
            Ok(_) if self.has_folder(name) => {
                if let Ok(entries) = entries_of(path) {
                    let below = (entries.into_par_iter())
                        .map(|(path, found)| self.sweep_entry(top, &path, found));
                    return Some(below.collect::<Option<Vec<_>>>()?.concat());
                }
            }
            _ => {}
        }
        fs::remove(path).ok().map(|()| Vec::new())
    }

    fn has_folder(&self, folder: &[u8]) -> bool {
        let has_below = || {
            let start = [folder, b"/"].concat();
            self.0.range(start.clone()..).next().is_some_and(|(name, _)| name.starts_with(&start))
        };
        matches!(self.0.get(folder), Some(None)) || has_below()
    }
}

/// Names are read as whole slices, and the map is built from all its sorted entries at once, since
/// a run loads tens of thousands of them several times.
impl<'de> Deserialize<'de> for Inventory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(&[u8], Option<Stamp>)>::deserialize(deserializer)?;
        Ok(Self(entries.into_iter().map(|(name, stamp)| (name.to_vec(), stamp)).collect()))
    }
}

impl Stamp {
    fn of(path: &Path, digest: Option<ContentDigest>) -> Self {
        let Ok(found) = path.symlink_metadata() else { return Self::default() };
        let content = digest.map(|digest| Content::of(&found, digest));
        Self { changed: (found.ctime(), found.ctime_nsec()), content }
    }

    fn fits(&self, path: &Path, found: &Metadata) -> bool {
        let is_the_same = |then: &Content| {
            found.is_file() && digest_of(path).is_ok_and(|now| Content::of(found, now) == *then)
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

/// Asking an open folder about its entries spares the kernel the walk along each full path.
fn entries_of(folder: &Path) -> io::Result<Vec<(PathBuf, io::Result<Metadata>)>> {
    let entries = std::fs::read_dir(folder)?;
    entries.map(|entry| entry.map(|entry| (entry.path(), entry.metadata()))).collect()
}

fn walk(top: &Path, root: &Path) -> walkdir::IntoIter {
    WalkDir::new(path_of(top, root)).follow_root_links(false).into_iter()
}

/// It has no slash at its end, which would lead through a link.
fn path_of(top: &Path, root: &Path) -> PathBuf {
    PathBuf::from_iter(top.join(root).components())
}

fn key<'a>(top: &Path, path: &'a Path) -> &'a [u8] {
    let (path, top) = (path.as_os_str().as_bytes(), top.as_os_str().as_bytes());
    path.strip_prefix(top).and_then(|rest| rest.strip_prefix(b"/")).unwrap_or(path)
}

fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}
