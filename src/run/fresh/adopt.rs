//! Using the setup of an earlier run, in the verification tree that it has left.

use std::path::Path;

use anyhow::Result;

use super::record::Installed;
use super::strays;
use crate::run::setup::Outcome;
use crate::run::{LockedRun, RunWorktrees};
use crate::sys::fs;

impl RunWorktrees {
    /// Stages the base commit without running setup. `None` if that cannot be done.
    pub(in crate::run) fn stage_as_installed(
        &self,
        run: &LockedRun<'_>,
    ) -> Result<Option<Outcome>> {
        let Some(installed) = self.adopt(run)? else { return Ok(None) };
        let base = self.contract.base();
        let is_staged = self.reuse(&installed.base, base, self.own_builds_of(base)?)?;
        // This run's commands write there next.
        self.forget_whose_builds()?;
        Ok(is_staged.then(|| Outcome {
            executions: Vec::new(),
            needs: Vec::new(),
            ran_as_the_user: installed.ran_as_the_user,
            hooks_path: installed.hooks_path,
            commit: base.clone(),
        }))
    }

    /// Makes the tree's install this run's, if setup would make the same of its base commit.
    pub(super) fn adopt(&self, run: &LockedRun<'_>) -> Result<Option<Installed>> {
        let suitable = self.load().filter(|installed| installed.suits(self.terms.as_ref()));
        let Some(mut installed) = suitable else { return Ok(None) };
        let (tree, base) = (&self.verification, self.contract.base());
        let is_stored = |id| run.trees().objects().has(id);
        // The hooks of an earlier gate ran an agent's code, and could write the `.git` folder.
        let is_hook = |path: &Path| path.starts_with(".git/hooks");
        let Ok(git_folders) = strays::git_folders(tree) else { return Ok(None) };
        if !(is_stored(&installed.base.tree)
            && is_stored(&installed.base.built)
            && fs::is_real_dir(&tree.git_dir())
            && self.serves(&installed.base, base)?
            && installed.git_files.sweep(&tree.top, &git_folders, is_hook))
        {
            return Ok(None);
        }
        // This run is to see no other's history or branch.
        fs::remove(&tree.shown_objects())?;
        fs::vacate_below(&tree.top, ".git/refs/heads")?;
        installed.run = run.trees_name();
        // This run's baseline will add its builds.
        installed.is_users_code = run.trusted_commit() == Some(base);
        self.save(&installed)?;
        Ok(Some(installed))
    }
}
