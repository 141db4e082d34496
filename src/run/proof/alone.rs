//! Seeing the new tests fail on the base code without the rest of the suite.

use anyhow::Result;
use itertools::Itertools;

use super::split::TestsAndCode;
use super::trial::{Failure, Setting, Trial};
use crate::run::fresh::Builds;
use crate::run::narrow::Narrowing;
use crate::run::setup;
use crate::verify::checks::{Check, Outcome, Red};

/// With more, starting the runner for each may take longer than the suite.
const MAX_FILES: usize = 3;

/// A command that runs only changed tests of one check, and passes on the change.
struct Control {
    index: usize,
    command: String,
    on_the_change: Check,
}

/// A failure on the base code, and whether it showed a second time. `None` decides nothing: the
/// whole suite is asked next.
pub fn find(trial: &Trial<'_>, split: &TestsAndCode) -> Result<Option<(Failure, bool)>> {
    let paths = split.test_files().map(|path| trial.run.in_project(path).display().to_string());
    let paths = Vec::from_iter(paths);
    if paths.len() > MAX_FILES {
        return Ok(None);
    }
    let (files, old_code) =
        (trial.run.trees().files_at(&trial.seen.tree)?, split.with_old_code(&trial.seen.tree));
    let mut best: Option<(Control, Failure)> = None;
    'search: for (index, check) in trial.required.commands.iter().enumerate() {
        let Some(tests) = changed_tests(trial, split, index) else { continue };
        let narrowing = Narrowing::new(trial.worktrees, check, &files, tests)?;
        let by_file = paths.iter().filter_map(|path| narrowing.to_file(path));
        for command in by_file.chain(narrowing.to_titles()).unique() {
            let Some(control) = control(trial, index, command)? else { continue };
            let Some(found) = failure(trial, &old_code, &control)? else {
                continue;
            };
            let is_strongest = found.red == Red::Assertion;
            if best.as_ref().is_none_or(|(_, best)| found.red > best.red) {
                best = Some((control, found));
            }
            if is_strongest {
                break 'search;
            }
        }
    }
    let Some((control, first)) = best else { return Ok(None) };
    Ok(Some((first, failure(trial, &old_code, &control)?.is_some())))
}

/// Without this run on the change, a test that fails whenever it runs alone would count as red.
fn control(trial: &Trial<'_>, index: usize, command: String) -> Result<Option<Control>> {
    let ran = run(trial, &Setting::of(&trial.seen.tree), index, &command, None)?;
    let suite = trial.seen.checks[index].execution.tests.listing.passed.as_ref();
    // The command may have lost the check's selection, and so run tests that no check does.
    let is_in_suite = |ran: &Check| {
        let both = ran.execution.tests.listing.passed.as_ref().zip(suite);
        both.is_some_and(|(own, suite)| {
            !own.is_empty() && own.keys().all(|test| suite.contains_key(test))
        })
    };
    let passed = ran.filter(|ran| ran.has_no_new_failure() && is_in_suite(ran));
    Ok(passed.map(|on_the_change| Control { index, command, on_the_change }))
}

/// The check's new tests, or else those that the changed files may hold. `None` if there are none.
fn changed_tests<'a>(
    trial: &'a Trial<'_>,
    split: &TestsAndCode,
    index: usize,
) -> Option<Vec<&'a str>> {
    let passed = trial.seen.checks[index].execution.tests.listing.passed.as_ref()?;
    let before = trial.required.baseline[index].execution.tests.listing.passed.as_ref()?;
    let names = || passed.keys().map(String::as_str);
    let new = Vec::from_iter(names().filter(|test| !before.contains_key(*test)));
    let tests =
        if new.is_empty() { names().filter(|test| split.may_hold(test)).collect() } else { new };
    (!tests.is_empty()).then_some(tests)
}

fn failure(trial: &Trial<'_>, setting: &Setting<'_>, control: &Control) -> Result<Option<Failure>> {
    let Control { index, command, on_the_change } = control;
    let Some(check) = run(trial, setting, *index, command, Some(on_the_change))? else {
        return Ok(None);
    };
    let (suite, baseline) = (&trial.seen.checks[*index], &trial.required.baseline[*index]);
    let named = check.execution.tests.failures_not_in(&baseline.execution.tests);
    let turns_green =
        named.iter().any(|test| suite.has_passed(test) && on_the_change.has_passed(test));
    let does_not_build = check.outcome == Outcome::Failed && check.no_longer_builds(on_the_change);
    let red = check.red(on_the_change).filter(|_| turns_green || does_not_build);
    Ok(red.map(|red| Failure { red, index: *index, check, against: on_the_change.clone() }))
}

/// `None` if setup fails on those files.
fn run(
    trial: &Trial<'_>,
    setting: &Setting<'_>,
    index: usize,
    command: &str,
    against: Option<&Check>,
) -> Result<Option<Check>> {
    if setup::failure(&trial.stage(setting, Builds::AsTheyAre)?).is_some() {
        return Ok(None);
    }
    let against = against.unwrap_or(&trial.required.baseline[index]);
    Ok(Some(Check::after_change(trial.execute(index, command)?, Some(against))))
}
