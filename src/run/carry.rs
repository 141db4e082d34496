//! Taking a run's edits into a new contract, so that good work is never stranded.

use anyhow::Result;

use super::{Event, Ground, Live, Run, Status, Step};
use crate::center::Center;
use crate::contract::Carried;
use crate::plan::Source;
use crate::sys::{ObjectStore, Worktree, fs};

/// Where a plan starts that goes on from an earlier contract.
pub fn carry_on(center: &Center, id: &str, task: Option<String>) -> Result<Source> {
    let earlier = Run::find(&center.home, id)?;
    Ok(Source::Earlier {
        carried: carry_from(center, &earlier)?,
        dead_ends: earlier.all_dead_ends(),
        filed: Box::new(earlier.filed),
        task,
    })
}

/// The run's edits as they are now, or `None` if none are uncommitted. This is part of planning, so the
/// objects go to the home and not into the repository.
fn carry_from(center: &Center, run: &Run) -> Result<Option<Carried>> {
    let (state, route) = (&run.state, run.state.delivery.route.as_ref());
    let is_settled = state.merged_into.is_some() || run.status() == Status::Completed;
    let is_on_users_branch = route.is_some_and(|route| route.through.is_some());
    let base = if is_on_users_branch { run.parent() } else { run.base() };
    let Some(base) = base.ok().filter(|_| !is_settled) else {
        return Ok(None);
    };
    let run = Live::take(center, run, &())?;
    let saved = run.state.saved.as_ref().map(|saved| &saved.tree);
    let never_applied = run.filed.contract.carried.as_ref().map(|carried| &carried.tree);
    let tree = run
        .read_edits(&center.env, Some(carried_objects(center, &run)?))?
        .or(saved.or(never_applied).cloned());
    let unchanged = run.repo().tree_of(base)?;

    Ok(tree.filter(|tree| *tree != unchanged).map(|tree| Carried {
        finished: (run.state.rounds.last())
            .is_some_and(|round| round.verification.tree == tree && round.findings().is_empty()),
        from: run.id().clone(),
        sliced: run.filed.contract.is_sliced(),
        base: base.clone(),
        tree,
    }))
}

/// Comes after the baseline, so that the first, unconfined setup never runs an agent's code.
pub fn apply(run: &mut Live<'_>, ground: &Ground) -> Result<()> {
    if let Some(tree) = run.state.delivery.replaying.clone() {
        run.append(Event::Began(Step::Carry))?;
        // Whatever was edited during the baseline stays under a ref.
        ground.snapshot(run)?;
        ground.workspace.check_out(&tree)?;
        ground.workspace.rebase(ground.contract.base())?;
    } else if let Some(carried) = &ground.contract.carried {
        run.begin(Step::Carry, format!("edits from run {}", carried.from.short()))?;
        let objects = Some(carried_objects(run.center, run)?);
        Worktree { objects, ..ground.workspace.clone() }.check_out(&carried.tree)?;
    }
    run.append(Event::EditsCarried)
}

fn carried_objects(center: &Center, run: &Run) -> Result<ObjectStore> {
    let primary = center.home.carried_objects().join(&run.filed.contract.project.location);
    fs::create_private_dir(&primary)?;
    Ok(ObjectStore { primary, alternate: run.repo().common_dir()?.join("objects") })
}
