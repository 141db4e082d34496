//! The contract's setup in a fresh tree.
//!
//! It runs in the sandbox, with the network. It may need the user's registry credentials, so if it
//! fails there it runs once more as the user. That second try gets the user's own commit and empty
//! caches, and so meets nothing that an agent could have written.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::event::Baseline;
use super::fresh::{Copied, WorkspaceCopy, watch_reads};
use super::worktrees::lies_under;
use super::{LockedRun, RunWorktrees, Side, sharing};
use crate::analysis::zones;
use crate::contract::{Zone, secret};
use crate::isolation::{Need, Purpose};
use crate::sys::{Hint, ObjectId, beside, fs};
use crate::verify::baseline::Objection;
use crate::verify::{Diff, Execution, Runner};

pub(super) struct Outcome {
    pub executions: Vec<Execution>,
    /// What the sandbox kept from it, if it failed there.
    pub needs: Vec<Need>,
    pub ran_as_the_user: bool,
    /// The `core.hooksPath` that it set.
    pub hooks_path: Option<String>,
    /// The commit that was set up.
    pub commit: ObjectId,
}

/// Calls `take_baseline` if setup has succeeded in the verification tree, and sets the workspace up:
/// as a copy, or else by running setup there too.
pub fn with_workspace(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    (baseline, outcome): (&mut Baseline, Outcome),
    take_baseline: impl FnOnce(&mut Baseline) -> Result<()>,
) -> Result<()> {
    let contract = &worktrees.contract;
    baseline.hooks_path.clone_from(&outcome.hooks_path);
    if !note(baseline, outcome) {
        return Ok(());
    }
    // Before a replay an agent has been in the workspace, and its edits are still there.
    if run.state.delivery.replaying.is_some() || worktrees.has_nothing_to_set_up() {
        return take_baseline(baseline);
    }
    let copy = worktrees.list_for_workspace();
    let may_overlap = contract.reaches_no_service() && !baseline.setup_ran_as_user;
    let setup = may_overlap
        .then(|| confined_runner(run, worktrees, Side::Workspace, Purpose::Setup))
        .transpose()?;
    let mut log = Vec::new();
    let (is_set_up, taken) =
        beside(|| set_up_beside(worktrees, &copy, setup, &mut log), || take_baseline(baseline));
    run.open_log()?.write_all(&log)?;
    if !taken.and(is_set_up)? {
        worktrees.create(Side::Workspace, contract.base())?;
        note(baseline, set_up(run, worktrees, Side::Workspace, baseline.setup_ran_as_user)?);
    }
    // What setup does to tracked files, such as refreshing a lockfile, is not the agent's change.
    worktrees.workspace.check_out(contract.base())?;
    worktrees.reset_workspace_git(contract.base())?;
    baseline.by_products.note(run, &worktrees.workspace)
}

/// Makes the copy, and then runs `setup` if it is needed and given. Returns whether the workspace is set up.
fn set_up_beside(
    worktrees: &RunWorktrees,
    copy: &WorkspaceCopy<'_>,
    setup: Option<Runner>,
    log: &mut dyn Write,
) -> Result<bool> {
    let copied = copy.make()?;
    let Some(runner) = setup.filter(|_| copied == Copied::Downloads) else {
        return Ok(copied == Copied::All);
    };
    worktrees.add_from_checkout(Side::Workspace)?;
    let executions =
        until_one_fails(&worktrees.contract.setup, |command| runner.run(command, log))?;
    Ok(failure(&executions).is_none())
}

/// Returns whether setup has succeeded. If not, the run stops.
fn note(baseline: &mut Baseline, outcome: Outcome) -> bool {
    (baseline.setup, baseline.setup_ran_as_user) = (outcome.executions, outcome.ran_as_the_user);
    let Some(failed) = failure(&baseline.setup) else { return true };
    let message = format!(
        "The setup command `{}` failed ({}). Install what it needs and resume, or plan again with another `--setup`.{}",
        failed.command,
        failed.exit,
        failed.cause()
    );
    baseline.stop_for(Objection::new(message, None).with_detail(&failed.tail), &outcome.needs);
    false
}

/// The agent has no network, so it needs the dependencies that it has added. A failure here is
/// already among its findings.
pub fn again_in_workspace(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    sharing::end(run)?;
    let (edits, workspace) = (run.snapshot()?, &worktrees.workspace);
    workspace.reset_index(&edits)?;
    // A command such as `uv venv` refuses to make what is there already.
    let made = &run.state.baseline.by_products.folders_and_files;
    for path in workspace.untracked()?.iter().filter(|path| lies_under(path, made)) {
        fs::remove(&workspace.top.join(path))?;
    }
    worktrees.add_from_checkout(Side::Workspace)?;
    confined(run, worktrees, Side::Workspace, Purpose::Setup, &mut run.open_log()?)?;
    worktrees.fill_workspace(run, &edits)?;
    worktrees.reset_workspace_git(worktrees.contract.base())
}

