//! The checks on the base commit: whether a run can go on from them, and what a change is compared with.

mod cut_off;
mod kept;
mod required;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::event::Baseline;
use super::{LockedRun, Run, RunWorktrees, Side, setup, verify};
use crate::analysis::toolchain::{hidden_by_a_failure, separate_steps};
use crate::analysis::{Files, has_room_for_a_test};
use crate::contract::{Proof, secret};
use crate::isolation::Need;
use crate::lang::{Class, names};
use crate::sys::text;
use crate::verify::baseline::{self, OTHER_CHECK, Objection};
use crate::verify::checks::{Check, Outcome};
pub use kept::Kept;
pub use required::RequiredChecks;

/// A check whose result is among the `kept` ones is judged by that, and does not run.
pub fn check(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    baseline: &mut Baseline,
    kept: Option<Kept>,
) -> Result<()> {
    let contract = &worktrees.contract;
    let files = run.trees().files_at(contract.base())?;
    // A person who asks for `red-green` may mean a failing check as the task itself.
    let must_turn_green = contract.proof == Proof::RedGreen && !contract.proof_is_inferred;
    for command in &contract.checks {
        let shown = secret::mask_command(command);
        if run.is_slice() && skipped_checks(run).contains(&shown) {
            continue;
        }
        let mut denials = worktrees.isolation.watch(run.open_log()?);
        let known = kept.as_ref().and_then(|kept| kept.check(&shown));
        let source = if known.is_some() { ", in an earlier run on these files" } else { "" };
        let (check, unrun_step) = match known {
            Some(check) => judged(check, command, &files),
            None => check_once(run, worktrees, command, &files, &mut denials)?,
        };
        run.tell_result(format!("{shown}: {}{source}", check.verdict()));
        let is_accepted = contract.unchecked.contains(&shown);
        if check.outcome != Outcome::Passed
            && (contract.optional_checks.contains(command) || is_accepted && !must_turn_green)
        {
            run.tell_result("that check is set aside, and the gate will say so");
            baseline.skipped_checks.push(shown);
            continue;
        }
        if !is_accepted {
            let cut_off = cut_off::find(run, worktrees, command, &check, &denials)?;
            let objection = || baseline::objection(contract, &check, unrun_step.as_deref(), &files);
            let objection = cut_off
                .objection
                .or_else(|| objection().filter(|_| !awaits_slices(run, command, &check)));
            match objection {
                Some(objection) => baseline.stop_for(objection, &cut_off.needs),
                None => (cut_off.needs.iter().filter(|need| need.is_shown))
                    .for_each(|need| run.tell_result(need.to_string())),
            }
        }
        if unrun_step.is_some() && !baseline.findings.is_empty() {
            let split = flags_to_split(worktrees, command, &files)?;
            if !split.is_empty() {
                baseline.wanted_flags.retain(|flag| flag != OTHER_CHECK);
                baseline.wanted_flags.extend(split);
            }
        }
        baseline.checks.push(check);
        if !baseline.findings.is_empty() {
            return Ok(());
        }
    }
    let objections =
        [finds_no_test(run, &baseline.checks, &files), nothing_can_be_red(run, &baseline.checks)];
    for objection in objections.into_iter().flatten() {
        baseline.stop_for(objection, &[]);
    }
    let millis = baseline.checks.iter().map(|check| check.execution.millis).sum();
    worktrees.keep_builds(&files, Duration::from_millis(millis))?;
    baseline.is_kept = kept.is_some();
    match kept {
        Some(kept) => baseline.by_products.add(run, kept.leavings),
        None if baseline.findings.is_empty() => {
            Kept::save(
                run,
                worktrees,
                &run.trees().objects().tree_of(contract.base())?,
                &baseline.checks,
            )?;
        }
        None => {}
    }
    if baseline.findings.is_empty() { RequiredChecks::save(run, &baseline.checks) } else { Ok(()) }
}

