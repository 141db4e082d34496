//! The baseline's results in full. Its lists of tests are too long for the journal, so they have a
//! file of their own, which running the checks again can replace.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Kept, check_once};
use crate::contract::secret;
use crate::run::{LockedRun, RunWorktrees, setup};
use crate::sys::{ObjectId, fs};
use crate::verify::Listing;
use crate::verify::checks::Check;

/// The checks that a change has to pass.
#[derive(Clone)]
pub struct RequiredChecks {
    pub commands: Vec<String>,
    /// How each went on the base commit. A slice has none, since no failure of its checks is excused.
    pub baseline: Vec<Check>,
    /// Whether those results are an earlier run's.
    is_kept: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    base: ObjectId,
    checks: Vec<(Check, Listing)>,
    #[serde(default)]
    is_kept: bool,
}

impl RequiredChecks {
    pub fn load(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<Self> {
        let (mut commands, base) = (worktrees.contract.checks.clone(), worktrees.contract.base());
        let skipped = super::skipped_checks(run);
        commands.retain(|command| !skipped.contains(&secret::mask_command(command)));
        if run.is_slice() || commands.is_empty() {
            return Ok(Self { commands, baseline: Vec::new(), is_kept: false });
        }
        let mut baseline = Vec::new();
        let bytes = std::fs::read(file(run)).unwrap_or_default();
        if let Ok(stored) = serde_json::from_slice::<Stored>(&bytes)
            && stored.base == *base
            && stored.checks.len() == commands.len()
        {
            for (mut check, listing) in stored.checks {
                check.execution.tests.listing = listing;
                baseline.push(check);
            }
            return Ok(Self { commands, baseline, is_kept: stored.is_kept });
        }

        run.tell_result("the baseline has no list of tests, so it is taken again");
        Self::take(run, worktrees, &commands)
    }

    fn take(run: &LockedRun<'_>, worktrees: &RunWorktrees, commands: &[String]) -> Result<Self> {
        let none = Self { commands: Vec::new(), baseline: Vec::new(), is_kept: false };
        let required = none.and(run, worktrees, commands)?;
        Self::save(run, &required.baseline, false)?;
        Ok(required)
    }

    /// An earlier run's results never blame a change for more than its own new tests. So where
    /// they would, the baseline is taken again. Returns whether it has turned out otherwise.
    pub fn renew_if_blaming(
        &mut self,
        run: &LockedRun<'_>,
        worktrees: &RunWorktrees,
        seen: &[Check],
    ) -> Result<bool> {
        let fails_only_anew = |(now, then): (&Check, &Check)| {
            let (now, then) = (&now.execution.tests, &then.execution.tests);
            let is_new = |test: &&str| {
                then.listing.passed.as_ref().is_some_and(|old| !old.contains_key(*test))
            };
            let failed = now.failures_not_in(then);
            !failed.is_empty() && failed.iter().all(is_new)
        };
        if !self.is_kept || seen.is_empty() || seen.iter().zip(&self.baseline).any(fails_only_anew)
        {
            return Ok(false);
        }
        run.tell_result(
            "the baseline is an earlier run's, so it is taken again before the change is blamed",
        );
        Kept::forget_base(run, worktrees)?;
        let renewed = Self::take(run, worktrees, &self.commands)?;
        let earlier = std::mem::replace(self, renewed);
        let is_the_same = |(now, then): (&Check, &Check)| {
            let (a, b) = (&now.execution.tests, &then.execution.tests);
            now.outcome == then.outcome
                && (a.ran, &a.failed, &a.listing.passed) == (b.ran, &b.failed, &b.listing.passed)
        };
        Ok(!self.baseline.iter().zip(&earlier.baseline).all(is_the_same))
    }

    /// Adds checks, and runs each on the base commit.
    pub fn and(
        mut self,
        run: &LockedRun<'_>,
        worktrees: &RunWorktrees,
        commands: &[String],
    ) -> Result<Self> {
        let base = worktrees.contract.base();
        setup::require_success(run, &worktrees.stage(run, base)?)?;
        let files = run.trees().files_at(base)?;
        for command in commands {
            let (check, _) = check_once(run, worktrees, command, &files, &mut run.open_log()?)?;
            self.commands.push(command.clone());
            self.baseline.push(check);
        }
        Ok(self)
    }

    pub(super) fn save(run: &LockedRun<'_>, checks: &[Check], is_kept: bool) -> Result<()> {
        let checks =
            checks.iter().map(|check| (check.clone(), check.execution.tests.listing.clone()));
        let stored = Stored { base: run.base()?.clone(), checks: checks.collect(), is_kept };
        fs::replace(&file(run), serde_json::to_vec(&stored)?)
    }
}

/// The file lies among the run's trees, so that it is removed with them.
fn file(run: &LockedRun<'_>) -> PathBuf {
    run.worktrees().join("baseline.json")
}
