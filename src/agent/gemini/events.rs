//! Following a turn through the Gemini CLI's events. Unknown ones are ignored.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::SHELL_TOOL;
use crate::agent::headless::Headless;
use crate::agent::output::{Tail, mask};
use crate::agent::shell::Shell;
use crate::agent::{Activity, Failure, FailureKind, TurnResult, Usage};
use crate::sys::Exit;

const MAX_ANSWER: usize = 1 << 20;
const NOT_SIGNED_IN: i32 = 41;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    Init { session_id: String, model: String },
    Message { role: String, content: String },
    ToolUse { tool_id: String, tool_name: String, parameters: Value },
    ToolResult { tool_id: String, status: String },
    Result(Outcome),
}

#[derive(Deserialize)]
struct Outcome {
    status: String,
    error: Option<Refusal>,
    #[serde(default)]
    stats: Stats,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    total_tokens: u64,
    models: BTreeMap<String, Stats>,
}

/// `tools` are the only ones that the model may use.
pub fn follow(
    turn: &mut Headless<'_>,
    tools: &[&str],
    shell: Option<&Shell>,
) -> TurnResult<String> {
    let (mut outcome, mut tool_of_call) = (None, BTreeMap::new());
    // The answer is what the model has said since its last call.
    let mut answer = Tail::new(MAX_ANSWER);
    let exit = loop {
        match turn.process.next_message()? {
            Ok(Event::Init { session_id, model }) => {
                turn.started = true;
                turn.process.stderr.clear();
                turn.note_session(session_id, model);
            }
            Ok(Event::Message { role, content }) if role == "assistant" => {
                answer.push(content.as_bytes())
            }
            Ok(Event::Message { .. }) => {}
            Ok(Event::ToolUse { tool_id, tool_name, parameters }) => {
                turn.note_call(&tool_name, &parameters);
                tool_of_call.insert(tool_id, tool_name);
                answer.clear();
            }
            Ok(Event::ToolResult { tool_id, status }) => {
                let tool = tool_of_call.remove(&tool_id).filter(|_| status == "success");
                tool.map_or(Ok(()), |tool| require_allowed(&tool, tools, shell))?;
            }
            Ok(Event::Result(result)) => {
                count(&result.stats, turn.usage);
                (turn.watch)(Activity::Tokens(result.stats.total_tokens));
                outcome = Some(result);
            }
            Err(exit) => break exit,
        }
    };
    match (outcome, exit) {
        (Some(Outcome { status, .. }), Exit::Code(0)) if status == "success" => Ok(answer.text()),
        // Stderr is left out, since by now it is a stack trace.
        (Some(Outcome { error: Some(error), .. }), _) => {
            Err(Failure::new(kind_of(exit), mask(&error.message, turn.process.env)).into())
        }
        _ => Err(Failure { kind: kind_of(exit), ..turn.process.quit_early(exit) }.into()),
    }
}

/// Fails if a tool that we denied has run. The Gemini CLI does not list its tools, and an
/// administrator's policy outranks ours.
fn require_allowed(tool: &str, allowed: &[&str], shell: Option<&Shell>) -> TurnResult<()> {
    if !allowed.contains(&tool) {
        let message = format!("it used the tool {tool} against the policy, and was ended");
        return Err(Failure::new(FailureKind::Sandbox, message).into());
    }
    shell.filter(|_| tool == SHELL_TOOL).map_or(Ok(()), Shell::require_used)
}

/// Records the usage. With the model `auto` the Gemini CLI calls several, and the one with the most
/// tokens is named.
fn count(stats: &Stats, usage: &mut Usage) {
    usage.tokens = Some(stats.total_tokens);
    let busiest = stats.models.iter().max_by_key(|(_, model)| model.total_tokens);
    if let Some((name, _)) = busiest {
        usage.model = Some(name.clone());
    }
}

/// The Gemini CLI exits with the HTTP status, of which only the last byte survives.
fn kind_of(exit: Exit) -> FailureKind {
    let kind = match exit {
        Exit::Code(NOT_SIGNED_IN) => Some(FailureKind::SignedOut),
        Exit::Code(code) => u16::try_from(code | 0x100).ok().and_then(FailureKind::of_status),
        Exit::Signal(_) | Exit::TimedOut => None,
    };
    kind.unwrap_or(FailureKind::Other)
}
