//! Running the checks on a tree that is neither the base nor the change, to see them fail.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::run::baseline::RequiredChecks;
use crate::run::fresh::Builds;
use crate::run::{LockedRun, RunWorktrees, Verification, setup};
use crate::sys::ObjectId;
use crate::verify::Execution;
use crate::verify::checks::{Check, Red};

pub struct Trial<'a> {
    pub run: &'a LockedRun<'a>,
    pub worktrees: &'a RunWorktrees,
    pub required: &'a RequiredChecks,
    pub seen: &'a Verification,
}

/// A tree, with some of its files put back to the base commit and others written over.
pub struct Setting<'a> {
    pub tree: &'a ObjectId,
    pub restored: &'a [PathBuf],
    /// From the top of the repository. Each is a regular file of the tree.
    pub written: Vec<(&'a PathBuf, &'a str)>,
}

impl<'a> Setting<'a> {
    pub fn of(tree: &'a ObjectId) -> Self {
        Self { tree, restored: &[], written: Vec::new() }
    }
}

/// The check that failed most tellingly.
pub struct Failure {
    pub red: Red,
    pub index: usize,
    pub check: Check,
    /// The result that it is told apart from.
    pub against: Check,
}

impl Trial<'_> {
    /// The first `count` checks, in order, since one may build what the next needs.
    pub fn checks(&self, setting: &Setting<'_>, count: usize) -> Result<Vec<Check>> {
        if let Some(failed) = setup::failure(&self.stage(setting, Builds::OfTheBaseline)?) {
            return Ok(vec![Check::unbuilt(failed.clone()); count]);
        }
        let check = |(index, baseline): (usize, &Check)| {
            let execution = self.execute(index, &self.required.commands[index])?;
            Ok(Check::after_change(execution, Some(baseline)))
        };
        self.required.baseline.iter().enumerate().take(count).map(check).collect()
    }

    /// Returns the commands of setup, if they had to run.
    pub fn stage(&self, setting: &Setting<'_>, builds: Builds) -> Result<Vec<Execution>> {
        self.worktrees.stage_with(self.run, &self.tree_of(setting)?, builds)
    }

    /// Runs `command` in place of the check at `index`, on what is staged.
    pub fn execute(&self, index: usize, command: &str) -> Result<Execution> {
        let (baseline, good) = (&self.required.baseline[index], &self.seen.checks[index]);
        // A planted fault may never end.
        let slowest = Duration::from_millis(baseline.execution.millis.max(good.execution.millis));
        let deadline =
            self.worktrees.contract.budget.timeout().min(slowest * 5 + Duration::from_secs(60));
        self.worktrees.check(self.run, command, deadline, &mut self.run.open_log()?)
    }

    fn tree_of(&self, setting: &Setting<'_>) -> Result<ObjectId> {
        let verification = &self.worktrees.verification;
        let tree = verification.tree_taking(
            setting.tree,
            self.worktrees.contract.base(),
            setting.restored,
        )?;
        let written = setting.written.iter().map(|(path, text)| ((*path).clone(), *text));
        verification.tree_writing(&tree, &Vec::from_iter(written))
    }

    /// A linter objects to code that was put together by machine, so where some checks are known
    /// to run tests, only those count.
    pub fn failure(&self, setting: &Setting<'_>) -> Result<Option<Failure>> {
        let runs_tests = |check: &Check| check.execution.tests.were_reported();
        let good = &self.seen.checks;
        let counts = |index: usize| runs_tests(&good[index]) || !good.iter().any(runs_tests);
        let needed = (0..good.len()).rfind(|index| counts(*index)).map_or(0, |last| last + 1);
        let checks = self.checks(setting, needed)?.into_iter().zip(&self.required.baseline);
        let failures = checks.enumerate().filter(|(index, _)| counts(*index)).filter_map(
            |(index, (check, baseline))| {
                Some(Failure { red: check.red(baseline)?, index, check, against: baseline.clone() })
            },
        );
        Ok(failures.max_by_key(|failure| failure.red))
    }

    /// One check, after those before it.
    pub fn check(&self, setting: &Setting<'_>, index: usize) -> Result<Check> {
        let check = self.checks(setting, index + 1)?.pop();
        check.ok_or_else(|| anyhow::anyhow!("the contract has no check"))
    }

    /// A failure that comes only now and then shows nothing.
    pub fn fails_again(&self, setting: &Setting<'_>, failure: &Failure) -> Result<bool> {
        Ok(self.check(setting, failure.index)?.red(&failure.against).is_some())
    }

    /// Such as "`pytest` fails on an assertion, in test_a".
    pub fn account(&self, failure: &Failure) -> String {
        let (baseline, execution) = (&failure.against, &failure.check.execution);
        let names = execution.tests.failures_not_in(&baseline.execution.tests).join(", ");
        let names = crate::sys::text::clip(&names, 200);
        let how = match failure.red {
            Red::Assertion => format!("on an assertion, in {names}"),
            Red::Error => format!("on an error and not on an assertion, in {names}"),
            Red::Build => {
                "only with a build or import error, so no assertion was seen to fail".to_owned()
            }
            Red::Hang => "by not ending in time".to_owned(),
            Red::Unnamed => {
                format!("({}), and does not say whether on an assertion", execution.exit)
            }
        };
        format!("`{}` fails {how}", execution.command)
    }
}
