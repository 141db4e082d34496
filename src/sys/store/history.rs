//! The user's history in the store, as one pack for each imported commit.
//!
//! A commit's pack leaves out only what the packs of its ancestors hold. So the packs along one
//! history are complete without any other, and hold nothing of a commit that was amended or purged.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use crate::sys::{ObjectId, Repo, fs};

/// People rewrite and branch off recent commits. History older than this many commits gets a pack
/// of its own, so that it need not be copied again.
const RECENT_COMMITS: usize = 64;

impl Store {
    pub fn has_imported(&self, commit: &ObjectId) -> bool {
        self.dir.join("refs/bases").join(commit.as_str()).exists()
    }

    /// Copies the histories of `commit` and `others` from a repository. The caller holds the lock.
    pub(super) fn add_histories(
        &self,
        from: &Repo,
        commit: &ObjectId,
        others: &[ObjectId],
    ) -> Result<()> {
        let tips = Vec::from_iter([commit].into_iter().chain(others));
        if tips.iter().all(|tip| self.has_imported(tip)) {
            return Ok(());
        }
        let objects = [from.common_dir()?.join("objects")];
        for start in from.merge_base(&tips).iter().chain([commit]) {
            let recent = from.ancestors(start, RECENT_COMMITS + 1);
            if recent.len() > RECENT_COMMITS && !recent.iter().any(|id| self.has_imported(id)) {
                self.add_history(&objects, &recent[RECENT_COMMITS])?;
            }
        }
        others.iter().chain([commit]).try_for_each(|tip| self.add_history(&objects, tip))
    }

    /// Packs one commit's history from the store's own objects and those in `from`.
    pub(super) fn add_history(&self, from: &[PathBuf], commit: &ObjectId) -> Result<()> {
        if self.has_imported(commit) {
            return Ok(());
        }
        let wanted = std::slice::from_ref(commit);
        let known = self.imported_along(from, wanted)?;
        let prefix = self.objects().join("pack").join(commit.as_str());
        self.pack(self.git().borrowing(from), &prefix, wanted, &known, &[])?;
        self.set_ref(&format!("refs/bases/{commit}"), commit)
    }

    /// The imported commits in the history of any of `tips`.
    pub(super) fn imported_along(
        &self,
        from: &[PathBuf],
        tips: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        let listed = (self.git().borrowing(from).args(["for-each-ref", "--format=%(objectname)"]))
            .args(tips.iter().map(|tip| format!("--merged={tip}")))
            .arg("refs/bases")
            .line()?;
        listed.lines().map(|id| id.to_owned().try_into()).collect()
    }

    /// The files of these commits' packs.
    pub(super) fn packs_of(&self, commits: &[ObjectId]) -> Result<Vec<PathBuf>> {
        let is_wanted = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            commits.iter().any(|commit| name.starts_with(commit.as_str()))
        };
        let mut files = fs::list(&self.objects().join("pack"))?;
        files.retain(|file| is_wanted(file));
        Ok(files)
    }
}
