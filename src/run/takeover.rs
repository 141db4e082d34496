//! A wider contract goes on in the workspace, thread and installed dependencies of the run that it follows.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::event::Baseline;
use super::{Event, LockedRun, Run, cache, preflight};
use crate::agent::WorkerReport;
use crate::contract::{Contract, ContractId};

/// A stored format, like the [`Event`] that holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Takeover {
    /// With `number`, the run that made the trees.
    pub made_by: ContractId,
    pub number: u32,
    pub baseline: Baseline,
    /// Whether the checks would go the same way under the new contract.
    pub checks_still_hold: bool,
    pub session: Option<String>,
    pub report: Option<WorkerReport>,
}

/// Does nothing if the earlier trees are gone or would not serve. The run then makes its own.
pub(super) fn try_to_take_over(run: &mut LockedRun<'_>) -> Result<()> {
    let (context, ours) = (run.context, run.stored.contract.clone());
    let Some(carried) = &ours.carried else { return Ok(()) };
    let Some(from) = carried.from.as_ref().filter(|from| *from != ours.id()) else { return Ok(()) };
    let Ok(mut earlier) = Run::find(&context.home, from.as_str())
        .and_then(|earlier| LockedRun::take(context, &earlier, &()))
    else {
        return Ok(());
    };
    let theirs = earlier.stored.contract.clone();
    // A crash may have come between the two events below.
    let is_ours_already =
        earlier.state.trees_passed_to.as_ref() == Some(ours.id()) && run.number == 1;
    let is_free = || -> Result<bool> {
        Ok(earlier.state.stage.is_closed()
            && earlier.state.commit.is_none()
            && earlier.parent()? == &carried.base
            && earlier.base()? == &carried.base
            && preflight::require_workspace(&earlier).is_ok()
            // Later edits there are no part of this contract, and must not be overwritten.
            && earlier.change().read_edits(context)?.as_ref() == Some(&carried.tree))
    };
    if run.is_slice()
        || !is_set_up_alike(&theirs, &ours)
        || !(is_ours_already || is_free()?)
        || !cache::pass_on(&context.home, &earlier, run)?
    {
        return Ok(());
    }

    let mut baseline = earlier.state.baseline.clone();
    let workspace = earlier.trees().workspace(context)?;
    baseline.by_products.keep_out_of_a_wider_boundary(&earlier, &workspace)?;
    let (made_by, number) = match &earlier.state.takeover {
        Some(takeover) => (takeover.made_by.clone(), takeover.number),
        None => (earlier.id().clone(), earlier.number),
    };
    let is_same_worker = theirs.agent == ours.agent;
    let takeover = Takeover {
        made_by,
        number,
        baseline,
        checks_still_hold: is_checked_alike(&theirs, &ours),
        session: earlier.state.session.clone().filter(|_| is_same_worker),
        report: earlier.worker_report().cloned().filter(|_| is_same_worker),
    };
    earlier.append(Event::TreesPassedOn(ours.id().clone()))?;
    run.append(Event::TookOver(Box::new(takeover)))
}

fn is_set_up_alike(one: &Contract, other: &Contract) -> bool {
    one.setup == other.setup
        && one.include == other.include
        && one.grants.read == other.grants.read
        && one.confinement == other.confinement
        && !one.is_sliced()
        && !other.is_sliced()
        // A finding's holdout is in the carried tree, and was never in the workspace.
        && one.reproduction == other.reproduction
}

fn is_checked_alike(one: &Contract, other: &Contract) -> bool {
    one.checks == other.checks
        && one.optional_checks == other.optional_checks
        && one.junit == other.junit
        && one.unchecked == other.unchecked
        && one.grants == other.grants
        && one.network == other.network
        && (one.proof, one.proof_is_inferred) == (other.proof, other.proof_is_inferred)
        && one.task == other.task
}