pub fn require_success(run: &LockedRun<'_>, executions: &[Execution]) -> Result<()> {
    let Some(failed) = failure(executions) else { return Ok(()) };
    let error = anyhow::anyhow!("the setup command `{}` failed ({})", failed.command, failed.exit);
    Err(error)
        .hint(format!("See why with `selfdex show {} --log`, then try again.", run.id().short()))
}

pub(super) fn set_up(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    side: Side,
    needs_the_user: bool,
) -> Result<Outcome> {
    let (dirs, base) = (worktrees.dirs(side), worktrees.contract.base());
    let outcome = |executions, needs, ran_as_the_user, commit: &ObjectId| Outcome {
        executions,
        needs,
        ran_as_the_user,
        hooks_path: dirs.tree.hooks_path(),
        commit: commit.clone(),
    };
    let mut needs = Vec::new();
    if !needs_the_user {
        worktrees.add_from_checkout(side)?;
        let mut seen = worktrees.isolation.watch(run.open_log()?);
        let executions = confined(run, worktrees, side, Purpose::Setup, &mut seen)?;
        let Some(failed) = failure(&executions) else {
            return Ok(outcome(executions, needs, false, base));
        };
        let sandbox = worktrees.sandbox(side, Purpose::Setup)?;
        needs = worktrees.isolation.needs(&dirs, &sandbox, base, &failed.command, &seen);
        if let Some(why) = why_not_as_the_user(run, worktrees) {
            run.tell_result(format!("setup is not tried as you, since {why}"));
            return Ok(outcome(executions, needs, false, base));
        }
        run.tell_result("setup fails in the sandbox, so it starts over as you, with empty caches");
    }

    let trusted = run.trusted_commit().context("the run stands on no commit of yours")?;
    if trusted != run.top_level().base()? {
        run.import(trusted)?;
    }
    fs::remove(&dirs.cache)?;
    worktrees.create(side, trusted)?;
    worktrees.add_from_checkout(side)?;
    let env = worktrees.isolation.unconfined_env(&dirs)?;
    let (project, deadline) = (worktrees.project_in(side), worktrees.contract.budget.timeout());
    let runner = Runner::unconfined(&env, &project, deadline, &run.stop);
    let mut executions = run_commands(run, worktrees, side, &runner, &mut run.open_log()?)?;
    // Work that starts from other slices' or another run's may need what they added.
    let mut commit = trusted;
    if base != trusted
        && failure(&executions).is_none()
        && changes_dependencies(&Diff::between(
            &run.trees().objects(),
            run.subdir(),
            trusted,
            base,
        )?)
    {
        dirs.tree.check_out(base)?;
        executions = confined(run, worktrees, side, Purpose::Setup, &mut run.open_log()?)?;
        commit = base;
    }
    Ok(outcome(executions, needs, true, commit))
}

fn why_not_as_the_user(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Option<&'static str> {
    if worktrees.isolation.links_to_users_files() {
        Some("it could then write to what is granted to read")
    } else if run.trusted_commit().is_none() {
        Some("the run shares no commit with your branch")
    } else {
        None
    }
}

pub fn confined(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    side: Side,
    purpose: Purpose,
    log: &mut dyn Write,
) -> Result<Vec<Execution>> {
    run_commands(run, worktrees, side, &confined_runner(run, worktrees, side, purpose)?, log)
}

fn confined_runner(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    side: Side,
    purpose: Purpose,
) -> Result<Runner> {
    let (project, deadline) = (worktrees.project_in(side), worktrees.contract.budget.timeout());
    Ok(Runner::confined(worktrees.sandbox(side, purpose)?, &project, deadline, &run.stop))
}

fn run_commands(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    side: Side,
    runner: &Runner,
    log: &mut dyn Write,
) -> Result<Vec<Execution>> {
    if side == Side::Verification && !worktrees.contract.setup.is_empty() {
        watch_reads(&worktrees.verification)?;
    }
    until_one_fails(&worktrees.contract.setup, |command| {
        run.tell_doing(format!("setup ({}): {}", side.label(), secret::mask_command(command)));
        runner.run(command, log)
    })
}

fn until_one_fails(
    commands: &[String],
    mut execute: impl FnMut(&str) -> Result<Execution>,
) -> Result<Vec<Execution>> {
    let mut executions: Vec<Execution> = Vec::new();
    for command in commands {
        executions.push(execute(command)?);
        if failure(&executions).is_some() {
            break;
        }
    }
    Ok(executions)
}

pub fn changes_dependencies(diff: &Diff) -> bool {
    let mut touched = diff.changes.iter().flat_map(|change| change.touched());
    touched.any(|version| is_manifest(&version.repo_path))
}

pub(super) fn is_manifest(path: &Path) -> bool {
    zones::of(path).contains(&Zone::Dependencies)
}

pub fn failure(executions: &[Execution]) -> Option<&Execution> {
    executions.iter().find(|execution| !execution.exit.success())
}
