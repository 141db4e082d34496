//! Taking a run's edits into a new contract, so that good work is never stranded.

use anyhow::Result;

use super::{Event, LockedRun, Run, RunWorktrees, Status, Step, handoff, sealed, setup, start};
use crate::contract::Carried;
use crate::plan::{Earlier, Source};
use crate::store::Context;

/// Where a plan starts that goes on from an earlier contract.
pub fn carry_on(context: &Context, id: &str, task: Option<String>) -> Result<Source> {
    let earlier = Run::find(&context.home, id)?;
    earlier.require_latest(&context.home)?;
    Ok(Source::Earlier(Box::new(Earlier {
        carried: carry_from(context, &earlier)?,
        start: start::after(&earlier)?,
        dead_ends: handoff::all_dead_ends(&earlier),
        revisions: earlier.revisions().to_vec(),
        stored: earlier.stored,
        task,
    })))
}

/// The run's edits as they are now, or `None` if none are uncommitted.
fn carry_from(context: &Context, run: &Run) -> Result<Option<Carried>> {
    let is_hunt = run.stored.contract.hunt.is_some();
    let is_settled =
        is_hunt || run.state.merged_into.is_some() || run.status() == Status::Completed;
    if is_settled || run.base().is_err() {
        return Ok(None);
    }
    edits_of(&LockedRun::take(context, run, &())?)
}

pub(super) fn edits_of(run: &LockedRun<'_>) -> Result<Option<Carried>> {
    let (context, route) = (run.context, run.state.delivery.route.as_ref());
    let is_on_users_branch = route.is_some_and(|route| route.through.is_some());
    let base = if is_on_users_branch { run.parent()? } else { run.base()? };
    let saved = run.state.saved.as_ref().map(|saved| &saved.tree);
    let never_applied = run.stored.contract.carried.as_ref().map(|carried| &carried.tree);
    let Some(tree) = run.change().read_edits(context)?.or(saved.or(never_applied).cloned()) else {
        return Ok(None);
    };
    // A worker that asked before it edited anything goes on from the same base, in its thread.
    if tree == run.trees().objects().tree_of(base)? && run.blocked_report().is_none() {
        return Ok(None);
    }
    // It is kept under a name of its own, since cleaning the earlier run must not release it.
    run.trees().store(context).keep_snapshot(Carried::NAME_IN_STORE, &tree, base)?;
    let finished = (run.state.rounds.last()).is_some_and(|round| {
        round.verification.tree == tree && round.findings().is_empty() && !round.is_outdated
    });
    let sliced = run.stored.contract.is_sliced();
    Ok(Some(Carried { from: Some(run.id().clone()), base: base.clone(), tree, finished, sliced }))
}

/// Comes after the baseline, so that a setup which runs as the user never runs an agent's code.
pub fn apply(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    if let Some(reproduction) = &worktrees.contract.reproduction {
        sealed::seal(run, worktrees, reproduction)?;
        if !run.state.stage.is_active() {
            return Ok(());
        }
    }
    if let Some(tree) = run.state.delivery.replaying.clone() {
        run.append(Event::Began(Step::Carry))?;
        // Whatever was edited or committed there until now stays in the store.
        run.snapshot()?;
        run.change().keep_own_commits(&worktrees.workspace)?;
        worktrees.fill_workspace(run, &tree)?;
        worktrees.reset_workspace_git(worktrees.contract.base())?;
    } else if let Some(carried) = &worktrees.contract.carried {
        run.begin(Step::Carry, carried.describe())?;
        worktrees.fill_workspace(run, &carried.tree)?;
        if !carried.finished
            && !worktrees.contract.setup.is_empty()
            && setup::changes_dependencies(&run.change().diff_to(&carried.tree)?)
        {
            setup::again_in_workspace(run, worktrees)?;
        }
    } else {
        worktrees.fill_workspace(run, worktrees.contract.base())?;
    }
    run.append(Event::EditsCarried)
}
