//! The baseline's results in full. Its lists of tests are too long for the journal, so they have a
//! file of their own, which running the checks again can replace.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::check_once;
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
}

#[derive(Serialize, Deserialize)]
struct Stored {
    base: ObjectId,
    checks: Vec<(Check, Listing)>,
}

impl RequiredChecks {
    pub fn load(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<Self> {
        let (mut commands, base) = (worktrees.contract.checks.clone(), worktrees.contract.base());
        let skipped = super::skipped_checks(run);
        commands.retain(|command| !skipped.contains(&secret::mask_command(command)));
        if run.is_slice() || commands.is_empty() {
            return Ok(Self { commands, baseline: Vec::new() });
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
            return Ok(Self { commands, baseline });
        }

        run.tell_result("the baseline has no list of tests, so it is taken again");
        let required = Self { commands: Vec::new(), baseline }.and(run, worktrees, &commands)?;
        Self::save(run, &required.baseline)?;
        Ok(required)
    }

    /// Whether a change would be judged the same by these results as by the baseline's.
    pub fn agree_with(&self, checks: &[Check]) -> bool {
        let is_the_same = |(one, other): (&Check, &Check)| {
            let (ours, theirs) = (&one.execution.tests, &other.execution.tests);
            one.outcome == other.outcome
                && (ours.ran, &ours.failed, &ours.listing)
                    == (theirs.ran, &theirs.failed, &theirs.listing)
        };
        checks.len() == self.baseline.len() && self.baseline.iter().zip(checks).all(is_the_same)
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

    pub(super) fn save(run: &LockedRun<'_>, checks: &[Check]) -> Result<()> {
        let checks =
            checks.iter().map(|check| (check.clone(), check.execution.tests.listing.clone()));
        let stored = Stored { base: run.base()?.clone(), checks: checks.collect() };
        fs::replace(&file(run), serde_json::to_vec(&stored)?)
    }
}

/// The file lies among the run's trees, so that it is removed with them.
fn file(run: &LockedRun<'_>) -> PathBuf {
    run.worktrees().join("baseline.json")
}
