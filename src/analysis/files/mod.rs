//! The project's files at one revision.

mod disk;
mod objects;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use git2::Oid;

use self::objects::Objects;
use super::Target;
use crate::analysis::zones;
use crate::contract::digest;
use crate::lang::api::build::ProjectFiles;
use crate::sys::{ObjectId, path};

/// Larger files are listed and never read. People do not write files of this size.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// Paths are relative to the project root. Contents are read when asked for.
pub struct Files {
    listing: Listing,
    store: Store,
    /// What [`ProjectFiles`] was asked for. Following scripts reads the same manifests many times.
    manifests: Mutex<HashMap<String, Option<String>>>,
    has_missed_a_file: AtomicBool,
}

#[derive(Default)]
struct Listing {
    entries: BTreeMap<String, Entry>,
    /// Paths that are not UTF-8, and folders that could not be opened.
    unlisted: usize,
}

#[derive(Clone, Copy)]
enum Entry {
    /// A regular file, with its blob if it comes from git.
    File(Option<Oid>),
    /// A symlink or a submodule: it is there, and what is behind it is not ours to read.
    Opaque,
}

enum Store {
    Git(Objects),
    Disk(PathBuf),
}

/// Why a file gave no text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Unread {
    #[error("not a regular file")]
    NoFile,
    #[error("may hold secrets")]
    Secret,
    #[error("binary")]
    Binary,
    #[error("larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("unreadable, or missing from this clone")]
    Unavailable,
    #[error("too slow to parse")]
    TooSlow,
}

impl Files {
    /// The files of the base commit, or those on disk when there is no base.
    pub fn read(target: &Target) -> Result<Self> {
        match &target.base {
            Some(base) => Self::at_tree(target, base),
            None => Ok(Self::new(disk::list(target)?, Store::Disk(target.dir.clone()))),
        }
    }

    /// The project's files within a tree, or a commit, of the whole repository.
    pub fn at_tree(target: &Target, tree: &ObjectId) -> Result<Self> {
        let repo = target.repo.as_ref();
        let repo = repo.context("the project is not in a git repository")?;
        let git = repo.open()?;
        let listing = match target.tree_in(&git, tree)? {
            Some(tree) => objects::list(&git, tree)?,
            None => Listing::default(),
        };
        Ok(Self::new(listing, Store::Git(Objects::new(repo.clone(), git))))
    }

    fn new(listing: Listing, store: Store) -> Self {
        Self { listing, store, manifests: Mutex::default(), has_missed_a_file: false.into() }
    }

    /// Whether there is a file, a symlink or a submodule at this very path.
    pub fn contains(&self, path: &str) -> bool {
        self.listing.entries.contains_key(path)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.under(path).next().is_some()
    }

    /// Whether the path leads anywhere. Behind a symlink or in a submodule, it is taken to.
    pub fn resolves(&self, path: &str) -> bool {
        let opaque = |path| matches!(self.listing.entries.get(path), Some(Entry::Opaque));
        self.contains(path) || self.is_folder(path) || path::ancestors(path).any(opaque)
    }

    /// Every path, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.listing.entries.keys().map(String::as_str)
    }

    /// Every path below a folder, in order.
    pub fn under(&self, dir: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = path::join(dir, "");
        (self.listing.entries.range(prefix.clone()..))
            .map(|(path, _)| path.as_str())
            .take_while(move |path| path.starts_with(&prefix))
    }

    /// How many paths are left out for a name that is not UTF-8 or a folder that is closed.
    pub fn unlisted(&self) -> usize {
        self.listing.unlisted
    }

    /// The text without its BOM; bytes that are not UTF-8 are replaced. `None` for a file in the
    /// secrets zone, a symlink, a binary file and one larger than [`MAX_FILE_BYTES`].
    pub fn text(&self, path: &str) -> Option<String> {
        self.try_text(path).ok()
    }

    pub fn try_text(&self, path: &str) -> Result<String, Unread> {
        let Some(&Entry::File(blob)) = self.listing.entries.get(path) else {
            return Err(Unread::NoFile);
        };
        if zones::is_secret(Path::new(path)) {
            return Err(Unread::Secret);
        }
        let bytes = match &self.store {
            Store::Git(objects) => objects.read(blob.ok_or(Unread::NoFile)?),
            Store::Disk(dir) => disk::read(&dir.join(path)),
        };
        if bytes == Err(Unread::Unavailable) {
            self.has_missed_a_file.store(true, Ordering::Relaxed);
        }
        decode(bytes?)
    }

    /// Whether a file that was asked for could not be had, as in a partial clone. It may be there later.
    pub fn has_missed_a_file(&self) -> bool {
        self.has_missed_a_file.load(Ordering::Relaxed)
    }

    /// An earlier version of a file whose present text may be read.
    pub(super) fn old_text(&self, blob: &ObjectId) -> Result<String, Unread> {
        match (&self.store, blob.as_str().parse()) {
            (Store::Git(objects), Ok(blob)) => decode(objects.read(blob)?),
            _ => Err(Unread::Unavailable),
        }
    }

    /// Changes whenever the file's text does: its blob's id, or on disk a digest of the text.
    pub fn version(&self, path: &str) -> Option<Vec<u8>> {
        match self.listing.entries.get(path)? {
            Entry::File(Some(blob)) => Some(blob.as_bytes().to_vec()),
            _ => Some(digest(self.text(path)?).into_bytes()),
        }
    }
}

