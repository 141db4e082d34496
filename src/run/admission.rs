//! Letting a run start. Two open runs in one repository may not write the same files, and none
//! starts while another's CI is not green.

use anyhow::Result;

use super::recall::MAX_RUNS;
use super::{Event, LockedRun, Run, Stage, Step, listing};
use crate::contract::{Attempt, Code, ContractId, Finding, Proof};
use crate::github::CiState;
use crate::plan::detect;

/// A refusal leaves the approval unused.
pub(super) fn admit(run: &mut LockedRun<'_>) -> Attempt<()> {
    if run.stored.contract.proof == Proof::FindingGone {
        detect::require(&run.stored.contract.task.origin)?;
    }
    close_predecessor(run)?;
    // The lock is held until this run shows as started, so two runs cannot both be admitted.
    let _lock = run.context.home.lock(&run.repo().common_dir()?)?;
    let ours = &run.stored.contract;
    if ours.hunt.is_some() {
        // A hunt commits nothing, so it neither waits for other runs nor stands in their way.
        return Ok(run.append(Event::Began(Step::Prepare))?);
    }
    let heeds_ci = run.state.delivery.despite_ci.is_none();
    for other in listing::all_open(&run.context.home)?.0 {
        let theirs = &other.stored.contract;
        let competes = other.stored.git_dir == run.stored.git_dir
            && other.state.stage != Stage::Approved
            && theirs.hunt.is_none();
        if competes && heeds_ci && other.state.delivery.awaits_green() {
            return Err(held_back_by(run, &other).into());
        }
        if competes
            && let Some((entry, taken)) =
                ours.write.overlap(&ours.project.subdir, &theirs.write, &theirs.project.subdir)
        {
            let id = other.id().short();
            let message = format!(
                "Run {id} is open and may write {taken}. Finish it, or end it with `selfdex cancel {id}`."
            );
            return Err(Finding::new(Code::BoundaryOverlap, message).at(entry).into());
        }
    }
    if heeds_ci && let Some(other) = closed_short_of_green(run)? {
        return Err(held_back_by(run, &other).into());
    }
    Ok(run.append(Event::Began(Step::Prepare))?)
}

/// Closing a run does not fix what it pushed. So the repository's latest push holds other tasks
/// back until it is seen green, or the person has once said to go on.
fn closed_short_of_green(run: &LockedRun<'_>) -> Result<Option<Run>> {
    let recent = listing::recent(&run.context.home)?.take(MAX_RUNS);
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

fn held_back_by(run: &LockedRun<'_>, other: &Run) -> Finding {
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
