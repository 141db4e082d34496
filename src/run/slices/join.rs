//! Putting the trees of slices together. Their boundaries keep them apart, so no file is merged.

use anyhow::Result;

use super::Begun;
use crate::contract::Slice;
use crate::run::change::Saved;
use crate::run::{Event, Live};
use crate::sys::{Git, ObjectId, fs};

impl Live<'_> {
    /// Fixes the commit that a slice starts from: the base, with all that it needs.
    pub(super) fn begin_slice(&mut self, slice: &Slice) -> Result<()> {
        if self.state.slices.contains_key(&slice.name) {
            return Ok(());
        }
        let mut base = self.approved()?.base().clone();
        let needed = self.filed.contract.slices.needed_by(slice);
        if !needed.is_empty() {
            let mut commit =
                self.git()
                    .args(["commit-tree", "--no-gpg-sign", "-m", "Slices so far", "-p"]);
            for who in ["GIT_AUTHOR", "GIT_COMMITTER"] {
                commit = commit
                    .env(&format!("{who}_NAME"), "Selfdex")
                    .env(&format!("{who}_EMAIL"), "selfdex@localhost");
            }
            base = commit.arg(&base).arg(self.join(needed)?).object_id()?;
            self.keep(&base, &self.center.env)?;
        }
        self.append(Event::SliceBegan {
            name: slice.name.clone(),
            base,
        })
    }

    /// Keeps the edits of all slices as the run's own, for `show --diff` and `plan --from`.
    pub(super) fn save_slices(&mut self) -> Result<Option<ObjectId>> {
        if self.state.slices.is_empty() {
            return Ok(None);
        }
        let mut tree = self.join(self.filed.contract.slices.iter())?;
        for Begun { contract, state } in self
            .state
            .slices
            .values()
            .filter(|it| it.passed().is_none())
        {
            if let Some((base, saved)) = contract.base.as_ref().zip(state.saved.as_ref()) {
                // Edits that stray into another slice's files stay under their own ref only.
                tree = self.replay(base, &saved.tree, &tree).unwrap_or(tree);
            }
        }
        self.keep(&tree, &self.center.env)?;
        let changes = self.diff_to(&tree)?.summary();
        self.append(Event::Saved(Saved {
            tree: tree.clone(),
            changes,
        }))?;
        Ok(Some(tree))
    }

    /// The base with each of these slices that has passed.
    fn join<'s>(&self, slices: impl IntoIterator<Item = &'s Slice>) -> Result<ObjectId> {
        let mut passed = slices
            .into_iter()
            .filter_map(|it| self.state.slices.get(&it.name)?.passed());
        let base = self.repo().tree_of(self.approved()?.base())?;
        passed.try_fold(base, |onto, (from, to)| self.replay(from, to, &onto))
    }

    fn replay(&self, from: &ObjectId, to: &ObjectId, onto: &ObjectId) -> Result<ObjectId> {
        let index = self.dir().join("join");
        fs::remove(&index)?;
        fs::remove(&index.with_extension("lock"))?;
        let git = self
            .git()
            .config("core.sparseCheckout=false")
            .env("GIT_INDEX_FILE", index);
        git.clone()
            .args(["read-tree", "-m", "-i", "--aggressive"])
            .args([from, onto, to])
            .run()?;
        git.arg("write-tree").object_id()
    }

    fn git(&self) -> Git {
        Git::new(&self.repo().top, &self.center.env)
    }
}
