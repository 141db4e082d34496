//! Agents behind one interface: give one an assignment, get back a turn.

mod answer;
pub mod codex;
mod command;
mod environment;
mod output;
mod role;
mod turn;

use anyhow::{Result, bail};

pub use answer::{ReportStatus, WorkerReport, parse_answer};
pub use environment::without_checkout;
pub use role::Role;
pub use turn::{Activity, Assignment, Failure, FailureKind, Fence, Subagent, Turn, Usage};

use crate::contract::Agent;
use crate::sys::{Env, Stop};

/// Finds out, without calling a model, whether the agent could take a turn on this machine.
pub fn preflight(agent: &Agent, env: &Env, stop: &Stop) -> Result<()> {
    match agent {
        Agent::Codex => codex::preflight(env, stop),
        Agent::Command(agent) => command::preflight(agent, env),
        Agent::Manual => Ok(()),
    }
}

/// Runs the agent until it answers, fails or is out of time. It has ended when this returns.
///
/// What the agent or its provider does wrong is a [`Failure`] inside the turn. An error is a
/// request to stop, or a fault of our own.
pub fn take_turn(
    agent: &Agent,
    assignment: &Assignment<'_>,
    watch: &mut dyn FnMut(Activity),
) -> Result<Turn> {
    let mut usage = Usage::default();
    let answer = match agent {
        Agent::Codex => codex::take_turn(assignment, &mut usage, watch),
        Agent::Command(agent) => command::take_turn(agent, assignment, watch),
        Agent::Manual => bail!("a person's turn cannot be run"),
    };
    let answer = match answer {
        Ok(answer) => Ok(answer),
        Err(error) => {
            let Failure { kind, message } = error.downcast()?;
            Err(Failure::new(kind, output::mask(&message, assignment.env)))
        }
    };
    Ok(Turn { answer, usage })
}
