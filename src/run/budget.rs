//! The limits on repairs, tokens and time. What is spent is read from the journal, so a crash refills nothing.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::Result;

use super::{Event, LockedRun, Round, Run, Update};
use crate::sys::text;

const STUCK_AFTER: usize = 3;

/// What a run may still spend.
pub struct Budget<'a> {
    pub(super) run: &'a Run,
}

impl Budget<'_> {
    /// Why no further repair is granted, if none is.
    pub(super) fn why_not_repair(&self) -> Option<String> {
        let state = &self.run.state;
        if state.repairs >= self.run.stored.contract.budget.repairs {
            let repairs = text::count(state.repairs as usize, "repair");
            return Some(format!("The repair budget is spent: findings remain after {repairs}."));
        }
        let findings_of =
            |round: &Round| Vec::from_iter(round.findings().iter().map(ToString::to_string));
        let last = Vec::from_iter(state.rounds.iter().rev().take(STUCK_AFTER).map(findings_of));
        let is_stuck = state.turns.len() >= STUCK_AFTER
            && last.len() == STUCK_AFTER
            && last.iter().all(|findings| *findings == last[0]);
        is_stuck.then(|| {
            format!("The run is stuck: {STUCK_AFTER} rounds in a row had the same findings.")
        })
    }

    pub(super) fn tokens_are_spent(&self) -> bool {
        let budget = self.run.stored.contract.budget.tokens;
        budget.is_some_and(|budget| self.run.state.tokens() >= budget)
    }

    /// Whether the tokens or the time are used up.
    pub(super) fn is_spent(&self) -> bool {
        self.tokens_are_spent() || self.time_left() == Some(Duration::ZERO)
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        let budget = self.run.stored.contract.budget.total_seconds?;
        Some(Duration::from_secs(budget.saturating_sub(self.run.state.seconds)))
    }

    pub(super) fn which_budget_is_spent(&self) -> String {
        if self.tokens_are_spent() {
            format!("The token budget is spent: {} tokens were used.", self.run.state.tokens())
        } else {
            "The time budget is spent.".to_owned()
        }
    }
}

/// Records what the turn under way has cost so far, and stops the run if that is over its budget.
pub(super) fn spend(run: &mut LockedRun<'_>, tokens: u64) -> Result<()> {
    run.append(Event::Spent { tokens })?;
    run.tell(Update::Tokens(run.state.tokens()));
    if run.budget().tokens_are_spent() {
        run.stop.limit_to(Some(Duration::ZERO));
    }
    Ok(())
}

/// Touches a file each second until it is dropped, so that a step that dies has a known length.
pub(super) fn heartbeat(run: &LockedRun<'_>) -> Option<Sender<()>> {
    run.budget().time_left()?;
    let (file, (alive, dropped)) = (heartbeat_file(run), mpsc::channel());
    std::thread::spawn(move || {
        while dropped.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
            let _ = std::fs::write(&file, "");
        }
    });
    Some(alive)
}

pub(super) fn charge_for_crash(run: &mut LockedRun<'_>) -> Result<()> {
    let last_beat = heartbeat_file(run).metadata().and_then(|metadata| metadata.modified()).ok();
    let unrecorded = last_beat
        .zip(run.state.updated)
        .and_then(|(beat, event)| beat.duration_since(event.into()).ok());
    match unrecorded.map(|time| time.as_secs()).filter(|seconds| *seconds > 0) {
        Some(seconds) => run.append(Event::Lost { seconds }),
        None => Ok(()),
    }
}

fn heartbeat_file(run: &LockedRun<'_>) -> PathBuf {
    run.dir().join("pulse")
}
