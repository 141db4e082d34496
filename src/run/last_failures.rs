//! After a repair, the tests that failed run first. If one fails just as it did, the suite can wait.

use anyhow::Result;
use itertools::Itertools;

use super::baseline::RequiredChecks;
use super::narrow::{Narrowing, file_of};
use super::sealed::SealedFiles;
use super::{LockedRun, RunWorktrees};
use crate::contract::secret;
use crate::sys::ObjectId;
use crate::verify::checks::{Check, Outcome};

/// The failure that is still there, with the index of its check. `tree` must be staged, and is
/// staged again if there is none.
///
/// Only a failure of a whole check is tried, so the round after this one runs the whole check
/// again. A test that fails only when it runs alone thus costs one round at most.
pub fn still_there(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    required: &RequiredChecks,
    tree: &ObjectId,
) -> Result<Option<(usize, Check)>> {
    // The command could name the holdout's tests, and the last repair has no round after it.
    let has_no_repair_left = run.state.repairs >= worktrees.contract.budget.repairs;
    if SealedFiles::of(run).is_some() || has_no_repair_left {
        return Ok(None);
    }
    let last = run.state.rounds.last().map_or(&[][..], |round| &round.verification.checks);
    let is_whole_failure = |(then, command): (&Check, &String)| {
        then.outcome == Outcome::Failed && then.execution.command == secret::mask_command(command)
    };
    let index = last.iter().zip(&required.commands).position(is_whole_failure);
    let Some((index, baseline)) = index.and_then(|at| Some((at, required.baseline.get(at)?)))
    else {
        return Ok(None);
    };
    let then = &last[index].execution.tests;
    let mut failed = then.failures_not_in(&baseline.execution.tests);
    failed.retain(|test| then.errors.get(*test).is_some_and(|error| !error.is_empty()));

    let files = run.trees().files_at(tree)?;
    let narrowing = Narrowing::new(worktrees, &required.commands[index], &files, failed.clone())?;
    // Where several files fail, the worker learns more from the whole suite.
    let file = failed.iter().map(|test| file_of(test, &files)).dedup().exactly_one().ok();
    let command = file.and_then(|file| match file {
        Some(file) => narrowing.to_file(&file),
        None => narrowing.to_titles(),
    });
    let Some(command) = command.filter(|command| *command != required.commands[index]) else {
        return Ok(None);
    };

    let deadline = worktrees.contract.budget.timeout();
    let execution = worktrees.check(run, &command, deadline, &mut run.open_log()?)?;
    let now = Check::after_change(execution, Some(baseline));
    let is_the_same = |test: &&str| now.execution.tests.errors.get(*test) == then.errors.get(*test);
    if now.outcome == Outcome::Failed && failed.iter().any(is_the_same) {
        return Ok(Some((index, now)));
    }
    super::setup::require_success(run, &worktrees.stage(run, tree)?)?;
    Ok(None)
}
