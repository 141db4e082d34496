//! The difference between two git trees. Nothing else says what an agent changed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{Delta, DiffFile, DiffFindOptions, DiffOptions, FileMode, Oid, Patch, Repository};
use serde::{Deserialize, Serialize};

use crate::contract::keywords;
use crate::sys::{ObjectId, Repo};

/// A larger file counts as binary in a patch, so that a patch stays cheap to make.
const MAX_TEXT_BYTES: i64 = 8 << 20;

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
}

/// A change as people and records see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub renamed_from: Option<String>,
    pub added: usize,
    pub removed: usize,
}

impl Change {
    /// Both sides of a rename count as touched.
    pub fn touched(&self) -> impl Iterator<Item = &Version> {
        let moved_from = (self.old.as_ref())
            .filter(|old| self.new.as_ref().is_none_or(|new| new.path != old.path));
        moved_from.into_iter().chain(&self.new)
    }
}

pub struct Diff {
    repository: Repository,
    pub changes: Vec<Change>,
    patch: Vec<u8>,
}

impl Diff {
    /// `subdir` leads from the top of the repository to the project root.
    pub fn between(repo: &Repo, subdir: &Path, old: &ObjectId, new: &ObjectId) -> Result<Self> {
        let repository = repo.open()?;
        let (changes, patch) = compare(&repository, subdir, old, new)
            .with_context(|| format!("cannot compare {} with {}", old.short(), new.short()))?;
        Ok(Self {
            repository,
            changes,
            patch,
        })
    }

    pub fn patch(&self) -> String {
        String::from_utf8_lossy(&self.patch).into_owned()
    }

    pub fn summary(&self) -> Vec<ChangedFile> {
        self.changes
            .iter()
            .map(|change| change.summary.clone())
            .collect()
    }

    pub fn size_of(&self, version: &Version) -> Result<usize> {
        Ok(self.repository.odb()?.read_header(version.blob)?.0)
    }

    pub fn text_of(&self, version: &Version) -> Result<String> {
        Ok(
            String::from_utf8_lossy(self.repository.find_blob(version.blob)?.content())
                .into_owned(),
        )
    }
}

fn compare(
    repository: &Repository,
    subdir: &Path,
    old: &ObjectId,
    new: &ObjectId,
) -> Result<(Vec<Change>, Vec<u8>)> {
    let tree = |id: &ObjectId| repository.revparse_single(id.as_str())?.peel_to_tree();
    let mut options = DiffOptions::new();
    options
        .include_typechange(true)
        .max_size(MAX_TEXT_BYTES)
        .old_prefix("a/")?
        .new_prefix("b/")?;
    let mut diff =
        repository.diff_tree_to_tree(Some(&tree(old)?), Some(&tree(new)?), Some(&mut options))?;
    diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;

    let version = |file: DiffFile<'_>| -> Option<Version> {
        let repo_path = file.path().filter(|_| file.exists())?.to_owned();
        Some(Version {
            path: pathdiff::diff_paths(&repo_path, subdir)?,
            repo_path,
            mode: file.mode(),
            blob: file.id(),
        })
    };
    let name = |version: &Version| version.path.to_string_lossy().into_owned();
    let (mut changes, mut text) = (Vec::new(), Vec::new());
    for (index, delta) in diff.deltas().enumerate() {
        let (old, new) = (version(delta.old_file()), version(delta.new_file()));
        let (mut added, mut removed) = (0, 0);
        if let Some(mut patch) = Patch::from_diff(&diff, index)? {
            (_, added, removed) = patch.line_stats()?;
            text.extend_from_slice(&patch.to_buf()?);
        }
        let kind = match delta.status() {
            Delta::Added => ChangeKind::Added,
            Delta::Deleted => ChangeKind::Deleted,
            Delta::Renamed => ChangeKind::Renamed,
            _ => ChangeKind::Modified,
        };
        let summary = ChangedFile {
            path: new
                .as_ref()
                .or(old.as_ref())
                .map(name)
                .context("a change has no path")?,
            kind,
            renamed_from: old
                .as_ref()
                .filter(|_| kind == ChangeKind::Renamed)
                .map(name),
            added,
            removed,
        };
        changes.push(Change { old, new, summary });
    }
    Ok((changes, text))
}
