//! The loop: take whichever step the journal says is next, until a person is needed.

use std::time::Duration;

use anyhow::Result;

use super::change::Saved;
use super::{
    Event, LockedRun, Phase, RunWorktrees, Shipping, Stage, Status, Step, admission, branch,
    budget, carry, hunt, notify, preflight, prepare, record, review, revise, sharing, slices,
    takeover, verify, work,
};
use crate::contract::{Agent, Attempt, Finding};
use crate::sys::{ObjectId, Problem, Stopped};

/// Who fixes what verification or review finds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fixer {
    Agent,
    Person,
}

/// Uses up the approval. A run that has already started is left as it is.
pub fn start(run: &mut LockedRun<'_>) -> Attempt<()> {
    run.require_open()?;
    if run.state.stage != Stage::Approved {
        return Ok(());
    }
    preflight::check(run, run.context)?;
    admission::admit(run)?;
    Ok(drive(run, Fixer::Agent)?)
}

pub fn resume(run: &mut LockedRun<'_>) -> Attempt<()> {
    revise::take_queued(run)?;
    match run.state.stage.phase() {
        Phase::Planned | Phase::Approved => start(run),
        Phase::Committed => Ok(branch::complete(run)?),
        Phase::Closed | Phase::Ready | Phase::Pushed => Ok(()),
        _ => {
            run.require_approval()?;
            Ok(drive(run, Fixer::Agent)?)
        }
    }
}

/// Verifies and reviews the workspace as it is now. No repair is spent.
pub fn verify(run: &mut LockedRun<'_>) -> Attempt<()> {
    run.require_open()?;
    if run.state.stage.phase() == Phase::Committed {
        return Ok(branch::complete(run)?);
    }
    let is_pushed = run.state.stage.phase() == Phase::Pushed;
    if is_pushed && !run.state.delivery.is_fixable() {
        return Ok(());
    }
    if run.state.stage.step() != Step::Slices {
        preflight::require_workspace(run)?;
        if is_pushed {
            run.ship(Shipping::Repairing)?;
        }
        run.append(Event::Began(Step::Verify))?;
    }
    Ok(drive(run, Fixer::Person)?)
}

fn drive(run: &mut LockedRun<'_>, fixer: Fixer) -> Result<()> {
    let driven = drive_within_budget(run, fixer);
    // A person who verifies or gates is there already.
    if fixer == Fixer::Agent {
        notify::person(run);
    }
    driven
}

fn drive_within_budget(run: &mut LockedRun<'_>, fixer: Fixer) -> Result<()> {
    budget::charge_for_crash(run)?;
    // A person's own `verify` and `gate` are not held to the budget, unless they set agents to work.
    let (contract, is_sliced) = (&run.stored.contract, run.state.stage.step() == Step::Slices);
    let workers = || contract.slices.agents().chain([&contract.agent]);
    let starts_agents =
        fixer == Fixer::Agent || (is_sliced && workers().any(|agent| *agent != Agent::Manual));
    let budget = if run.budget().tokens_are_spent() {
        Some(Duration::ZERO)
    } else {
        run.budget().time_left()
    };
    run.stop.limit_to(budget.filter(|_| starts_agents));
    let heartbeat = budget::heartbeat(run);
    let taken = take_steps(run, fixer);
    drop(heartbeat);
    run.stop.limit_to(None);
    let Err(error) = taken else { return Ok(()) };
    match Stopped::causing(&error) {
        Some(Stopped::Cancelled) => return run.close_as_cancelled(),
        Some(Stopped::OverBudget) => {
            let mut reason = run.budget().which_budget_is_spent();
            if run.stored.contract.hunt.is_some() && run.state.is_prepared() {
                let worktrees = RunWorktrees::open(run)?;
                reason = format!("{reason} {}", hunt::keep_findings(run, &worktrees)?);
            }
            return run.close(Status::Failed, &reason);
        }
        _ => {}
    }
    // If writing the record fails too, the first error is still the one to report.
    let _ = record::publish(run.context, run, run.state.stage.status(false));
    Err(error)
}

