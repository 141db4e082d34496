//! What the worker says of its own work. People are shown it first, and it proves nothing.

use schemars::JsonSchema;
use serde::Serialize;

use super::Run;
use crate::agent::{ReportStatus, WorkerReport};
use crate::sys::text;

const MAX_ITEMS: usize = 10;
const MAX_CHARS: usize = 1500;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Account {
    pub agent: String,
    /// Whether it gave up. What it had edited by then is verified all the same.
    pub is_blocked: bool,
    pub summary: String,
    /// What it could not do or could not check.
    pub not_done: Vec<String>,
    pub risks: Vec<String>,
}

impl Run {
    /// The report of the worker's last turn. An earlier one would describe other code.
    pub fn worker_report(&self) -> Option<&WorkerReport> {
        match self.state.turns.last() {
            Some(turn) => turn.report.as_ref(),
            None => self.state.takeover.as_ref()?.report.as_ref(),
        }
    }

    pub fn account(&self) -> Option<Account> {
        let report = self.worker_report()?;
        let clip = |words: &String| text::clip(words.trim(), MAX_CHARS).into_owned();
        let list = |items: &[String]| items.iter().take(MAX_ITEMS).map(clip).collect();
        Some(Account {
            agent: self.stored.contract.agent.name().to_owned(),
            is_blocked: report.status == ReportStatus::Blocked,
            summary: clip(&report.summary),
            not_done: list(&report.not_done),
            risks: list(&report.risks),
        })
    }
}
