//! The tools that start, follow and end a run. None can do more than was approved.

use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, ToolCall, jobs};
use crate::job::Found;
use crate::mcp::reply::{Advice, Reply};
use crate::run::{self, LockedRun, Move, Phase, Rejected, Run, background};
use crate::view::{self, Handoff, Several};

/// Codex gives a tool 60 seconds unless it is told otherwise.
const MAX_WAIT_SECONDS: u64 = 50;

/// Start an approved contract's run, or resume one that is blocked, interrupted or red in CI. Selfdex's own
/// agent works in a separate worktree, then the change is checked and reviewed. It goes on in the
/// background, even if this session ends. Follow it with `selfdex_status`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// The contract's id, or the start of it.
    pub(super) id: String,
    /// The ids of more approved contracts. All are then worked through, a few at a time.
    #[serde(default)]
    pub(super) others: Vec<String>,
}

impl Tool for Start {
    const NAME: &str = "selfdex_run";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        if !self.others.is_empty() {
            let ids = [&self.id].into_iter().chain(&self.others);
            let runs = ids.map(|id| call.find(id)).collect::<Result<Vec<_>>>()?;
            let several = Several { runs: background::detach_all(&runs, &call.context)? };
            let advice = "Follow each with `selfdex_status`. One that is still `approved` waits for its turn.";
            return Reply::new(&several, several.page(), Advice::say(advice));
        }
        let run = call.find(&self.id)?;
        match run.state.stage.phase() {
            _ if run.is_moving() => standing(&run),
            Phase::Planned | Phase::Approved | Phase::Closed => detach(call, &run, Move::Run),
            _ => detach(call, &run, Move::Resume),
        }
    }
}

/// Check and review a run's workspace as it is now, after it was edited by hand. It goes on in
/// the background. Follow it with `selfdex_status`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// The contract's id, or the start of it.
    id: String,
}

impl Tool for Verify {
    const NAME: &str = "selfdex_verify";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        detach(call, &call.find(&self.id)?, Move::Verify)
    }
}

/// Wait until a run needs the person or a job ends, and say where it stands. If it is still moving
/// when the wait is over, call this again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {
    /// The id of the contract or job, or the start of it.
    id: String,
    /// How long to wait at most. The default and the limit are 50; 0 answers at once.
    wait_seconds: Option<u64>,
}

impl Tool for Status {
    const NAME: &str = "selfdex_status";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let timeout =
            Duration::from_secs(self.wait_seconds.unwrap_or(u64::MAX).min(MAX_WAIT_SECONDS));
        match call.find_any(&self.id)? {
            Found::Job(job) => jobs::reply(&job.wait(&call.context, timeout)?.report()),
            Found::Run(run) => standing(&background::wait(&run, &call.context, timeout)?),
        }
    }
}

/// Put on the record that the person turned a contract down.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reject {
    /// The contract's id, or the start of it.
    id: String,
    /// Their reason, if they gave one.
    why: Option<String>,
}

impl Tool for Reject {
    const NAME: &str = "selfdex_reject";
    const EFFECT: Effect = Effect::Destroys;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        match run::reject(&call.context, &self.id, self.why.as_deref())? {
            Rejected::Contract(run) => Reply::report(&run.report()),
            Rejected::Candidate(decision) => {
                let advice = Advice::say("Later plans leave it out.");
                Reply::new(&decision, view::decision(&decision), advice)
            }
        }
    }
}

/// End a run or a job, with its agents and checks, when the person asks. A run's edits are kept.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancel {
    /// The id of the contract or job, or the start of it.
    id: String,
}

impl Tool for Cancel {
    const NAME: &str = "selfdex_cancel";
    const EFFECT: Effect = Effect::Destroys;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        match call.find_any(&self.id)? {
            Found::Job(job) => jobs::reply(&job.cancel(&call.context)?.report()),
            Found::Run(run) => Reply::report(
                &LockedRun::stop_run(&call.context, &run, "Cancelled through MCP.")?.report(),
            ),
        }
    }
}

fn detach(call: &ToolCall, run: &Run, job: Move) -> Result<Reply> {
    match background::detach(run, &call.context, job) {
        Ok(()) => standing(&background::wait(run, &call.context, Duration::ZERO)?),
        refusal => Reply::report(&run.report_after(refusal)?),
    }
}

fn standing(run: &Run) -> Result<Reply> {
    match Handoff::of(run)? {
        Some(handoff) => Reply::new(&handoff, handoff.page(), Advice::after(&handoff.report)),
        None => Reply::report(&run.report()),
    }
}