pub(super) fn take_steps(run: &mut LockedRun<'_>, fixer: Fixer) -> Result<()> {
    if !run.state.has_trees {
        takeover::try_to_take_over(run)?;
    }
    let is_preparing = run.state.stage.step() == Step::Prepare;
    if run.state.is_prepared() || !(is_preparing || run.state.has_trees) {
        preflight::require_workspace(run)?;
    }
    let worktrees = RunWorktrees::open(run)?;
    if !is_preparing {
        require_granted_variables(run, &worktrees)?;
    }
    let contract = &worktrees.contract;
    let by_hand = fixer == Fixer::Person || contract.agent == Agent::Manual;
    let is_hunt = contract.hunt.is_some();
    loop {
        if run.state.stage.step() != Step::Gate {
            run.stop.check()?;
        }
        if matches!(run.state.stage.step(), Step::Work | Step::Repair) {
            sharing::end(run)?;
        }
        match run.state.stage.step() {
            Step::Prepare => prepare::prepare(run, &worktrees)?,
            Step::Carry => carry::apply(run, &worktrees)?,
            Step::Slices => slices::work_on_slices(run, &worktrees, fixer)?,
            Step::Work | Step::Repair if by_hand => {
                worktrees.link_downloads(&run.stop)?;
                return run.append(Event::HandedOver);
            }
            Step::Work if is_hunt => hunt::take_turn(run, &worktrees)?,
            Step::Verify if is_hunt => hunt::reproduce(run, &worktrees)?,
            Step::Review if is_hunt => hunt::challenge(run, &worktrees)?,
            Step::Work => work::take_turn(run, &worktrees)?,
            Step::Verify => verify::verify(run, &worktrees)?,
            Step::Review => review::review(run, &worktrees)?,
            Step::Repair if offers_to_widen(run) => run.append(Event::WideningOffered)?,
            Step::Repair => match run.budget().why_not_repair() {
                Some(_) if run.is_slice() => run.append(Event::OutOfRepairs)?,
                Some(reason) => return run.close(Status::Failed, &reason),
                None => run.append(Event::RepairGranted)?,
            },
            Step::Gate | Step::Ci => return Ok(()),
        }
        if run.state.is_open() {
            revise::take_queued(run)?;
        }
        if run.state.stage == Stage::Ready
            && !run.is_slice()
            && let Err(why) = sharing::among_waiting_runs(run, &worktrees)
        {
            run.tell_result(format!("waiting runs do not share their dependencies: {why:#}"));
        }
        if !run.state.stage.is_active() {
            return Ok(());
        }
    }
}

/// A run that is blocked at this step has made the offer, and was resumed without taking it.
fn offers_to_widen(run: &LockedRun<'_>) -> bool {
    run.is_attended && run.state.stage.is_active() && !run.needs().is_empty()
}

/// Fails if a variable that the baseline had is gone. A check would fail, and the change be blamed.
fn require_granted_variables(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<(), Problem> {
    let now = worktrees.isolation.passed();
    match run.state.baseline.passed.iter().find(|name| !now.contains(name)) {
        Some(name) => Err(Problem::new(
            format!("{name} was set when the run began, and is not now"),
            format!("Set it, then `selfdex resume {}`.", run.id().short()),
        )),
        None => Ok(()),
    }
}

/// Takes a new baseline at `onto`, then verifies and reviews `tree`. Only conflicts spend a repair.
pub fn verify_on(
    run: &mut LockedRun<'_>,
    onto: ObjectId,
    tree: ObjectId,
    conflicts: Vec<Finding>,
) -> Result<()> {
    run.store().keep_snapshot(&run.name(), &tree, &onto)?;
    let changes =
        crate::verify::Diff::between(&run.trees().objects(), run.subdir(), &onto, &tree)?.summary();
    let fixer = if conflicts.is_empty() { Fixer::Person } else { Fixer::Agent };
    run.ship(Shipping::Replayed { onto, saved: Saved { tree, changes }, conflicts })?;
    drive(run, fixer)
}
