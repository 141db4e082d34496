//! The guard: a verdict on one tool call, before an agent program makes it.
//!
//! It is early advice, never enforcement. What it cannot understand, it lets pass.

mod consent;
mod destructive;
mod event;
mod files;
mod host;
mod options;
mod patch;
mod shell;
mod worker;

use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sys::Env;
use event::Event;

const DEADLINE: Duration = Duration::from_secs(5);
const STACK_BYTES: usize = 16 << 20;

/// Why a call is refused, in words for the model.
pub struct Denial(String);

impl Denial {
    /// Codex and Claude Code read the same answer.
    pub fn to_json(&self) -> Value {
        json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": self.0,
        }})
    }
}

/// Judges the event in `input`: a worker's if there is a fence file, or else a host's.
pub fn judge(
    input: impl Read + Send + 'static,
    fence: Option<PathBuf>,
    env: Env,
) -> Option<Denial> {
    let (sender, verdict) = mpsc::channel();
    // On a thread, so that a stall or a fault lets the call pass like anything else.
    let decide = move || {
        sender.send(Event::read(input).and_then(|event| match fence {
            Some(fence) => worker::judge(&event, &fence, &env),
            None => host::judge(&event, env),
        }))
    };
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(decide).ok()?;
    verdict.recv_timeout(DEADLINE).ok()?
}
