//! The guard, which allows or denies a tool call before an agent's program makes it. The stop
//! gate's events arrive through the same hook.
//!
//! The guard is early advice, never enforcement. It allows any call that it cannot understand.

mod consent;
mod destructive;
mod event;
mod files;
mod host;
mod patch;
mod shell;
mod stop;
mod worker;

use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sys::Env;
use event::Event;
use stop::TurnEvent;

const DEADLINE: Duration = Duration::from_secs(5);
const STACK_BYTES: usize = 16 << 20;

/// Why a call is refused, in words for the model.
type Denial = String;

enum Outcome {
    Denied(Denial),
    Turn(TurnEvent, Env),
}

/// Answers the event in `input`. It comes from a worker if `--fence` named a file, and else from
/// the user's own session.
pub fn answer(
    input: impl Read + Send + 'static,
    fence: Option<PathBuf>,
    env: Env,
) -> Option<Value> {
    let handle = move || {
        let bytes = event::read(input)?;
        match (Event::parse(&bytes), fence) {
            (Some(event), Some(fence)) => worker::check(&event, &fence, &env).map(Outcome::Denied),
            (Some(event), None) => host::check(&event, env).map(Outcome::Denied),
            (None, None) => Some(Outcome::Turn(TurnEvent::parse(&bytes)?, env)),
            (None, Some(_)) => None,
        }
    };
    // The check runs on a thread, so that a hang or a panic allows the call.
    let (sender, outcomes) = mpsc::channel();
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || drop(sender.send(handle()))).ok()?;
    match outcomes.recv_timeout(DEADLINE).ok()?? {
        // Codex and Claude Code read the same answer.
        Outcome::Denied(reason) => Some(json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }})),
        Outcome::Turn(turn, env) => turn.answer(env),
    }
}
