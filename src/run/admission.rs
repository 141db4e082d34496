//! Letting a run start. None starts while the CI of another in its repository is not green.

use anyhow::Result;

use super::recall::MAX_RUNS;
use super::{Event, LockedRun, Run, Step, listing};
use crate::contract::{Attempt, Code, ContractId, Finding, Proof};
use crate::github::CiState;
use crate::plan::detect;
use crate::store::Home;

/// A refusal leaves the approval unused.
pub(super) fn admit(run: &mut LockedRun<'_>) -> Attempt<()> {
    if run.stored.contract.proof == Proof::FindingGone {
        detect::require(&run.stored.contract.task.origin)?;
    }
    require_green_ci(run, &run.context.home)?;
    close_predecessor(run)?;
    Ok(run.append(Event::Began(Step::Prepare))?)
}

pub(super) fn require_green_ci(run: &Run, home: &Home) -> Attempt<()> {
    // A hunt commits nothing, so it does not wait for other runs.
    if run.stored.contract.hunt.is_some() || run.state.delivery.despite_ci.is_some() {
        return Ok(());
    }
    let is_replaced =
        |other: &Run| run.stored.follows.as_ref() == Some(other.id()) && !other.is_moving();
    let awaits_green = |other: &Run| {
        other.stored.git_dir == run.stored.git_dir
            && other.state.delivery.awaits_green()
            && !is_replaced(other)
    };
    let open = listing::all_open(home)?.0.into_iter().find(awaits_green);
    match open.map_or_else(|| closed_short_of_green(run, home), |open| Ok(Some(open)))? {
        Some(other) => Err(held_back_by(run, &other).into()),
        None => Ok(()),
    }
}

/// Closing a run does not fix what it pushed. So the repository's latest push holds other tasks
/// back until it is seen green, or the person has once said to go on.
fn closed_short_of_green(run: &Run, home: &Home) -> Result<Option<Run>> {
    let recent = listing::recent(home)?.take(MAX_RUNS);
    let runs = Vec::from_iter(recent.filter(|other| other.stored.git_dir == run.stored.git_dir));
    let pushes =
        runs.iter().filter_map(|other| Some((other, other.state.delivery.pushes.last()?.at)));
    let Some((last, pushed_at)) = pushes.max_by_key(|(_, at)| *at) else {
        return Ok(None);
    };
    // Times are in whole seconds, and a run's own `--despite-ci` came before its push.
    let mut others = runs.iter().filter(|other| other.id() != last.id());
    let is_excused = others.any(|other| other.state.delivery.despite_ci_at >= Some(pushed_at));
    // A run that takes over from it is the same task, and the way to fix it.
    let earlier =
        |id: &&ContractId| runs.iter().find(|other| other.id() == *id)?.stored.follows.as_ref();
    let takes_over = std::iter::successors(run.stored.follows.as_ref(), earlier)
        .take(MAX_RUNS)
        .any(|id| id == last.id());
    let holds = last.state.delivery.awaits_green() && !is_excused && !takes_over;
    Ok(holds.then(|| last.clone()))
}

fn held_back_by(run: &Run, other: &Run) -> Finding {
    let state = other.state.delivery.ci().map_or(CiState::Pending, |ci| ci.state);
    let (theirs, ours) = (other.id().short(), run.id().short());
    let message = format!(
        "Run {theirs} has pushed, and its CI was last seen as `{state}`. Look again with `selfdex ci {theirs}`, or go on with `selfdex run {ours} --despite-ci`."
    );
    Finding::new(Code::CiNotGreen, message)
}

fn close_predecessor(run: &LockedRun<'_>) -> Result<()> {
    let Some(id) = run.stored.follows.as_ref().filter(|id| *id != run.id()) else {
        return Ok(());
    };
    let earlier = Run::find(&run.context.home, id.as_str())?;
    if earlier.state.is_open() && !earlier.is_moving() {
        let reason = format!("Run {} took over from it.", run.id().short());
        LockedRun::stop_run(run.context, &earlier, &reason)?;
    }
    Ok(())
}
