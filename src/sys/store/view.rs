//! The objects that one tree may see, in a folder of their own.
//!
//! The store also holds other runs' snapshots, and commits that the user has since purged. Git can
//! list objects that no ref leads to, so a sandbox is never shown the store itself.

use std::path::Path;

use anyhow::{Context, Result};
use git2::{Odb, Oid};

use super::Store;
use crate::sys::{ObjectId, fs};

impl Store {
    /// Adds to the folder `view` the history of `commit`, the tags and branches along `names_at`,
    /// and the files of `tree`. History is hard-linked, so only what is new to it takes space.
    pub(in crate::sys) fn show(
        &self,
        view: &Path,
        commit: &ObjectId,
        names_at: &ObjectId,
        tree: &ObjectId,
    ) -> Result<()> {
        fs::create_private_dir(&view.join("pack"))?;
        let names = fs::read_text(&self.names_file(names_at))?.unwrap_or_default();
        let mut named = vec![commit.clone()];
        named.extend(names.lines().filter_map(named_object));
        let mut tips = vec![commit.clone()];
        tips.extend(named.iter().filter(|id| self.has_imported(id)).cloned());

        let imported = self.imported_along(&[], &tips)?;
        for file in self.packs_of(&imported)? {
            let link = view.join("pack").join(file.file_name().unwrap_or_default());
            if !link.exists() {
                std::fs::hard_link(&file, &link)
                    .with_context(|| format!("cannot link {}", file.display()))?;
            }
        }

        let mut files = vec![self.repo().tree_of(commit)?, tree.clone()];
        let is_partial = self.repo().is_partial()?;
        let shown = Odb::new_ext(commit.format())?;
        shown.add_disk_alternate(&view.to_string_lossy())?;
        let lacks = |id: &ObjectId| {
            !Oid::from_str_ext(id.as_str(), id.format()).is_ok_and(|oid| shown.exists(oid))
        };
        named.retain(lacks);
        files.retain(|tree| is_partial || lacks(tree));
        for (wanted, known) in [(named, imported), (files, Vec::new())] {
            if !wanted.is_empty() {
                let git = self.git().borrowing(&[view.to_owned()]);
                self.pack(git, &view.join("pack/pack"), &wanted, &known, &["--local"])?;
            }
        }
        Ok(())
    }
}

/// The object in a line of `packed-refs`.
pub(super) fn named_object(line: &str) -> Option<ObjectId> {
    line.split(' ').next()?.to_owned().try_into().ok()
}
