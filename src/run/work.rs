//! One turn of the worker, and what is made of it.

use anyhow::Result;
use serde_json::Value;

use super::event::WorkerTurn;
use super::{Event, LockedRun, RunWorktrees, Side, Step, budget, handoff, setup};
use crate::agent::{
    self, Activity, Assignment, Failure, FailureKind, GuardConfig, ReportStatus, Role, Turn,
    WorkerReport,
};
use crate::contract::{Agent, Code, Finding, Route, secret};
use crate::isolation::Purpose;
use crate::sys::{Stop, beside, fs};
use crate::verify::policy::Scope;

pub fn take_turn(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let (contract, name) = (&worktrees.contract, worktrees.contract.agent.name());
    let what = match run.state.repairs {
        _ if run.state.rounds.last().is_some_and(|round| round.is_outdated) => {
            format!("{name} revises the change")
        }
        round if run.state.turns.len() > round as usize => format!("{name} takes another turn"),
        0 => format!("{name} works on the task"),
        round => format!("{name} repairs ({round} of {})", contract.budget.repairs),
    };
    run.begin(Step::Work, what)?;
    if lacks_dependencies(run, worktrees)? {
        setup::again_in_workspace(run, worktrees)?;
    }

    let prompt = handoff::prompt(run)?;
    let route = contract.worker_route(run.state.repairs);
    let turn = ask(run, worktrees, &route, &prompt, &WorkerReport::schema())?;
    let answer = turn.answer.as_deref().ok().map(secret::mask);
    let report = answer.and_then(|answer| WorkerReport::parse(&answer)).map(WorkerReport::masked);
    let mut stopped_by = match (&turn.answer, &report) {
        (Err(failure), _) => Some(explain(Code::AgentFailed, name, failure)),
        (_, Some(report)) if report.status == ReportStatus::Blocked => {
            let message = match report.asks() {
                Some(question) => format!("{name} asks: {question}"),
                None => format!("{name} is blocked: {}", report.summary),
            };
            Some(Finding::new(Code::AgentBlocked, message))
        }
        _ => None,
    };
    // Verification saves the edits, but a blocked run does not get that far.
    if stopped_by.is_some() {
        run.save_edits()?;
    }
    // An agent that could not run the checks may still have done the work.
    let wants_nothing = |report: &WorkerReport| report.asks().is_none() && report.needs.is_empty();
    if stopped_by.is_some()
        && report.as_ref().is_some_and(wants_nothing)
        && has_unverified_edits(run)
    {
        stopped_by = None;
    }
    run.append(Event::Worked(WorkerTurn { usage: turn.usage, report, stopped_by }))
}

fn has_unverified_edits(run: &LockedRun<'_>) -> bool {
    let verified = run.state.rounds.last().map(|round| &round.verification.tree);
    (run.state.saved.as_ref())
        .is_some_and(|saved| !saved.changes.is_empty() && Some(&saved.tree) != verified)
}

