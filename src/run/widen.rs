//! What a run asks of a person, and the wider contract that grants it.

use std::path::Path;

use anyhow::{Context as _, Result};

use super::{LockedRun, Run, Stage, Status, Step, carry};
use crate::agent::{ReportStatus, WorkerReport};
use crate::analysis::zones;
use crate::contract::{Carried, Code, Contract, Frozen, Needs};
use crate::store::{Home, StoredContract};
use crate::sys::{Problem, text};

/// More than this is no oversight in the boundary, and would not fit one question.
const MAX_NEEDED: usize = 20;
/// A contract that is run again can close a circle of runs.
const MAX_WIDENINGS: usize = 100;
const MAX_QUESTION_CHARS: usize = 2000;

impl Run {
    /// What the worker says that it lacks, or has edited without leave. It is empty if nothing.
    pub fn needs(&self) -> Needs {
        let contract = &self.stored.contract;
        if contract.hunt.is_some() || self.is_slice() || self.status() == Status::Stopped {
            return Needs::default();
        }
        let mut needs = match self.blocked_report() {
            Some(report) => report.needs.clone(),
            None => {
                let refused = (self.state.findings.iter()).filter(|found| {
                    matches!(found.code, Code::OutOfBoundary | Code::ProtectedPath)
                });
                let write = refused.filter_map(|found| found.path.clone()).collect();
                Needs { write, ..Needs::default() }
            }
        };
        needs.write.retain(|file| !contract.is_protected(file));
        let in_repo = needs.write.iter().map(|file| self.subdir().join(Path::new(file)));
        needs.allow.extend(in_repo.flat_map(|file| zones::of(&file)));
        Some(needs.beyond(contract))
            .filter(|needs| needs.flags().len() <= MAX_NEEDED)
            .unwrap_or_default()
    }

    /// Fails if a wider contract has taken its workspace over, and names the run that has it now.
    pub fn require_latest(&self, home: &Home) -> Result<()> {
        let next = |run: &Run| Run::find(home, run.state.trees_passed_to.as_ref()?.as_str()).ok();
        let Some(latest) = std::iter::successors(next(self), next).take(MAX_WIDENINGS).last()
        else {
            return Ok(());
        };
        let cause = format!("run {} goes on as {}", self.id().short(), latest.id().short());
        let command =
            latest.report().next.unwrap_or(format!("selfdex show {}", latest.id().short()));
        Err(Problem::new(cause, format!("Go on with `{command}`.")).into())
    }

    pub fn question(&self) -> Option<String> {
        Some(text::clip(self.blocked_report()?.asks()?, MAX_QUESTION_CHARS).into_owned())
    }

    pub(super) fn blocked_report(&self) -> Option<&WorkerReport> {
        let report = self.state.turns.last()?.report.as_ref()?;
        (self.state.stage == Stage::Blocked(Step::Work) && report.status == ReportStatus::Blocked)
            .then_some(report)
    }
}

/// Saves a contract that differs from the run's only by `needs`, and by the work done so far.
pub fn widened(run: &LockedRun<'_>, needs: &Needs) -> Result<StoredContract> {
    let mut contract: Contract = (*run.stored.contract).clone();
    needs.grant_in(&mut contract)?;
    let carried = carry::edits_of(run)?.context("the run has no workspace to go on in")?;
    contract.base = Some(carried.base.clone());
    // A worker that was refused by verification had finished, and needs no further turn.
    contract.carried = Some(Carried { finished: run.blocked_report().is_none(), ..carried });
    contract.revisions.clone_from(&run.state.revisions);
    contract.slices = Default::default();
    let follows = Some(run.id().clone());
    let stored =
        StoredContract { contract: Frozen::new(&contract)?, follows, ..run.stored.clone() };
    stored.save(&run.context.home)?;
    Ok(stored)
}
