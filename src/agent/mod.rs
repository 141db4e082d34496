//! Agents behind one interface: give one an assignment, get back a turn.

mod answer;
pub mod claude;
pub mod codex;
mod command;
mod environment;
mod gemini;
mod headless;
mod output;
mod process;
mod reset;
mod role;
pub mod shell;
mod transfer;
mod turn;
mod worktree;

use std::path::PathBuf;

use anyhow::{Result, bail};

pub use crate::contract::Role;
pub use answer::{ReportStatus, WorkerReport, parse_answer, strict_object};
pub use command::own_variables;
pub use environment::without_checkout;
pub use reset::reset_time;
pub use transfer::Transfer;
use turn::{Aborted, TurnResult};
pub use turn::{Activity, Assignment, Failure, FailureKind, GuardConfig, Subagent, Turn, Usage};

use crate::contract::Agent;
use crate::sys::{Env, Problem, Stop};

/// Finds out, without calling a model, whether the agent could take a turn on this machine.
pub fn preflight(agent: &Agent, env: &Env, stop: &Stop) -> Result<()> {
    match agent {
        Agent::Codex => codex::preflight(env, stop),
        Agent::Claude => claude::preflight(env, stop),
        Agent::Gemini => gemini::preflight(env),
        Agent::Command(agent) => Ok(command::program(agent, env).map(drop)?),
        Agent::Manual => Ok(()),
    }
}

/// Finds an agent's program. `install` is the next step for a user who lacks it.
pub fn find_program(name: &str, install: &str, env: &Env) -> Result<PathBuf, Problem> {
    env.find_program(name).ok_or_else(|| Problem::new(format!("{name} is not on PATH"), install))
}

/// The next step for a user whose agent was refused by its provider.
pub fn sign_in_again(agent: &str) -> String {
    let command = match agent {
        "codex" => "codex login",
        "claude" => claude::SIGN_IN,
        "gemini" => gemini::SIGN_IN,
        _ => return "Sign in again".to_owned(),
    };
    format!("Sign in again (`{command}`)")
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
        Agent::Claude => claude::take_turn(assignment, &mut usage, watch),
        Agent::Gemini => gemini::take_turn(assignment, &mut usage, watch),
        Agent::Command(agent) => command::take_turn(agent, assignment, watch),
        Agent::Manual => bail!("a person's turn cannot be run"),
    };
    let answer = match answer {
        Ok(answer) => Ok(answer),
        Err(Aborted::Agent(Failure { kind, message })) => {
            Err(Failure::new(kind, output::mask(&output::in_own_words(&message), assignment.env)))
        }
        Err(Aborted::Selfdex(error)) => return Err(error),
    };
    Ok(Turn { answer, usage })
}
