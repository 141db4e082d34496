//! The results of checks that all passed on a tree, so that a later run from it need not repeat them.
//!
//! They hold for the same commands, grants and toolchains. What no key can cover, such as the date
//! or a database's rows, is met by taking the baseline again before a change is blamed.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::contract::{Contract, digest};
use crate::run::change::Leavings;
use crate::run::{LockedRun, RunWorktrees, cache};
use crate::sys::{ObjectId, fs};
use crate::verify::checks::{Check, Outcome};
use crate::verify::{Execution, Listing};

/// For each project: enough for the bases and verified trees of several open runs.
const MAX_KEPT: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct Kept {
    executions: Vec<(Execution, Listing)>,
    pub leavings: Leavings,
    /// Whether the checks build into a cache, which only a baseline fills for the later rounds.
    builds: bool,
}

impl Kept {
    /// A file that cannot be read only costs a baseline.
    pub fn of_base(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<Option<Self>> {
        let tree = run.trees().objects().tree_of(worktrees.contract.base())?;
        let bytes = std::fs::read(file(run, worktrees, &tree)?).unwrap_or_default();
        let has_builds = !worktrees.builds()?.is_empty();
        Ok(serde_json::from_slice::<Self>(&bytes).ok().filter(|kept| has_builds || !kept.builds))
    }

    /// `command` has its passwords masked.
    pub fn check(&self, command: &str) -> Option<Check> {
        let (execution, listing) =
            self.executions.iter().find(|(kept, _)| kept.command == command)?;
        let mut execution = execution.clone();
        execution.tests.listing = listing.clone();
        Some(Check::at_baseline(execution))
    }

    /// The verification tree must be as these checks have left it.
    pub fn save(
        run: &LockedRun<'_>,
        worktrees: &RunWorktrees,
        tree: &ObjectId,
        checks: &[Check],
    ) -> Result<()> {
        // A kept failure would go on excusing its test, even if an outage had caused it.
        let is_clean = |check: &Check| {
            check.outcome == Outcome::Passed && check.execution.tests.failed.is_empty()
        };
        if run.is_slice() || checks.is_empty() || !checks.iter().all(is_clean) {
            return Ok(());
        }
        let with_listing =
            |check: &Check| (check.execution.clone(), check.execution.tests.listing.clone());
        let kept = Self {
            executions: checks.iter().map(with_listing).collect(),
            leavings: Leavings::of(&worktrees.verification)?,
            builds: !worktrees.builds()?.is_empty(),
        };
        let folder = cache::baselines(&run.context.home, run);
        fs::create_private_dir(&folder)?;
        fs::replace_cache(&file(run, worktrees, tree)?, serde_json::to_vec(&kept)?)?;
        let mut files = fs::list(&folder)?;
        files.sort_by_cached_key(|file| file.metadata().and_then(|found| found.modified()).ok());
        files.iter().rev().skip(MAX_KEPT).try_for_each(|file| fs::remove(file))
    }

    pub fn forget_base(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
        let tree = run.trees().objects().tree_of(worktrees.contract.base())?;
        fs::remove(&file(run, worktrees, &tree)?)
    }
}

fn file(run: &LockedRun<'_>, worktrees: &RunWorktrees, tree: &ObjectId) -> Result<PathBuf> {
    let Contract { setup, checks, junit, unchecked, grants, include, network, confinement, .. } =
        &**worktrees.contract;
    let commands = (setup, checks, junit, unchecked);
    let given = (grants, worktrees.isolation.passed(), include, network, confinement);
    let tools = (worktrees.isolation.toolchain_stamp(), env!("CARGO_PKG_VERSION"));
    let key = digest(serde_json::to_vec(&(tree, commands, given, tools))?);
    Ok(cache::baselines(&run.context.home, run).join(key))
}
