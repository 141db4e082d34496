//! One turn of a hunting agent.

use anyhow::Result;

use super::{Claim, HuntEvent, brief};
use crate::contract::{Code, Finding, Hunt, secret};
use crate::run::event::WorkerTurn;
use crate::run::{Event, LockedRun, RunWorktrees, Step, work};
use crate::sys::text;

pub fn take_turn(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let contract = &worktrees.contract;
    let next = contract.hunters().nth(run.state.hunt.answers);
    // The last agent still has its session, so it is the one that tidies.
    let agent = next.or(contract.hunters().last()).unwrap_or(&contract.agent);
    let name = agent.name();
    let what = if next.is_some() { "hunts for bugs" } else { "tidies the test files" };
    run.begin(Step::Work, format!("{name} {what}"))?;

    let prompt = brief::prompt(run)?;
    let turn = work::ask(run, worktrees, &contract.slice_route(agent), &prompt, &Claim::schema())?;
    let claims = match turn.answer {
        Err(failure) => Err(work::explain(Code::AgentFailed, name, &failure)),
        Ok(_) if next.is_none() => Ok(Vec::new()),
        Ok(answer) => Claim::all_in(&answer, Hunt::MAX_FINDINGS).map_err(|why| {
            let message = format!("{name} did not end with its findings: {why}.");
            let tail = text::tail(&secret::mask(&answer), 10);
            Finding::new(Code::AgentFailed, message).with_detail(&tail)
        }),
    };
    run.save_edits()?;
    let turn = WorkerTurn { usage: turn.usage, report: None, stopped_by: claims.clone().err() };
    match claims {
        Ok(claims) if next.is_some() => {
            run.tell_result(format!("{name} reports {}", text::count(claims.len(), "finding")));
            run.append(Event::Hunt(HuntEvent::Answered { turn: Box::new(turn), claims }))
        }
        _ => run.append(Event::Worked(turn)),
    }
}