/// Takes a kept baseline again, since what no key covers may have changed, such as the date.
pub fn renewed(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<Baseline> {
    run.tell_result(
        "the baseline is an earlier run's, so it is taken again before the change is blamed",
    );
    Kept::forget_base(run, worktrees)?;
    let mut baseline = run.state.baseline.clone();
    (baseline.checks, baseline.skipped_checks) = Default::default();
    setup::require_success(run, &worktrees.stage(run, worktrees.contract.base())?)?;
    check(run, worktrees, &mut baseline, None)?;
    Ok(baseline)
}

/// Also returns the step of the command that an old failure hides.
fn check_once(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    command: &str,
    base: &Files,
    log: &mut dyn Write,
) -> Result<(Check, Option<String>)> {
    let check = verify::check_twice_if_failed(run, worktrees, command, Check::at_baseline, log)?;
    Ok(judged(check, command, base))
}

fn judged(mut check: Check, command: &str, base: &Files) -> (Check, Option<String>) {
    let unrun_step = match check.outcome {
        Outcome::KnownFailures => hidden_by_a_failure(command, base),
        _ => None,
    };
    if unrun_step.is_some() {
        check.outcome = Outcome::Failed;
    }
    (check, unrun_step)
}

/// The contract's checks as flags, with `command` taken apart into its steps if that can be done.
fn flags_to_split(worktrees: &RunWorktrees, command: &str, files: &Files) -> Result<Vec<String>> {
    let launcher = worktrees.isolation.launcher(&worktrees.dirs(Side::Verification))?;
    let Some(steps) = separate_steps(command, files, &launcher) else { return Ok(Vec::new()) };
    let others = worktrees.contract.checks.iter().filter(|check| *check != command);
    let flag =
        |check: &String| format!("--check {}", text::shell_word(&secret::mask_command(check)));
    Ok(steps.iter().chain(others).map(flag).collect())
}

/// A check may well need what the slices are about to write, or be one of those files.
fn awaits_slices(run: &Run, command: &str, check: &Check) -> bool {
    let contract = &run.stored.contract;
    let is_unwritten = shlex::split(command).unwrap_or_default().iter().any(|word| {
        word.contains('/') && contract.write.contains(Path::new(word.trim_start_matches("./")))
    });
    (run.is_slice() || contract.is_sliced())
        && (check.outcome != Outcome::CouldNotRun || is_unwritten)
}

/// In a project that has no test yet, a runner that finds none still shows that the code builds.
fn finds_no_test(run: &Run, checks: &[Check], files: &Files) -> Option<Objection> {
    let contract = &run.stored.contract;
    let is_empty = |check: &&Check| {
        check.execution.tests.found_none() && !contract.unchecked.contains(&check.execution.command)
    };
    let empty = checks.iter().find(is_empty)?;
    let is_test =
        |path: &str| Class::of(Path::new(path)) == Class::Test && !names::marks_package(path);
    if checks.iter().any(|check| check.execution.tests.any_passed())
        || contract.proof == Proof::Mutation
        || run.is_slice()
        || contract.is_sliced()
    {
        return None;
    }
    files.paths().find(|path| is_test(path)).map(|test| {
        let message = format!(
            "`{}` finds no test on the base commit, although the project has some, such as {test}. Plan again with a `--check` that runs them.",
            empty.execution.command
        );
        Objection::new(message, Some(OTHER_CHECK))
    })
}

fn nothing_can_be_red(run: &Run, checks: &[Check]) -> Option<Objection> {
    let contract = &run.stored.contract;
    let is_hopeless = contract.proof == Proof::RedGreen
        && !run.is_slice()
        && !has_room_for_a_test(contract.write.entries())
        && checks.iter().all(|check| {
            check.outcome == Outcome::Passed && check.execution.tests.failed.is_empty()
        });
    let message = "Nothing fails on the base commit, and the boundary has no room for a new test, so `red-green` \
         cannot hold. Plan again with a test file in `--write`, or with `--proof checks`.";
    is_hopeless.then(|| Objection::new(message, Some("--proof checks")))
}

impl Baseline {
    /// Stops the run, and names the flags that may let a new one go on. Grants come first.
    pub(super) fn stop_for(&mut self, Objection { mut finding, flag }: Objection, needs: &[Need]) {
        finding.message.extend(needs.iter().map(|need| format!(" {need}")));
        self.findings.push(finding);
        let grants = needs.iter().filter(|need| need.is_strong()).map(|need| need.grant.flag());
        let grants = Vec::from_iter(grants);
        self.wanted_flags.extend(if grants.is_empty() {
            Vec::from_iter(flag.map(str::to_owned))
        } else {
            grants
        });
    }
}

/// The checks that fail on the base commit, and so are not run on a change.
pub(super) fn skipped_checks(run: &Run) -> &[String] {
    &run.top_level().state.baseline.skipped_checks
}

/// All that a verification leaves unchecked, for the person at the gate.
pub(super) fn not_run(run: &Run) -> Vec<String> {
    let (contract, skipped) = (&run.stored.contract, skipped_checks(run));
    let accepted = contract.unchecked.iter().filter(|name| !skipped.contains(name));
    (skipped.iter().map(|command| format!("{command} (it does not pass on the base commit)")))
        .chain(accepted.map(|name| format!("{name} (accepted as unchecked)")))
        .chain(contract.left_to_ci.iter().map(|step| secret::mask_command(step)))
        .collect()
}
