//! What a worker is told: the task, and all that has gone wrong so far.

use anyhow::Result;
use itertools::Itertools;

use super::{Run, Stage, State, baseline, hunt};
use crate::analysis::CommitStyle;
use crate::contract::{Agent, Code};
use crate::plan::{self, Feedback};
use crate::run::slices::brief;

const MAX_OLD_FAILURES: usize = 40;
const MAX_FINAL_FINDINGS: usize = 20;
const MAX_DEAD_ENDS: usize = 200;
const MAX_INHERITED_DEAD_ENDS: usize = 50;

/// The worker's prompt, with all that has gone wrong so far.
pub fn prompt(run: &Run) -> Result<String> {
    if run.stored.contract.hunt.is_some() {
        return hunt::prompt(run);
    }
    let mut findings = run.state.rounds.last().map(|round| round.findings()).unwrap_or_default();
    findings.extend(run.state.delivery.conflicts.clone());
    let checks = run.state.baseline.checks.iter();
    let old_failures = checks.flat_map(|check| check.execution.tests.failures());
    let feedback = Feedback {
        findings,
        old_failures: old_failures.take(MAX_OLD_FAILURES).collect(),
        skipped_checks: baseline::skipped_checks(run).to_vec(),
        dead_ends: dead_ends(run),
        revisions: Some(run.top_level().state.revisions.clone()),
        workspace: (run.stored.contract.agent == Agent::Manual)
            .then(|| run.trees().project_in_workspace()),
        slice: brief::slice_brief(run),
        subjects: example_subjects(run)?,
    };
    plan::handoff(&run.stored.contract, &feedback)
}

/// Only an agent that does the whole task proposes a subject.
fn example_subjects(run: &Run) -> Result<Vec<String>> {
    if run.is_slice() || run.stored.contract.agent == Agent::Manual {
        return Ok(Vec::new());
    }
    Ok(CommitStyle::of(&run.trees().objects(), run.base()?).examples())
}

/// The dead ends to tell a later run: the inherited ones, this run's own, and the findings that ended it.
pub(super) fn all_dead_ends(run: &Run) -> Vec<String> {
    let ended_by = run.state.findings.iter().filter(|finding| {
        finding.code != Code::AgentFailed && finding.code != Code::ReviewUnavailable
    });
    let mut all = [run.stored.contract.dead_ends.clone(), dead_ends(run)].concat();
    all.extend(ended_by.take(MAX_FINAL_FINDINGS).map(ToString::to_string));
    all.into_iter().tail(MAX_INHERITED_DEAD_ENDS).collect()
}

fn dead_ends(run: &Run) -> Vec<String> {
    let all = run.state.dead_ends().chain(brief::dead_ends_of_slices(run));
    all.unique().tail(MAX_DEAD_ENDS).collect()
}

/// The prompt of each slice that waits for a person's edits.
pub fn slice_prompts(run: &Run) -> Result<Vec<String>> {
    let slices = run.slices().begun()?;
    let open = slices.iter().filter(|slice| matches!(slice.state.stage, Stage::HandedOver(_)));
    open.map(prompt).collect()
}

impl State {
    /// What the worker reported, and what all but the last round found.
    pub(super) fn dead_ends(&self) -> impl Iterator<Item = String> {
        let reports = self.turns.iter().flat_map(|turn| &turn.report);
        let earlier = self.rounds.iter().dropping_back(1).flat_map(|round| round.findings());
        reports
            .flat_map(|report| report.dead_ends.clone())
            .chain(earlier.map(|finding| finding.to_string()))
    }
}
