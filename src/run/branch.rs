//! The last steps after a commit, in the user's repository. Each is safe to repeat after a crash.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Event, LockedRun, Phase, Run, Shipping, Status, listing};
use crate::sys::{FastForward, fs};

/// Gives the user's repository the commit and its branch, and closes the run unless it is to be pushed.
pub fn complete(run: &mut LockedRun<'_>) -> Result<()> {
    settle_merge(run)?;
    let Some(commit) =
        run.state.commit.clone().filter(|_| run.state.stage.phase() == Phase::Committed)
    else {
        return Ok(());
    };
    run.trees().export(run.context)?;
    let (repo, name) = (run.repo(), format!("refs/heads/{}", commit.branch));
    let tip = repo.commit_at(&name)?;
    if tip.is_none() || tip == run.state.delivery.parent {
        remove_stale_branch_lock(run, &commit.branch)?;
        // The old value makes git refuse a branch that appeared or moved meanwhile.
        let old = tip.as_ref().map_or("", |tip| tip.as_str());
        run.git().args(["update-ref", &name, commit.id.as_str(), old]).run()?;
    }
    run.context.home.note_commit(run.id())?;
    if run.state.delivery.route.is_some() {
        return run.append(Event::HandedOver);
    }
    let reason = format!("Committed as {} on {}.", commit.id.short(), commit.branch);
    run.close(Status::Completed, &reason)
}

/// Ends a merge that has begun: the checkout is then wholly old or wholly new, and the journal says which.
pub fn settle_merge(run: &mut LockedRun<'_>) -> Result<()> {
    let (Some(merge), Some(commit)) =
        (run.state.delivery.merging.clone(), run.state.commit.clone())
    else {
        return Ok(());
    };
    let repo = run.repo();
    let lock = run.context.home.lock(&repo.top)?;
    FastForward::of(&repo, &run.context.env)?.recover()?;
    drop(lock);
    let tip = repo.commit_at(&format!("refs/heads/{}", merge.into))?;
    if tip.map(|tip| repo.contains(&tip, &commit.id)).transpose()? == Some(true) {
        run.append(Event::Merged { into: merge.into })?;
    }
    run.append(Event::Shipping(Shipping::MergeEnded))?;
    if run.state.is_open() { Ok(()) } else { fs::remove(&run.open_marker()) }
}

/// Older runs are not read, so their branches are known only by the default prefix.
const MAX_RUNS_READ: usize = 200;

/// Tells whether the gate made a branch of this run's repository, whatever it was named.
pub fn made_by_the_gate(run: &Run) -> Result<impl Fn(&str) -> bool + use<>> {
    let mut names = BTreeSet::new();
    for other in listing::recent(&run.home)?.take(MAX_RUNS_READ) {
        if other.stored.git_dir == run.stored.git_dir {
            let commits = other.state.delivery.fixed.into_iter().chain(other.state.commit);
            names.extend(commits.map(|commit| commit.branch));
        }
    }
    Ok(move |name: &str| name.starts_with("selfdex") || names.contains(name))
}

/// Only this run writes its branch, so with the run's lock held, a lock on that is left from a crash.
pub(super) fn remove_stale_branch_lock(run: &Run, branch: &str) -> Result<()> {
    fs::remove(&run.repo().common_dir()?.join(format!("refs/heads/{branch}.lock")))
}
