//! Where each slice stands.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::Begun;
use crate::contract::{Finding, keywords};
use crate::run::{Run, Stage, State, Step};

keywords! {
    pub enum SliceStatus {
        /// For another slice, or for its turn.
        Waiting = "waiting",
        Working = "working",
        Passed = "passed",
        Failed = "failed",
        /// The run closed before it was finished.
        Stopped = "stopped",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SliceReport {
    pub name: String,
    pub status: SliceStatus,
    pub after: Vec<String>,
    /// While there is still work to do in it.
    pub workspace: Option<PathBuf>,
    pub repairs: u32,
    pub tokens: u64,
}

pub(in crate::run) fn slice_reports(run: &Run) -> Vec<SliceReport> {
    let reports = run.stored.contract.slices.iter().map(|slice| {
        let state = run.state.slices.get(&slice.name).map(|slice| &slice.state);
        let status = slice_status(run, &slice.name);
        let is_open = status != SliceStatus::Passed && state.is_some_and(State::is_prepared);
        let slice_run = is_open.then(|| run.slices().get(&slice.name).ok()).flatten();
        SliceReport {
            name: slice.name.clone(),
            status,
            after: slice.after.clone(),
            workspace: slice_run.map(|slice_run| slice_run.trees().project_in_workspace()),
            repairs: state.map_or(0, |state| state.repairs),
            tokens: state.map_or(0, State::tokens),
        }
    });
    reports.collect()
}

pub(super) fn slice_status(run: &Run, name: &str) -> SliceStatus {
    match run.state.slices.get(name) {
        Some(begun) if begun.passed().is_some() => SliceStatus::Passed,
        Some(begun) if begun.is_blocked() => SliceStatus::Failed,
        _ if run.state.stage.is_closed() => SliceStatus::Stopped,
        None => SliceStatus::Waiting,
        Some(_) => SliceStatus::Working,
    }
}

impl Begun {
    fn is_blocked(&self) -> bool {
        matches!(self.state.stage, Stage::Blocked(_))
    }
}

impl State {
    /// The run rests with slices unfinished, and their findings are its own.
    pub(in crate::run) fn leave_slices(&mut self) {
        self.findings.clear();
        for (name, begun) in &self.slices {
            for finding in &begun.state.findings {
                let message = format!("Slice {name}: {}", finding.message);
                self.findings.push(Finding { message, ..finding.clone() });
            }
        }
        let is_blocked = self.slices.values().any(Begun::is_blocked);
        self.stage =
            if is_blocked { Stage::Blocked(Step::Slices) } else { Stage::HandedOver(Step::Slices) };
    }
}
