//! `selfdex_approve`

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, ToolCall};
use crate::contract::Approval;
use crate::mcp::consent::Question;
use crate::mcp::reply::Reply;
use crate::run::{LockedRun, Run, preflight};
use crate::view;

/// Ask the person to approve a contract for one run. Call it only after they have seen the plan
/// and want to go on. They read the contract in a form and type a confirmation; you cannot answer
/// for them. If it is refused, show them the command in `next` and stop.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    /// The contract's id, or the start of it.
    pub(super) id: String,
}

impl Tool for Approve {
    const NAME: &str = "selfdex_approve";
    const EFFECT: Effect = Effect::Mutates;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let run = call.find(&self.id)?;
        if run.state.is_open() {
            return Reply::report(&run.report());
        }
        preflight::require_base(&run)?;
        let contract = &run.stored.contract;
        // The phrase that the person types names each zone.
        let zones = Vec::from_iter(contract.allow.iter().copied());
        let consent = call.form_state.consent(question(&run), &call.context.env);
        let approval = match consent.and_then(|consent| Approval::grant(contract, consent, &zones))
        {
            Ok(approval) => approval,
            Err(refusal) => {
                let report = run.report().refused(vec![refusal]);
                return Reply::for_the_terminal(report, contract.approve_command());
            }
        };
        let mut locked = LockedRun::take(&call.context, &run, &())?;
        locked.approve(approval)?;
        Reply::report(&locked.report())
    }
}

fn question(run: &Run) -> Question {
    let zones = run.stored.contract.allow.iter().map(|zone| zone.as_str());
    let words = ["approve", Question::tag(run)].into_iter().chain(zones);
    let phrase = Vec::from_iter(words).join(" ");
    let subject = format!("{} {} {}", run.id(), run.number, run.state.stage.phase());
    let title = "Approve this contract for one run?";
    Question::titled(title, view::approval(&run.stored), phrase, subject)
}
