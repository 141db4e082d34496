//! The start and the end of a turn in the user's own session, for the stop gate.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::job::stop_gate::{Ruling, StopGate};
use crate::run::Failure;
use crate::store::Context;
use crate::sys::{Env, Stop, text};
use crate::view;

#[derive(Deserialize)]
pub struct TurnEvent {
    hook_event_name: EventName,
    cwd: PathBuf,
    #[serde(default)]
    session_id: String,
    #[serde(default)]
    stop_hook_active: bool,
    /// This is set for a subagent, whose turns the stop gate ignores.
    agent_id: Option<String>,
}

#[derive(Deserialize, PartialEq)]
enum EventName {
    UserPromptSubmit,
    Stop,
}

impl TurnEvent {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let event: Self = serde_json::from_slice(bytes).ok()?;
        (event.cwd.is_absolute() && event.agent_id.is_none()).then_some(event)
    }

    /// The reply, in a form that both Codex and Claude Code read. An error in Selfdex never keeps
    /// an agent from stopping.
    pub fn answer(&self, env: Env) -> Option<Value> {
        let context = Context::new(None, env, Stop::on_signals().ok()?).ok()?;
        match self.ruling(&context) {
            Ok(Ruling::Blocked(report)) => {
                Some(json!({"decision": "block", "reason": view::sent_back(&report)}))
            }
            Ok(ruling) => Some(json!({"systemMessage": view::let_go(&ruling)?})),
            // The `Stop` event that follows will meet the same error, and report it.
            Err(_) if self.hook_event_name == EventName::UserPromptSubmit => None,
            Err(error) => {
                let note = view::unreviewed(Some(&Failure::from(&error)));
                Some(json!({"systemMessage": text::printable(&note)}))
            }
        }
    }

    fn ruling(&self, context: &Context) -> Result<Ruling> {
        match (StopGate::at(context, &self.cwd, &self.session_id)?, &self.hook_event_name) {
            (Some(gate), EventName::Stop) => gate.rule(self.stop_hook_active),
            (Some(gate), EventName::UserPromptSubmit) => gate.begin_turn().map(|()| Ruling::Quiet),
            (None, _) => Ok(Ruling::Quiet),
        }
    }
}
