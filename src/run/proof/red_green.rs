//! Something fails on the base code, twice, and passes on the change.

use std::path::PathBuf;

use anyhow::Result;

use super::trial::{Setting, Trial};
use super::{Shown, refuted};
use crate::contract::Zone;
use crate::judge::checks::{Check, Outcome};
use crate::judge::{Change, Diff, holds_tests};
use crate::run::Update;
use crate::scan::syntax::suite::Suite;
use crate::scan::syntax::{self, Language};

pub fn prove(trial: &Trial<'_>, diff: &Diff) -> Result<Shown> {
    let split = Split::of(diff)?;
    let setting = Setting {
        tree: &trial.seen.tree,
        restored: &split.code,
        written: split.spliced.iter().map(|(path, text)| (path, text.as_str())).collect(),
    };
    if let Some(account) = mended(trial, diff, split.has_tests.then_some(&setting))? {
        return Ok(Ok(account));
    }
    if !split.has_tests {
        return Ok(refuted(
            "No test was added or changed, and no failing check was mended. Add a test that fails without this change.",
        ));
    }
    trial.run.tell(Update::Doing("running the new tests on the base code".to_owned()));
    Ok(match (trial.failure(&setting)?, &split.new_module) {
        (Some(failure), _) if trial.fails_again(&setting, &failure)? => {
            Ok(format!("with the new tests on the base code, {}", trial.account(&failure)))
        }
        (Some(_), _) => refuted(
            "The new tests failed on the base code once and then passed, so they are flaky and show nothing.",
        ),
        (None, Some(file)) if more_tests_ran(trial) => Ok(format!(
            "the new tests are inside the new file {file}, so on the base code they are only a build error, and no assertion was seen to fail"
        )),
        (None, _) => refuted(
            "The new tests also pass on the base code, or no check runs them, so they do not show that anything was mended.",
        ),
    })
}

/// A check or a test that failed at the baseline, still does when asked again, and passes now.
/// `new_tests` puts the changed tests, if there are any, on the base code.
fn mended(
    trial: &Trial<'_>,
    diff: &Diff,
    new_tests: Option<&Setting<'_>>,
) -> Result<Option<String>> {
    let pairs = trial.run.baseline_checks().iter().zip(&trial.seen.checks);
    for (index, (before, after)) in pairs.enumerate() {
        let (then, now) = (&before.execution.tests, &after.execution.tests);
        let is_green = matches!(before.outcome, Outcome::Failed | Outcome::KnownFailures)
            && after.outcome == Outcome::Passed;
        if !is_green
            && (before.outcome != Outcome::KnownFailures
                || then.failures_not_in(now).is_empty()
                || now.ran < then.ran)
        {
            continue;
        }
        trial.run.tell(Update::Doing("making sure that it fails on the base commit".to_owned()));
        let again = trial.check(&Setting::of(trial.ground.contract.base()), index)?.execution;
        let steady = then
            .failures_not_in(now)
            .into_iter()
            .find(|name| again.tests.failed.contains_key(*name));
        let account = match steady {
            _ if is_green && !again.exit.success() => {
                format!("`{}` failed on the base commit and passes now", again.command)
            }
            Some(test) => format!("`{test}` failed on the base commit and no longer does"),
            None => continue,
        };
        let is_mended = |check: Check| match steady {
            Some(test) => {
                matches!(check.outcome, Outcome::Passed | Outcome::KnownFailures)
                    && !check.execution.tests.failed.contains_key(test)
            }
            None => check.outcome == Outcome::Passed,
        };
        let caveat = match new_tests {
            _ if diff.changes.iter().all(is_test) => ", although only tests changed",
            Some(setting) if is_mended(trial.check(setting, index)?) => {
                ", but only because the tests changed: they pass on the base code too"
            }
            _ => "",
        };
        return Ok(Some(account + caveat));
    }
    Ok(None)
}

fn more_tests_ran(trial: &Trial<'_>) -> bool {
    let mut pairs = trial.run.baseline_checks().iter().zip(&trial.seen.checks);
    pairs.any(|(before, after)| after.execution.tests.ran > before.execution.tests.ran)
}

fn is_test(change: &Change) -> bool {
    change.touched().all(|it| holds_tests(&it.repo_path))
}

/// A change, parted into its tests, with what they need, and the rest.
#[derive(Default)]
struct Split {
    code: Vec<PathBuf>,
    /// Rust keeps unit tests in the file that they test: the old code, with the new tests.
    spliced: Vec<(PathBuf, String)>,
    /// A new Rust file with tests of its own, which no old code declares.
    new_module: Option<String>,
    has_tests: bool,
}

impl Split {
    fn of(diff: &Diff) -> Result<Self> {
        let mut split = Self::default();
        for change in &diff.changes {
            let is_manifest =
                change.touched().all(|it| Zone::of(&it.repo_path).contains(&Zone::Dependencies));
            if is_test(change) || is_manifest {
                split.has_tests |= !is_manifest;
                continue;
            }
            let rust = change
                .new
                .as_ref()
                .filter(|it| it.is_file() && it.path.extension().is_some_and(|it| it == "rs"));
            match (&change.old, rust) {
                (Some(old), Some(new)) if old.is_file() => {
                    let spliced = syntax::with_tests_of(&diff.text_of(old)?, &diff.text_of(new)?);
                    split.has_tests |= spliced.is_some();
                    split.spliced.extend(spliced.map(|text| (old.repo_path.clone(), text)));
                }
                (None, Some(new))
                    if Suite::parse(Language::Rust, &diff.text_of(new)?, false)
                        .is_some_and(|it| it.tests().next().is_some()) =>
                {
                    // It stays, for a `#[cfg(test)] mod` that names it. Nothing else of the old code can.
                    (split.has_tests, split.new_module) = (true, Some(change.summary.path.clone()));
                    if !new.path.ends_with("mod.rs") {
                        continue;
                    }
                }
                _ => {}
            }
            split.code.extend(change.touched().map(|it| it.repo_path.clone()));
        }
        Ok(split)
    }
}
