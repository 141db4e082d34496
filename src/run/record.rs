//! The run record and `STATE.json`: views of the journal, rewritten whenever it grows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, FixedOffset};
use serde::Serialize;

use super::delivery::Delivery;
use super::event::{Commit, WorkerTurn};
use super::hunt::Conclusion;
use super::{Phase, Round, Run, SliceReport, State, Status, Step, listing};
use crate::contract::{Approval, Contract, ContractId, Finding, Revision, SCHEMA_VERSION};
use crate::run::slices::standing;
use crate::store::{Campaign, Context, LatestRun, StoredContract};
use crate::verify::checks::Check;
use crate::verify::{ChangedFile, Execution};

const TEMPLATE: &str = include_str!("record.md.j2");

#[derive(Serialize)]
struct Record<'a> {
    schema_version: u32,
    id: &'a ContractId,
    run: u32,
    phase: Phase,
    status: Status,
    updated: Option<DateTime<FixedOffset>>,
    project_id: &'a str,
    project_root: &'a Path,
    selected_candidate: &'a str,
    contract: Contract,
    approval: Option<&'a Approval>,
    approved_at: Option<DateTime<FixedOffset>>,
    setup: &'a [Execution],
    setup_ran_as_user: bool,
    /// The names of the user's variables that no command got.
    withheld_variables: &'a [String],
    baseline: &'a [Check],
    baseline_is_kept: bool,
    turns: &'a [WorkerTurn],
    slices: Vec<SliceRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hunt: Option<&'a Conclusion>,
    revisions: &'a [Revision],
    rounds: &'a [Round],
    /// Whether a model reviewed its own work.
    same_model: bool,
    /// Edits that were saved after the last verification.
    unverified: &'a [ChangedFile],
    repairs: u32,
    tokens: u64,
    /// The time of each step. Waiting for a person does not count.
    seconds: &'a BTreeMap<Step, u64>,
    findings: &'a [Finding],
    commit: Option<&'a Commit>,
    merged_into: Option<&'a str>,
    delivery: &'a Delivery,
    stop_reason: Option<&'a str>,
    next_candidate: Option<&'a str>,
}

#[derive(Serialize)]
struct SliceRecord<'a> {
    #[serde(flatten)]
    report: SliceReport,
    turns: &'a [WorkerTurn],
    rounds: &'a [Round],
}

impl<'a> SliceRecord<'a> {
    fn of(report: SliceReport, parent: &'a State) -> Self {
        let state = parent.slices.get(&report.name).map(|slice| &slice.state);
        Self {
            turns: state.map_or(&[], |state| &state.turns),
            rounds: state.map_or(&[], |state| &state.rounds),
            report,
        }
    }
}

#[derive(Serialize)]
struct OpenRun {
    id: ContractId,
    phase: Phase,
    status: Status,
    record: PathBuf,
    contract: Contract,
}

impl<'a> Record<'a> {
    fn of(run: &'a Run, status: Status) -> Self {
        let (state, stored) = (&run.state, &run.stored);
        Self {
            schema_version: SCHEMA_VERSION,
            id: run.id(),
            run: run.number,
            phase: state.stage.phase(),
            status,
            updated: state.updated,
            project_id: &stored.contract.project.id,
            project_root: &stored.project_dir,
            selected_candidate: &stored.selection,
            contract: stored.contract.fit_to_share(),
            approval: state.approval.as_ref().map(|(approval, _)| approval),
            approved_at: state.approval.as_ref().map(|(_, at)| *at),
            setup: &state.baseline.setup,
            setup_ran_as_user: state.baseline.setup_ran_as_user,
            withheld_variables: &state.baseline.withheld,
            baseline: &state.baseline.checks,
            baseline_is_kept: state.baseline.is_kept,
            turns: &state.turns,
            slices: standing::slice_reports(run)
                .into_iter()
                .map(|report| SliceRecord::of(report, state))
                .collect(),
            hunt: state.hunt.conclusion.as_ref(),
            revisions: &state.revisions,
            rounds: &state.rounds,
            same_model: same_model(run),
            unverified: match (&state.saved, state.rounds.last()) {
                _ if stored.contract.hunt.is_some() => &[],
                (Some(saved), Some(round)) if saved.tree == round.verification.tree => &[],
                (saved, _) => saved.as_ref().map_or(&[], |saved| &saved.changes),
            },
            repairs: state.repairs,
            tokens: state.tokens(),
            seconds: &state.seconds_by_step,
            findings: &state.findings,
            commit: state.commit.as_ref(),
            merged_into: state.merged_into.as_deref(),
            delivery: &state.delivery,
            stop_reason: state.stop_reason.as_deref(),
            next_candidate: stored.next_candidate.as_deref(),
        }
    }
}

/// Whether a model reviewed its own work. Agents that name no model are compared by their names.
fn same_model(run: &Run) -> bool {
    let slices = run.state.slices.values().map(|slice| (&slice.contract, &slice.state));
    let parts = Vec::from_iter(slices.chain([(&*run.stored.contract, &run.state)]));
    let rounds = parts.iter().flat_map(|(_, state)| &state.rounds);
    let mut reviews = rounds.flat_map(|round| &round.reviews);
    reviews.any(|review| {
        review.review.is_some()
            && parts.iter().any(|(contract, state)| {
                state.turns.iter().any(|turn| {
                    turn.usage.model == review.usage.model
                        && (turn.usage.model.is_some() || review.reviewer == contract.agent.name())
                })
            })
    })
}

pub fn publish(context: &Context, run: &Run, status: Status) -> Result<()> {
    let Some(opening) = &run.state.opening else {
        return Ok(());
    };
    let root = context.root_at(&opening.root);
    root.write_record(&opening.record, TEMPLATE, &Record::of(run, status))?;
    root.write_state(|| {
        let listed = listing::all_open(&context.home)?.0.into_iter().filter_map(|other| {
            Some(OpenRun {
                id: other.id().clone(),
                phase: other.state.stage.phase(),
                status: if other.id() == run.id() { status } else { other.status() },
                record: other.state.opening.filter(|theirs| theirs.root == opening.root)?.record,
                contract: other.stored.contract.fit_to_share(),
            })
        });
        Ok(listed.collect())
    })
}

pub fn note_as_latest(context: &Context, run: &Run) -> Result<()> {
    let Some(opening) = &run.state.opening else {
        return Ok(());
    };
    let latest = LatestRun {
        id: Some(run.id().to_string()),
        status: Some(run.status().to_string()),
        project_key: Some(run.stored.contract.project.key.clone()),
        artifact_path: Some(opening.record.display().to_string()),
        summary: Some(run.stored.contract.task.title.clone()),
    };
    Campaign::set_latest_run(&context.root_at(&opening.root), &latest)
}

/// A record of a plan alone. It starts no run.
pub fn record_plan(context: &Context, stored: &StoredContract) -> Result<PathBuf> {
    let root = context.root();
    let record = root.claim_record(&stored.contract.project.key, &stored.contract.task.title)?;
    let planned = Run::planned(&context.home, stored.clone(), 0);
    root.write_record(&record, TEMPLATE, &Record::of(&planned, Status::Open))?;
    Ok(root.dir().join(record))
}
