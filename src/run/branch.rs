//! The last steps after a commit, in the user's repository. Each is safe to repeat after a crash.

use anyhow::Result;

use super::{Event, LockedRun, Phase, Run, Shipping, Status};
use crate::sys::{FastForward, Git, fs};

impl LockedRun<'_> {
    /// Gives the user's repository the commit and its branch, and closes the run unless it is to be pushed.
    pub fn complete(&mut self) -> Result<()> {
        self.settle_merge()?;
        let Some(commit) =
            self.state.commit.clone().filter(|_| self.state.stage.phase() == Phase::Committed)
        else {
            return Ok(());
        };
        self.export(self.context)?;
        let (repo, name) = (self.repo(), format!("refs/heads/{}", commit.branch));
        let tip = repo.commit_at(&name)?;
        if tip.is_none() || tip == self.state.delivery.parent {
            self.remove_stale_branch_lock(&commit.branch)?;
            // The old value makes git refuse a branch that appeared or moved meanwhile.
            let old = tip.as_ref().map_or("", |tip| tip.as_str());
            Git::new(&repo.top, &self.context.env)
                .args(["update-ref", &name, commit.id.as_str(), old])
                .run()?;
        }
        if self.state.delivery.route.is_some() {
            return self.append(Event::HandedOver);
        }
        self.close(
            Status::Completed,
            &format!("Committed as {} on {}.", commit.id.short(), commit.branch),
        )
    }

    /// Ends a merge that has begun: the checkout is then wholly old or wholly new, and the journal says which.
    pub fn settle_merge(&mut self) -> Result<()> {
        let (Some(merge), Some(commit)) =
            (self.state.delivery.merging.clone(), self.state.commit.clone())
        else {
            return Ok(());
        };
        let repo = self.repo();
        let lock = self.context.home.lock(&repo.top)?;
        FastForward::of(&repo, &self.context.env)?.recover()?;
        drop(lock);
        let tip = repo.commit_at(&format!("refs/heads/{}", merge.into))?;
        if tip.map(|tip| repo.contains(&tip, &commit.id)).transpose()? == Some(true) {
            self.append(Event::Merged { into: merge.into })?;
        }
        self.append(Event::Shipping(Shipping::MergeEnded))?;
        if self.state.is_open() { Ok(()) } else { fs::remove(&self.open_marker()) }
    }
}

impl Run {
    /// Only this run writes its branch, so with the run's lock held, a lock on that is left from a crash.
    pub(super) fn remove_stale_branch_lock(&self, branch: &str) -> Result<()> {
        fs::remove(&self.repo().common_dir()?.join(format!("refs/heads/{branch}.lock")))
    }
}
