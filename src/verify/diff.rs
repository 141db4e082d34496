//! The difference between two git trees. Nothing else says what an agent changed.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::Encoding;
use git2::{
    Delta, DiffFile, DiffFindOptions, DiffOptions, FileMode, ObjectType, Oid, Patch, Repository,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lfs;
use crate::contract::{keywords, secret};
use crate::lang::Class;
use crate::sys::{ObjectId, Repo, text};

/// A larger file is left out of the patch, so that a patch stays cheap to make.
const MAX_TEXT_BYTES: usize = 8 << 20;
const MAX_TEXT_LINES: usize = 500_000;
const MAX_PATCH_BYTES: usize = 16 << 20;
pub(super) const MAX_PARSED_BYTES: usize = 4 << 20;
/// Nothing larger is ever read at once.
pub const MAX_BLOB_BYTES: usize = 32 << 20;

keywords! {
    pub enum ChangeKind {
        Added = "added",
        Modified = "modified",
        Deleted = "deleted",
        Renamed = "renamed",
    }
}

/// One side of a change.
#[derive(Debug, Clone)]
pub struct Version {
    /// Relative to the project root, so it starts with `..` for the rest of the repository.
    pub path: PathBuf,
    pub repo_path: PathBuf,
    pub mode: FileMode,
    blob: Oid,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub summary: ChangedFile,
    pub shown: Shown,
}

/// What the patch holds of one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    Text,
    /// The patch has only its name, since it is an image, an archive or the like.
    Binary,
    /// The patch has only its name, although it is text.
    TooLarge,
}

#[derive(Debug, Clone, Copy)]
pub enum Tree {
    Old,
    New,
}

impl Version {
    /// Whether it is a regular file, and neither a link nor a submodule.
    pub fn is_file(&self) -> bool {
        !matches!(self.mode, FileMode::Link | FileMode::Commit)
    }

    pub fn has_content_of(&self, other: &Self) -> bool {
        self.blob == other.blob
    }
}

/// A change as people and records see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub renamed_from: Option<String>,
    pub added: usize,
    pub removed: usize,
}

impl Change {
    /// Both sides of a rename count as touched.
    pub fn touched(&self) -> impl Iterator<Item = &Version> + Clone {
        let moved_from = (self.old.as_ref())
            .filter(|old| self.new.as_ref().is_none_or(|new| new.path != old.path));
        moved_from.into_iter().chain(&self.new)
    }
}

/// The lines by which two texts differ.
pub struct LineChanges {
    /// The numbers of the added lines in the new text, ascending.
    pub added: Vec<u32>,
    /// The removed lines, trimmed.
    pub removed: Vec<String>,
}

impl LineChanges {
    pub fn between(before: &str, after: &str) -> Result<Self> {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        let (before, after) = (before.as_bytes(), after.as_bytes());
        let mut patch = Patch::from_buffers(before, None, after, None, Some(&mut options()?))?;
        patch.print(&mut |_, _, line| {
            match line.origin() {
                '+' => added.extend(line.new_lineno()),
                '-' => removed.push(String::from_utf8_lossy(line.content()).trim().to_owned()),
                _ => {}
            }
            true
        })?;
        Ok(Self { added, removed })
    }
}

pub struct Diff {
    repository: Repository,
    pub(super) subdir: PathBuf,
    trees: [Oid; 2],
    pub changes: Vec<Change>,
    patch: Vec<u8>,
}

impl Diff {
    /// `subdir` leads from the top of the repository to the project root.
    pub fn between(repo: &Repo, subdir: &Path, old: &ObjectId, new: &ObjectId) -> Result<Self> {
        let repository = repo.open()?;
        let tree = |id: &ObjectId| -> Result<Oid> { Ok(id.tree_in(&repository)?.id()) };
        let compared = || -> Result<_> {
            let trees = [tree(old)?, tree(new)?];
            Ok((trees, compare(&repository, subdir, trees)?))
        };
        let (trees, (changes, patch)) = compared()
            .with_context(|| format!("cannot compare {} with {}", old.short(), new.short()))?;
        Ok(Self { repository, subdir: subdir.to_owned(), trees, changes, patch })
    }

