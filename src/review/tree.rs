//! The files of one git tree, as text.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{FileMode, ObjectType, Oid, Repository};

use crate::analysis::zones;
use crate::contract::keywords;
use crate::sys::{Hint, ObjectId, Repo};

/// A longer text is more than all the parts of a review can hold.
pub const MAX_TEXT_BYTES: usize = 8 << 20;
/// How many bytes git reads to decide whether a file is binary.
const SNIFFED_BYTES: usize = 8_000;

keywords! {
    /// Why a file's content is shown to no model.
    pub enum Withheld {
        Credentials = "credentials",
        Binary = "binary",
        Lockfile = "lockfile",
        Repository = "repository",
        TooLarge = "too_large",
        Unreadable = "unreadable",
    }
}

impl Withheld {
    /// Whether the change may have code that nobody has read.
    pub fn prevents_review(self) -> bool {
        matches!(self, Self::TooLarge | Self::Unreadable)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Credentials => "may hold secrets",
            Self::Binary => "binary",
            Self::Lockfile => "a long change to a lockfile",
            Self::Repository => "a repository of its own",
            Self::TooLarge => "too large to read",
            Self::Unreadable => "not readable",
        }
    }
}

pub struct Tree {
    git: Repository,
    entries: BTreeMap<PathBuf, (Oid, i32)>,
}

impl Tree {
    /// `id` may name a tree or a commit.
    pub fn open(repo: &Repo, id: &ObjectId) -> Result<Self> {
        let git = repo.open()?;
        let mut entries = BTreeMap::new();
        let root = id.tree_in(&git)?.id();
        let mut folders = vec![(PathBuf::new(), root)];
        while let Some((dir, id)) = folders.pop() {
            let tree = (git.find_tree(id))
                .hint("If this is a partial clone, check that commit out once, to fetch it.")?;
            for entry in &tree {
                let name = entry.name_bytes();
                // A crafted tree can hold any name.
                if matches!(name, b"" | b"." | b"..")
                    || name.contains(&b'/')
                    || name.eq_ignore_ascii_case(b".git")
                {
                    continue;
                }
                let path = dir.join(OsStr::from_bytes(name));
                match entry.kind() {
                    Some(ObjectType::Tree) => folders.push((path, entry.id())),
                    _ => drop(entries.insert(path, (entry.id(), entry.filemode()))),
                }
            }
        }
        Ok(Self { git, entries })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(PathBuf::as_path)
    }

    /// Whether there is a file or a folder at this path.
    pub fn contains(&self, path: &Path) -> bool {
        let next = self.entries.range(path.to_owned()..).next();
        next.is_some_and(|(found, _)| found.starts_with(path))
    }

    pub fn has_mode(&self, path: &Path, mode: FileMode) -> bool {
        (self.entries.get(path)).is_some_and(|entry| entry.1 == i32::from(mode))
    }

    /// A file's text, not masked. A byte order mark says how to decode it, and a symlink's text is
    /// its target.
    pub fn text(&self, path: &Path) -> Result<String, Withheld> {
        self.read(path, is_binary)
    }

    /// Like [`Self::text`], for a file that is known to be text even if it holds a NUL.
    pub fn known_text(&self, path: &Path) -> Result<String, Withheld> {
        self.read(path, |_| false)
    }

    fn read(&self, path: &Path, is_binary: fn(&[u8]) -> bool) -> Result<String, Withheld> {
        let &(blob, _) = self.entries.get(path).ok_or(Withheld::Unreadable)?;
        if self.has_mode(path, FileMode::Commit) {
            return Err(Withheld::Repository);
        }
        if zones::is_secret(path) {
            return Err(Withheld::Credentials);
        }
        let blob = (self.git.find_blob(blob)).map_err(|_| Withheld::Unreadable)?;
        let bytes = blob.content();
        if is_binary(bytes) {
            Err(Withheld::Binary)
        } else if bytes.len() > MAX_TEXT_BYTES {
            Err(Withheld::TooLarge)
        } else {
            Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned())
        }
    }

    /// A file's size, read from the object's header without loading its content.
    pub fn size(&self, path: &Path) -> Option<usize> {
        let header = self.git.odb().ok()?.read_header(self.entries.get(path)?.0);
        Some(header.ok()?.0)
    }

    /// Whether the file or folder is there, and has such a line.
    pub fn has_place(&self, path: &Path, line: Option<u32>) -> bool {
        let has_line = |line: u32| match self.text(path) {
            Ok(text) => line as usize <= text.lines().count().max(1),
            Err(_) => true,
        };
        self.contains(path) && line.is_none_or(has_line)
    }
}

pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    encoding_rs::UTF_8.decode(start).0.contains('\0')
}