impl ProjectFiles for Files {
    fn contains(&self, path: &str) -> bool {
        self.contains(path)
    }

    fn text(&self, path: &str) -> Option<String> {
        if !self.contains(path) {
            return None;
        }
        let mut known = self.manifests.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.to_owned()).or_insert_with(|| self.text(path)).clone()
    }

    fn under(&self, dir: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.under(dir))
    }
}

fn decode(bytes: Vec<u8>) -> Result<String, Unread> {
    if bytes.contains(&0) {
        return Err(Unread::Binary);
    }
    let mut text = String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::analysis::fixture::Project;

    #[test]
    fn text_comes_from_the_base_and_not_from_the_checkout() {
        let project = Project::committed(&[("app/a.py", "old"), ("other.py", "")]);
        project.write(&[("app/a.py", "new"), ("app/b.py", "")]);
        let app = Target::locate(&project.path("app")).unwrap();
        let files = Files::read(&app).unwrap();
        assert_eq!(files.paths().collect::<Vec<_>>(), ["a.py"]);
        assert_eq!(files.text("a.py").as_deref(), Some("old"));

        project.git(&["add", "."]);
        let tree = project.git(&["write-tree"]).try_into().unwrap();
        let changed = Files::at_tree(&app, &tree).unwrap();
        assert_eq!(changed.text("a.py").as_deref(), Some("new"));
    }

    #[test]
    fn disk_and_git_give_the_same_files() {
        let huge = "x".repeat(MAX_FILE_BYTES + 1);
        let project = Project::folder(&[
            (".gitignore", "*.log\nout/\n"),
            ("sub/.gitignore", "!kept.log\n"),
            ("sub/kept.log", ""),
            ("z.log", ""),
            ("out/a.py", ""),
            ("한글.md", "\u{feff}# 제목"),
            (".env", "A=1"),
            (".env.example", "A="),
            ("image.png", "\0"),
            ("huge.txt", &huge),
        ]);
        symlink(".env", project.path("link")).unwrap();
        symlink(".", project.path("loop")).unwrap();
        let from_disk = project.files();
        project.git(&["init", "-q"]);
        project.commit("start");
        let from_git = project.files();

        assert!(from_disk.paths().eq(from_git.paths()));
        for files in [from_disk, from_git] {
            assert!(files.contains("sub/kept.log") && !files.contains("z.log"));
            assert_eq!(files.text("한글.md").as_deref(), Some("# 제목"));
            assert_eq!(files.text(".env.example").as_deref(), Some("A="));
            assert_eq!(files.try_text(".env"), Err(Unread::Secret));
            assert_eq!(files.try_text("link"), Err(Unread::NoFile));
            assert_eq!(files.try_text("image.png"), Err(Unread::Binary));
            assert_eq!(files.try_text("huge.txt"), Err(Unread::TooLarge));
            assert!(files.resolves("sub") && files.resolves("loop/any") && !files.resolves("su"));
        }
    }

    #[test]
    fn an_uncommitted_subfolder_honours_the_ignore_rules_above_it() {
        let project = Project::committed(&[(".gitignore", "*.log")]);
        project.write(&[("new/a.py", ""), ("new/a.log", "")]);
        let files = Files::read(&Target::locate(&project.path("new")).unwrap()).unwrap();
        assert_eq!(files.paths().collect::<Vec<_>>(), ["a.py"]);
    }
}
