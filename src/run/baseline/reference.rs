//! The baseline's results in full. Its lists of tests are too long for the journal, so they have a
//! file of their own, which running the checks again can replace.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::contract::secret;
use crate::run::{LockedRun, RunWorktrees, Update, baseline, setup};
use crate::sys::{ObjectId, fs};
use crate::verify::Listing;
use crate::verify::checks::Check;

/// The checks that a change has to pass.
pub struct Reference {
    pub commands: Vec<String>,
    /// How each went on the base commit. A slice has none, since no failure of its checks is excused.
    pub checks: Vec<Check>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    base: ObjectId,
    checks: Vec<(Check, Listing)>,
}

impl Reference {
    pub fn load(run: &LockedRun<'_>, worktrees: &RunWorktrees) -> Result<Self> {
        let (mut commands, base) = (worktrees.contract.checks.clone(), worktrees.contract.base());
        commands
            .retain(|command| !baseline::set_aside(run).contains(&secret::mask_command(command)));
        if run.part.is_some() || commands.is_empty() {
            return Ok(Self { commands, checks: Vec::new() });
        }
        let stored =
            std::fs::read(file(run)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if let Some(Stored { checks, .. }) = stored
            .filter(|stored: &Stored| stored.base == *base && stored.checks.len() == commands.len())
        {
            let with_listing = |(mut check, listing): (Check, Listing)| {
                check.execution.tests.listing = listing;
                check
            };
            return Ok(Self { commands, checks: checks.into_iter().map(with_listing).collect() });
        }

        run.tell(Update::Result(
            "the baseline has no list of tests, so it is taken again".to_owned(),
        ));
        setup::require_success(run, &worktrees.stage(run, base)?)?;
        let files = run.trees().files_at(base)?;
        let check = |command: &String| {
            Ok(super::check_once(
                run,
                worktrees,
                command,
                &files,
                &mut run.lifecycle().open_log()?,
            )?
            .0)
        };
        let checks = commands.iter().map(check).collect::<Result<Vec<Check>>>()?;
        Self::save(run, worktrees, &checks)?;
        Ok(Self { commands, checks })
    }

    pub(super) fn save(
        run: &LockedRun<'_>,
        worktrees: &RunWorktrees,
        checks: &[Check],
    ) -> Result<()> {
        let checks =
            checks.iter().map(|check| (check.clone(), check.execution.tests.listing.clone()));
        let stored = Stored { base: worktrees.contract.base().clone(), checks: checks.collect() };
        fs::replace(&file(run), serde_json::to_vec(&stored)?)
    }
}

/// It goes when the run's trees do.
fn file(run: &LockedRun<'_>) -> PathBuf {
    run.worktrees().join("baseline.json")
}