    /// The same diff, for another thread.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            repository: Repo { top: self.repository.path().to_owned() }.open()?,
            subdir: self.subdir.clone(),
            trees: self.trees,
            changes: self.changes.clone(),
            patch: self.patch.clone(),
        })
    }

    /// The patch. Neither git's attributes nor a stray NUL byte keep text out of it; see
    /// [`Change::shown`].
    pub fn patch(&self) -> String {
        String::from_utf8_lossy(&self.patch).into_owned()
    }

    pub fn summary(&self) -> Vec<ChangedFile> {
        self.changes.iter().map(|change| change.summary.clone()).collect()
    }

    /// The file's text. It is empty for a submodule, and for a file that the policy refuses as too
    /// large.
    pub fn text_of(&self, version: &Version) -> Result<String> {
        Ok(self.text_within(version, MAX_BLOB_BYTES)?.unwrap_or_default())
    }

    /// The text on one side of a change, which is empty where the file does not exist.
    pub fn text_or_empty(&self, version: &Option<Version>) -> Result<String> {
        version.as_ref().map_or(Ok(String::new()), |version| self.text_of(version))
    }

    /// `None` for a submodule, and for a file of more than `limit` bytes.
    pub fn text_within(&self, version: &Version, limit: usize) -> Result<Option<String>> {
        match version.mode {
            FileMode::Commit => Ok(None),
            _ => self.blob_text(version.blob, limit),
        }
    }

    /// Any file of either tree, changed or not, by its path from the project root.
    pub fn file_in(&self, tree: Tree, path: &Path) -> Result<Option<String>> {
        let path =
            crate::sys::path::resolve(&self.subdir.to_string_lossy(), &path.to_string_lossy());
        let tree = self.repository.find_tree(self.trees[tree as usize])?;
        match path.and_then(|path| tree.get_path(Path::new(&path)).ok()) {
            Some(entry) if entry.kind() == Some(ObjectType::Blob) => {
                self.blob_text(entry.id(), MAX_TEXT_BYTES)
            }
            _ => Ok(None),
        }
    }

    /// The regular files of either tree that `wanted` accepts, by their path in the repository.
    pub fn files_in(&self, tree: Tree, wanted: impl Fn(&Path) -> bool) -> Result<Vec<Version>> {
        let mut files = Vec::new();
        let mut folders = vec![(PathBuf::new(), self.trees[tree as usize])];
        while let Some((folder, id)) = folders.pop() {
            for entry in &self.repository.find_tree(id)? {
                let repo_path = folder.join(OsStr::from_bytes(entry.name_bytes()));
                let is_link = entry.filemode() == i32::from(FileMode::Link);
                match entry.kind() {
                    Some(ObjectType::Tree) => folders.push((repo_path, entry.id())),
                    Some(ObjectType::Blob) if !is_link && wanted(&repo_path) => {
                        let path =
                            pathdiff::diff_paths(&repo_path, &self.subdir).unwrap_or_default();
                        files.push(Version {
                            path,
                            repo_path,
                            mode: FileMode::Blob,
                            blob: entry.id(),
                        });
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }

    /// Only the base commit has a say, so a change cannot exempt a file by its header or its place.
    /// A new file counts if it joins a folder of generated or vendored files.
    pub fn was_generated_or_vendored(&self, change: &Change) -> Result<bool> {
        if let Some(old) = &change.old {
            let class = Class::of(&old.repo_path);
            return Ok(class.is_generated_or_vendored()
                || crate::lang::looks_generated(&self.text_of(old)?, class));
        }
        let base = self.repository.find_tree(self.trees[Tree::Old as usize])?;
        let mut folders = change.new.iter().flat_map(|new| new.repo_path.ancestors().skip(1));
        Ok(folders.any(|folder| {
            Class::of(&folder.join("file")).is_generated_or_vendored()
                && base.get_path(folder).is_ok()
        }))
    }

    /// Where the content of a file in Git LFS is, or would be if this repository had it.
    pub fn lfs_object(&self, version: &Version) -> Result<Option<PathBuf>> {
        if version.is_file() { lfs::object(&self.repository, version.blob) } else { Ok(None) }
    }

    /// A pointer to Git LFS gives the content that it stands for, if that is here.
    fn blob_text(&self, blob: Oid, limit: usize) -> Result<Option<String>> {
        if let Some(object) = lfs::object(&self.repository, blob)?.filter(|path| path.is_file()) {
            return Ok(lfs::read(&object, limit)?.map(|bytes| decoded(&bytes)));
        }
        if size(&self.repository, blob)? > limit {
            return Ok(None);
        }
        Ok(Some(decoded(self.repository.find_blob(blob)?.content())))
    }
}

/// Judges a file by its name alone, whatever folder it is in.
pub(super) fn is_written_by_hand(path: &Path) -> bool {
    let name = Path::new(path.file_name().unwrap_or_default());
    let by_extension = Path::new("file").with_extension(name.extension().unwrap_or_default());
    Class::of(name).is_maintained() || Class::of(&by_extension).is_maintained()
}

fn size(repository: &Repository, blob: Oid) -> Result<usize> {
    Ok(repository.odb()?.read_header(blob)?.0)
}

fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn compare(
    repository: &Repository,
    subdir: &Path,
    trees: [Oid; 2],
) -> Result<(Vec<Change>, Vec<u8>)> {
    let (old, new) = (repository.find_tree(trees[0])?, repository.find_tree(trees[1])?);
    let mut diff = repository.diff_tree_to_tree(Some(&old), Some(&new), Some(&mut options()?))?;
    let version = |file: DiffFile<'_>| -> Option<Version> {
        let repo_path = file.path().filter(|_| file.exists())?.to_owned();
        Some(Version {
            path: pathdiff::diff_paths(&repo_path, subdir)?,
            repo_path,
            mode: file.mode(),
            blob: file.id(),
        })
    };
    // Telling a rename with edits means reading both files.
    let mut files =
        diff.deltas().flat_map(|delta| [delta.old_file(), delta.new_file()]).filter_map(version);
    let has_large =
        files.any(|file| size(repository, file.blob).is_ok_and(|size| size > MAX_TEXT_BYTES));
    drop(files);
    diff.find_similar(Some(DiffFindOptions::new().renames(true).exact_match_only(has_large)))?;

    let name = |version: &Version| secret::mask(&version.path.to_string_lossy());
    let (mut changes, mut whole) = (Vec::new(), Vec::new());
    for (index, delta) in diff.deltas().enumerate() {
        let (old, new) = (version(delta.old_file()), version(delta.new_file()));
        let file = new.as_ref().or(old.as_ref()).context("a change has no path")?;
        let kind = match delta.status() {
            Delta::Added => ChangeKind::Added,
            Delta::Deleted => ChangeKind::Deleted,
            Delta::Renamed => ChangeKind::Renamed,
            _ => ChangeKind::Modified,
        };
        let mut summary = ChangedFile {
            path: name(file),
            kind,
            renamed_from: old.as_ref().filter(|_| kind == ChangeKind::Renamed).map(name),
            added: 0,
            removed: 0,
        };
        let forms = [Form::of(repository, old.as_ref())?, Form::of(repository, new.as_ref())?];
        let mut shown = match forms {
            [_, Form::Binary] => Shown::Binary,
            [Form::Binary, _] if new.is_none() => Shown::Binary,
            [Form::Large, _] | [_, Form::Large] => Shown::TooLarge,
            _ => Shown::Text,
        };
        if shown == Shown::Text {
            let patch = if forms == [Form::Plain; 2] {
                rendered(Patch::from_diff(&diff, index)?, &mut summary)?
            } else {
                let text = |side: &Option<Version>, form: Form| -> Result<String> {
                    match side
                        .as_ref()
                        .filter(|file| form != Form::Binary && file.mode != FileMode::Commit)
                    {
                        Some(file) => Ok(decoded(repository.find_blob(file.blob)?.content())),
                        None => Ok(String::new()),
                    }
                };
                let (before, after) = (text(&old, forms[0])?, text(&new, forms[1])?);
                let from = &old.as_ref().unwrap_or(file).repo_path;
                let patch = Patch::from_buffers(
                    before.as_bytes(),
                    Some(from),
                    after.as_bytes(),
                    Some(&file.repo_path),
                    Some(&mut options()?),
                )?;
                rendered(Some(patch), &mut summary)?
            };
            if whole.len() + patch.len() <= MAX_PATCH_BYTES {
                whole.extend(patch);
            } else {
                shown = Shown::TooLarge;
            }
        }
        if shown != Shown::Text {
            let path = |file: &Version| text::one_line(&file.repo_path.to_string_lossy());
            let (from, to) = (path(old.as_ref().unwrap_or(file)), path(file));
            let why = if shown == Shown::Binary { "Binary file" } else { "Too large to show, and" };
            whole.extend(format!("diff --git a/{from} b/{to}\n{why} {kind}\n").bytes());
        }
        changes.push(Change { old, new, summary, shown });
    }
    Ok((changes, whole))
}

fn options() -> Result<DiffOptions> {
    let mut options = DiffOptions::new();
    options.include_typechange(true).force_text(true).old_prefix("a/")?.new_prefix("b/")?;
    Ok(options)
}

fn rendered(patch: Option<Patch<'_>>, summary: &mut ChangedFile) -> Result<Vec<u8>> {
    let Some(mut patch) = patch else {
        return Ok(Vec::new());
    };
    (_, summary.added, summary.removed) = patch.line_stats()?;
    Ok(patch.to_buf()?.to_vec())
}

/// What one side of a change is, for the patch.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    Utf16,
    Binary,
    Large,
}

impl Form {
    fn of(repository: &Repository, version: Option<&Version>) -> Result<Self> {
        let Some(file) = version.filter(|file| file.mode != FileMode::Commit) else {
            return Ok(Self::Plain);
        };
        if size(repository, file.blob)? > MAX_BLOB_BYTES {
            return Ok(Self::Large);
        }
        let blob = repository.find_blob(file.blob)?;
        let bytes = blob.content();
        let is_utf16 =
            Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8);
        // Code and scripts run in spite of a NUL, and text with a few is still text.
        let is_media = || {
            let is_odd = |c: &char| {
                *c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace())
            };
            let start = &bytes[..bytes.len().min(64 << 10)];
            let odd = String::from_utf8_lossy(start).chars().filter(is_odd).count();
            odd * 10 > start.len()
                && !bytes.starts_with(b"#!")
                && !is_written_by_hand(&file.repo_path)
        };
        Ok(if !is_utf16 && bytes.contains(&0) && is_media() {
            Self::Binary
        } else if bytes.len() > MAX_TEXT_BYTES
            || (bytes.len() > MAX_TEXT_LINES
                && bytes.split(|&byte| byte == b'\n').count() > MAX_TEXT_LINES)
        {
            Self::Large
        } else if is_utf16 {
            Self::Utf16
        } else {
            Self::Plain
        })
    }
}
