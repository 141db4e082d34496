//! The checks on the base commit: whether a run can go on from them, and what a change is compared with.

mod cut_off;
mod reference;

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::event::Baseline;
use super::{LockedRun, Run, RunWorktrees, Update, verify};
use crate::analysis::toolchain::hidden_by_a_failure;
use crate::analysis::{Files, has_room_for_a_test};
use crate::contract::{Code, Finding, Proof, secret};
use crate::isolation::Need;
use crate::lang::{Class, names};
use crate::verify::baseline;
use crate::verify::checks::{Check, Outcome};
pub use reference::Reference;

pub fn check(run: &LockedRun<'_>, worktrees: &RunWorktrees, baseline: &mut Baseline) -> Result<()> {
    let contract = &worktrees.contract;
    let files = run.trees().files_at(contract.base())?;
    for command in &contract.checks {
        let shown = secret::mask_command(command);
        if run.part.is_some() && set_aside(run).contains(&shown) {
            continue;
        }
        let mut denials = worktrees.isolation.watch(run.lifecycle().open_log()?);
        let (check, unrun_step) = check_once(run, worktrees, command, &files, &mut denials)?;
        run.tell(Update::Result(format!("{shown}: {}", check.verdict())));
        let is_accepted = contract.unchecked.contains(&shown);
        if check.outcome != Outcome::Passed
            && (contract.optional_checks.contains(command)
                || is_accepted && !is_the_task(worktrees))
        {
            run.tell(Update::Result(
                "that check is set aside, and the gate will say so".to_owned(),
            ));
            baseline.set_aside.push(shown);
            continue;
        }
        if !is_accepted {
            let cut_off = cut_off::find(run, worktrees, command, &check, &denials)?;
            let objection = || baseline::objection(contract, &check, unrun_step.as_deref(), &files);
            let finding = cut_off.finding.or_else(|| {
                objection().filter(|_| !awaits_slices(run, worktrees, command, &check))
            });
            match finding {
                Some(finding) => baseline.stop_for(finding, &cut_off.needs),
                None => (cut_off.needs.iter().filter(|need| need.is_shown))
                    .for_each(|need| run.tell(Update::Result(need.to_string()))),
            }
        }
        baseline.checks.push(check);
        if !baseline.findings.is_empty() {
            return Ok(());
        }
    }
    baseline.findings.extend(finds_no_test(run, worktrees, &baseline.checks, &files));
    baseline.findings.extend(nothing_can_be_red(run, worktrees, &baseline.checks));
    worktrees.keep_builds()?;
    Reference::save(run, worktrees, &baseline.checks)
}

/// Also returns the step of the command that an old failure hides.
fn check_once(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    command: &str,
    base: &Files,
    log: &mut dyn Write,
) -> Result<(Check, Option<String>)> {
    let mut check =
        verify::check_twice_if_failed(run, worktrees, command, Check::at_baseline, log)?;
    let unrun_step = match check.outcome {
        Outcome::KnownFailures => hidden_by_a_failure(command, base),
        _ => None,
    };
    if unrun_step.is_some() {
        check.outcome = Outcome::Failed;
    }
    Ok((check, unrun_step))
}

fn is_the_task(worktrees: &RunWorktrees) -> bool {
    worktrees.contract.proof == Proof::RedGreen && !worktrees.contract.proof_is_inferred
}

/// A check may well need what the slices are about to write, or be one of those files.
fn awaits_slices(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    command: &str,
    check: &Check,
) -> bool {
    let is_unwritten = shlex::split(command).unwrap_or_default().iter().any(|word| {
        word.contains('/')
            && worktrees.contract.write.contains(Path::new(word.trim_start_matches("./")))
    });
    (run.part.is_some() || worktrees.contract.is_sliced())
        && (check.outcome != Outcome::CouldNotRun || is_unwritten)
}

/// In a project that has no test yet, a runner that finds none still shows that the code builds.
fn finds_no_test(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    checks: &[Check],
    files: &Files,
) -> Option<Finding> {
    let contract = &worktrees.contract;
    let is_empty = |check: &&Check| {
        check.execution.tests.found_none() && !contract.unchecked.contains(&check.execution.command)
    };
    let empty = checks.iter().find(is_empty)?;
    let is_test =
        |path: &str| Class::of(Path::new(path)) == Class::Test && !names::marks_package(path);
    if checks.iter().any(|check| check.execution.tests.any_passed())
        || contract.proof == Proof::Mutation
        || run.part.is_some()
        || contract.is_sliced()
    {
        return None;
    }
    files.paths().find(|path| is_test(path)).map(|test| {
        let message = format!(
            "`{}` finds no test on the base commit, although the project has some, such as {test}. Plan again with a `--check` that runs them.",
            empty.execution.command
        );
        Finding::new(Code::BaselineFailed, message)
    })
}

fn nothing_can_be_red(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    checks: &[Check],
) -> Option<Finding> {
    let contract = &worktrees.contract;
    let is_hopeless = contract.proof == Proof::RedGreen
        && run.part.is_none()
        && !has_room_for_a_test(contract.write.entries())
        && checks.iter().all(|check| {
            check.outcome == Outcome::Passed && check.execution.tests.failed.is_empty()
        });
    let message = "Nothing fails on the base commit, and the boundary has no room for a new test, so `red-green` \
         cannot hold. Plan again with a test file in `--write`, or with `--proof checks`.";
    is_hopeless.then(|| Finding::new(Code::BaselineFailed, message))
}

impl Baseline {
    /// Stops the run, and names the grants that may let a new one go on.
    pub(super) fn stop_for(&mut self, mut finding: Finding, needs: &[Need]) {
        finding.message.extend(needs.iter().map(|need| format!(" {need}")));
        self.findings.push(finding);
        self.wanted_flags =
            needs.iter().filter(|need| need.is_strong()).map(|need| need.grant.flag()).collect();
    }
}

pub(super) fn set_aside(run: &Run) -> &[String] {
    run.whole().state.baseline.as_ref().map_or(&[], |baseline| &baseline.set_aside)
}

/// All that a verification leaves unchecked, for the person at the gate.
pub(super) fn not_run(run: &Run) -> Vec<String> {
    let (contract, set_aside) = (&run.stored.contract, set_aside(run));
    let accepted = contract.unchecked.iter().filter(|name| !set_aside.contains(name));
    (set_aside.iter().map(|command| format!("{command} (it does not pass on the base commit)")))
        .chain(accepted.map(|name| format!("{name} (accepted as unchecked)")))
        .chain(contract.left_to_ci.iter().map(|step| secret::mask_command(step)))
        .collect()
}