/// The worker has added some, or the run had closed, and a later run has taken its caches.
fn lacks_dependencies(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<bool> {
    let Some(round) = run.state.rounds.last() else { return Ok(false) };
    let has_lost_caches = run.state.delivery.reopened.is_some()
        && !worktrees.contract.setup.is_empty()
        && !worktrees.dirs(Side::Workspace).cache.exists();
    Ok(has_lost_caches
        || !round.verification.setup.is_empty()
            && setup::changes_dependencies(&run.change().diff_to(&round.verification.tree)?))
}

/// Runs one turn, passing on what the agent does and journaling the worker's session.
pub(super) fn ask(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    route: &Route,
    prompt: &str,
    answer_schema: &Value,
) -> Result<Turn> {
    let (contract, side) = (&worktrees.contract, Side::Workspace);
    let scratch = run.worktrees().join("agent");
    fs::create_private_dir(&scratch)?;
    let (session, stop) = (run.state.session.clone(), run.stop.clone());
    let fence = GuardConfig {
        scope: Scope::for_worker(contract)?,
        base: contract.base().clone(),
        top: fs::resolve(&worktrees.workspace.top)?,
        dir: fs::resolve(&run.trees().project_in_workspace())?,
        git_dir: worktrees.workspace.store.dir().to_owned(),
        writable: Vec::new(),
    };
    // A program of the user's own always has the network, and may be started by `npx` or `uvx`.
    let is_online = matches!(route.agent, Agent::Command(_));
    let sandbox =
        worktrees.sandbox(side, if is_online { Purpose::Check } else { Purpose::Agent })?;
    // The program and its commands pass files to each other through the temp folder.
    let temp = sandbox.env.get("TMPDIR").unwrap_or_default();
    let env = worktrees.isolation.user.clone().with("TMPDIR", temp);
    let assignment = Assignment {
        selfdex: &std::env::current_exe()?,
        role: Role::Worker,
        prompt,
        answer_schema,
        dir: &worktrees.project_in(side),
        env: &env,
        sandbox: &sandbox,
        fence: Some(&fence),
        model: route.model.as_deref(),
        effort: route.effort,
        max_subagents: contract.budget.subagents,
        deadline: contract.budget.timeout(),
        resume: session.as_deref(),
        scratch: &scratch,
        stop: &stop,
    };
    let record = |activity| match activity {
        Activity::Session(id) => run.append(Event::SessionOpened(id)),
        Activity::Tokens(tokens) => budget::spend(run, tokens),
        Activity::Doing(line) => {
            run.tell_doing(secret::mask_command(&line));
            Ok(())
        }
    };
    let turn_is_over = Stop::default();
    // Linking only saves space, and what it leaves half done costs a setup at worst.
    let (_, turn) = beside(
        || worktrees.link_downloads(&turn_is_over),
        || {
            let turn =
                recorded(|report| agent::take_turn(&route.agent, &assignment, report), record);
            turn_is_over.interrupt();
            turn
        },
    );
    turn
}

/// Runs a turn to its end, and then fails with the first error of `record`, if it had one.
fn recorded<T>(
    turn: impl FnOnce(&mut dyn FnMut(Activity)) -> Result<T>,
    mut record: impl FnMut(Activity) -> Result<()>,
) -> Result<T> {
    let mut first_error = None;
    let outcome = turn(&mut |activity| {
        if let Err(error) = record(activity) {
            first_error.get_or_insert(error);
        }
    });
    first_error.map_or(outcome, Err)
}

pub fn explain(code: Code, agent: &str, failure: &Failure) -> Finding {
    let message = match failure.kind {
        FailureKind::SignedOut => format!(
            "{agent} was refused by its provider. {}, then resume.",
            agent::sign_in_again(agent)
        ),
        FailureKind::UsageLimit => {
            format!("{agent} reached a usage limit. Resume when it has lifted.")
        }
        FailureKind::TimedOut => format!("{agent} did not finish within the contract's timeout."),
        FailureKind::Sandbox => format!("{agent} could not be confined."),
        FailureKind::Other => format!("{agent} failed."),
    };
    // The provider's first line goes in the message, since it may give the time of a reset.
    let (first, rest) =
        failure.message.trim().split_once('\n').unwrap_or((failure.message.trim(), ""));
    let lifts_at = agent::reset_time(&failure.message, &chrono::Local::now())
        .filter(|_| failure.kind == FailureKind::UsageLimit);
    Finding { lifts_at, ..Finding::new(code, format!("{message} ({first})")).with_detail(rest) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_append_does_not_hide_a_failed_one() {
        let turn = |report: &mut dyn FnMut(Activity)| {
            (1..=3).map(Activity::Tokens).for_each(report);
            Ok("done")
        };
        let fails_at_first = |activity| match activity {
            Activity::Tokens(3) => Ok(()),
            Activity::Tokens(tokens) => anyhow::bail!("disk full at {tokens}"),
            _ => unreachable!(),
        };
        assert_eq!(recorded(turn, fails_at_first).unwrap_err().to_string(), "disk full at 1");
        assert_eq!(recorded(turn, |_| Ok(())).unwrap(), "done");
    }
}
