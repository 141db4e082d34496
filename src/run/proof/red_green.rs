//! Something fails on the base code, twice, and passes on the change.

use anyhow::Result;

use super::old_failures::NewlyPassing;
use super::split::TestsAndCode;
use super::trial::{Failure, Setting, Trial};
use super::{alone, refuted};
use crate::contract::Attempt;
use crate::sys::text;
use crate::verify::{Notice, NoticeCode};

const FLAKY: &str = "The new tests failed on the base code once and then passed, so they are flaky and show nothing.";

pub fn prove(
    trial: &Trial<'_>,
    split: &TestsAndCode,
    newly_passing: &[NewlyPassing],
    notices: &mut Vec<Notice>,
) -> Attempt<String> {
    if let Some(name) = steadily_fixed(trial, newly_passing)? {
        return Ok(format!("`{name}` failed on the base commit and passes now"));
    }
    if !split.has_tests {
        let why = "No test was added or changed, and nothing that failed on the base commit passes now. Add a test that \
             fails without this change. If no test can show it, a person may plan again with `--proof checks`.";
        return Err(refuted(why).into());
    }
    trial.run.tell_doing("running the new tests on the base code");
    match alone::find(trial, split)? {
        Some((failure, true)) => return Ok(account(trial, &failure, notices)),
        Some((_, false)) => return Err(refuted(FLAKY).into()),
        None => {}
    }
    let setting = split.with_old_code(&trial.seen.tree);
    let Some(failure) = trial.failure(&setting)? else {
        if let Some(corrected) = newly_passing.iter().find(|passing| passing.was_corrected(split)) {
            let name = corrected.name(trial);
            return Ok(format!("`{name}` no longer fails, but only because the tests changed"));
        }
        return match &split.new_module {
            Some(file) if more_tests_ran(trial) => Ok(format!(
                "the new tests are inside the new file {file}, so on the base code they are only a build error, and no assertion was seen to fail"
            )),
            _ => Err(refuted(why_not_red(trial, split)).into()),
        };
    };
    if !turns_green(trial, &failure) {
        let why = "The new tests that fail on the base code do not pass on the change: they are skipped or missing there.";
        return Err(refuted(why).into());
    }
    if !trial.fails_again(&setting, &failure)? {
        return Err(refuted(FLAKY).into());
    }
    Ok(account(trial, &failure, notices))
}

fn account(trial: &Trial<'_>, failure: &Failure, notices: &mut Vec<Notice>) -> String {
    if failure.check.only_lacks_names(&failure.against) {
        let message = "On the base code the new tests fail only because they use something new. They do not show that what was there before now behaves differently.";
        notices.push(Notice::new(NoticeCode::WeakProof, message));
    }
    format!("with the new tests on the base code, {}", trial.account(failure))
}

/// An old failure that the code has fixed, and that fails on the base commit when asked again.
fn steadily_fixed<'a>(
    trial: &'a Trial<'_>,
    newly_passing: &'a [NewlyPassing],
) -> Result<Option<&'a str>> {
    for of_one_check in newly_passing.chunk_by(|one, other| one.index == other.index) {
        let mut fixed = of_one_check.iter().filter(|passing| passing.is_fixed).peekable();
        let Some(first) = fixed.peek() else { continue };
        trial.run.tell_doing("making sure that it fails on the base commit");
        let again =
            trial.check(&Setting::of(trial.worktrees.contract.base()), first.index)?.execution;
        let fails = |newly_passing: &&NewlyPassing| match &newly_passing.test {
            Some(test) => again.tests.failed.contains_key(test),
            None => !again.exit.success(),
        };
        if let Some(steady) = fixed.find(fails) {
            return Ok(Some(steady.name(trial)));
        }
    }
    Ok(None)
}

fn turns_green(trial: &Trial<'_>, failure: &Failure) -> bool {
    let baseline = &trial.required.baseline[failure.index].execution.tests;
    let red = failure.check.execution.tests.failures_not_in(baseline);
    red.is_empty() || red.iter().any(|test| trial.seen.checks[failure.index].has_passed(test))
}

fn more_tests_ran(trial: &Trial<'_>) -> bool {
    let mut pairs = trial.required.baseline.iter().zip(&trial.seen.checks);
    pairs.any(|(before, after)| after.execution.tests.ran > before.execution.tests.ran)
}

fn why_not_red(trial: &Trial<'_>, split: &TestsAndCode) -> String {
    let results = Vec::from_iter(trial.seen.checks.iter().map(|check| &check.execution.tests));
    let mut passed =
        results.iter().flat_map(|tests| &tests.listing.passed).flat_map(|passed| passed.keys());
    let is_listed = results.iter().any(|tests| tests.were_reported())
        && results.iter().all(|tests| tests.listing.passed.is_some() || !tests.were_reported());
    let files = Vec::from_iter(
        split.test_files().map(|path| trial.run.in_project(path).display().to_string()),
    );
    let files = text::clip(&files.join(", "), 200).into_owned();
    let again = format!("selfdex plan --from {}", trial.run.id().short());
    let skipped = results.iter().flat_map(|tests| tests.listing.skipped.keys()).find(|test| {
        let mut before = trial.required.baseline.iter();
        split.may_hold(test)
            && before.all(|check| !check.execution.tests.listing.skipped.contains_key(*test))
    });
    if let Some(test) = skipped {
        format!(
            "The new test `{test}` never ran: it is skipped. Give it what it needs, as with `{again} --env NAME=VALUE`."
        )
    } else if more_tests_ran(trial) || passed.any(|test| split.may_hold(test)) {
        format!(
            "The new tests ran, and also pass on the base code, so they do not show that anything was fixed. Add one that \
             fails without this change. If no test can, a person may approve `{again} --proof checks`."
        )
    } else if is_listed {
        format!(
            "The new tests never ran: no check runs {files}. Name one that does, with `{again} --check CMD`."
        )
    } else {
        format!(
            "The checks also pass on the base code with the new tests, and do not name the tests that they ran. If none of \
             them runs {files}, name one that does, with `{again} --check CMD`."
        )
    }
}
