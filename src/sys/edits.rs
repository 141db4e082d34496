//! The difference between two trees, as edits that can be made to a third.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{ObjectId, Worktree};

pub struct Edit {
    pub path: PathBuf,
    /// The mode and the object, which are all zeros where there is no file.
    pub before: String,
    pub after: String,
}

impl Worktree {
    pub fn edits(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<Edit>> {
        if from == to {
            return Ok(Vec::new());
        }
        let flags = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"];
        let diff = self.store.git().args(flags);
        let edit = |[fields, path]: &[PathBuf; 2]| -> Option<Edit> {
            let fields: Vec<&str> = fields.to_str()?.strip_prefix(':')?.split(' ').collect();
            let [old_mode, new_mode, old, new, _] = fields[..] else {
                return None;
            };
            Some(Edit {
                path: path.clone(),
                before: format!("{old_mode} {old}"),
                after: format!("{new_mode} {new}"),
            })
        };
        let listed = diff.args([from, to]).paths()?;
        let edits: Option<Vec<Edit>> = listed.as_chunks().0.iter().map(edit).collect();
        edits.context("cannot read git's diff")
    }

    /// `tree`, with these paths as they are in `from`.
    pub fn tree_taking(
        &self,
        tree: &ObjectId,
        from: &ObjectId,
        paths: &[PathBuf],
    ) -> Result<ObjectId> {
        if paths.is_empty() {
            return self.store.repo().tree_of(tree);
        }
        let edits = self.edits(tree, from)?;
        self.scratch().tree_with(tree, edits.iter().filter(|edit| paths.contains(&edit.path)))
    }

    /// `tree`, with these texts written to these paths.
    pub fn tree_writing(&self, tree: &ObjectId, texts: &[(PathBuf, &str)]) -> Result<ObjectId> {
        if texts.is_empty() {
            return self.store.repo().tree_of(tree);
        }
        let repository = self.store.repo().open()?;
        let files = tree.tree_in(&repository)?;
        let mut edits = Vec::new();
        for (path, text) in texts {
            let mode = files.get_path(path).map_or(0o100644, |entry| entry.filemode());
            let after = format!("{mode:o} {}", repository.blob(text.as_bytes())?);
            edits.push(Edit { path: path.clone(), before: String::new(), after });
        }
        self.scratch().tree_with(tree, edits.iter())
    }

    /// The same files with another index, so that this one still says what is checked out.
    fn scratch(&self) -> Self {
        Self { index: self.index.with_extension("scratch"), ..self.clone() }
    }

    /// Applies the edits to `base` and returns the new tree. It uses the index, and touches no
    /// file.
    pub fn tree_with<'e>(
        &self,
        base: &ObjectId,
        edits: impl Iterator<Item = &'e Edit>,
    ) -> Result<ObjectId> {
        let entry = |edit: &Edit| {
            [edit.after.as_bytes(), b"\t", edit.path.as_os_str().as_bytes(), b"\0"].concat()
        };
        self.reset_index(base)?;
        let entries: Vec<u8> = edits.flat_map(entry).collect();
        self.git().args(["update-index", "-z", "--index-info"]).input(entries).run()?;
        self.git().arg("write-tree").object_id()
    }
}
