//! Turning a task down so that it stays down, and taking that back.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{LockedRun, Run, Status, handoff};
use crate::contract::{Code, secret};
use crate::store::{Context, Fate, Memory, Offer};
use crate::sys::{Problem, fs};

/// What an id given to `reject` stands for.
pub enum Rejected {
    Contract(Box<Run>),
    Candidate(Decision),
}

#[derive(Serialize)]
pub struct Decision {
    pub candidate: String,
    pub title: String,
    pub rejected: bool,
}

pub fn reject(context: &Context, id: &str, why: Option<&str>) -> Result<Rejected> {
    let (subject, memory, candidate) = look_up(context, id)?;
    // This is written first, so that whoever sees the run closed also finds the task turned down.
    memory.set(&candidate, Some(Fate::Rejected { why: why.map(secret::mask) }))?;
    Ok(match subject {
        Rejected::Contract(run) => {
            let reason = why.map_or("Rejected.".to_owned(), |why| format!("Rejected: {why}"));
            Rejected::Contract(Box::new(LockedRun::stop_run(context, &run, &reason)?))
        }
        candidate => candidate,
    })
}

/// A rejected contract's run stays closed; its task is offered again.
pub fn undo_rejection(context: &Context, id: &str) -> Result<Rejected> {
    let (subject, memory, candidate) = look_up(context, id)?;
    if !matches!(memory.fates()?.get(&candidate), Some(Fate::Rejected { .. })) {
        let next_step = "`selfdex plan` names the candidates that are.";
        bail!(Problem::new(format!("{id} is not rejected"), next_step));
    }
    memory.set(&candidate, None)?;
    let title = match subject {
        Rejected::Contract(run) => run.stored.contract.task.title.clone(),
        Rejected::Candidate(decision) => decision.title,
    };
    Ok(Rejected::Candidate(Decision { candidate, title, rejected: false }))
}

/// Tells later plans how a closed run went. One that was merely cancelled says nothing.
pub(super) fn remember(context: &Context, run: &Run) -> Result<()> {
    let contract = &run.stored.contract;
    let agent_is_blocked =
        run.state.findings.iter().any(|finding| finding.code == Code::AgentBlocked);
    let fate = match run.status() {
        _ if contract.hunt.is_some() => return Ok(()),
        Status::Completed => {
            Fate::Finished { quotes: contract.task.evidence.iter().map(Fate::quote).collect() }
        }
        status if status == Status::Failed || agent_is_blocked => {
            Fate::Failed { dead_ends: handoff::all_dead_ends(run) }
        }
        _ => return Ok(()),
    };
    let (memory, candidate) =
        (Memory::of(&context.home, &contract.project.location), &contract.task.origin.candidate);
    let is_rejected = matches!(memory.fates()?.get(candidate), Some(Fate::Rejected { .. }));
    if is_rejected && run.status() == Status::Stopped {
        return Ok(());
    }
    for item in &contract.task.origin.items {
        memory.set(&item.candidate, Some(fate.clone()))?;
    }
    memory.set(candidate, Some(fate))
}

fn look_up<'a>(context: &'a Context, id: &str) -> Result<(Rejected, Memory<'a>, String)> {
    let offer = Memory::find_offer(&context.home, id, &fs::resolve(Path::new("."))?)?;
    match (Run::find(&context.home, id), offer) {
        (Ok(_), Some(_)) => {
            let cause = format!("both a contract and a candidate have an id that starts with {id}");
            Err(Problem::new(cause, "Type more of the id.").into())
        }
        (Ok(run), None) => {
            let contract = &run.stored.contract;
            let memory = Memory::of(&context.home, &contract.project.location);
            let candidate = contract.task.origin.candidate.clone();
            Ok((Rejected::Contract(Box::new(run)), memory, candidate))
        }
        (Err(_), Some(Offer { memory, id, title })) => {
            let decision = Decision { candidate: id.clone(), title, rejected: true };
            Ok((Rejected::Candidate(decision), memory, id))
        }
        (Err(no_contract), None) => Err(no_contract),
    }
}
