//! Following a turn through Claude Code's events. Unknown ones are ignored.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::launch::{ANSWER_TOOL, SHELL_TOOL};
use crate::agent::headless::Headless;
use crate::agent::shell::Shell;
use crate::agent::{Activity, Failure, FailureKind, TurnResult};
use crate::sys::Exit;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    System(System),
    Assistant { message: Message, error: Option<String> },
    User { message: ToolResults },
    Result(Outcome),
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
enum System {
    Init { session_id: String, model: String, tools: Vec<String>, mcp_servers: Vec<IgnoredAny> },
    ApiRetry { attempt: u32, error: String },
}

#[derive(Deserialize)]
struct Message {
    id: String,
    content: Vec<Block>,
    #[serde(default)]
    usage: Tokens,
}

#[derive(Deserialize)]
struct ToolResults {
    content: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    ToolResult {
        tool_use_id: String,
        #[serde(default)]
        is_error: bool,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Tokens {
    fn total(&self) -> u64 {
        let cached = [self.cache_creation_input_tokens, self.cache_read_input_tokens];
        let parts = [self.input_tokens, self.output_tokens].into_iter().chain(cached);
        parts.flatten().fold(0, u64::saturating_add)
    }
}

/// The final event. Its `subtype` is `success` even for a refused request, so only `is_error`
/// counts.
#[derive(Deserialize)]
struct Outcome {
    subtype: String,
    is_error: bool,
    api_error_status: Option<u16>,
    result: Option<String>,
    structured_output: Option<Value>,
    #[serde(default)]
    errors: Vec<String>,
    #[serde(default)]
    usage: Tokens,
}

/// `tools` are the only ones that the model may have.
pub fn follow(
    turn: &mut Headless<'_>,
    tools: &[&str],
    shell: Option<&Shell>,
) -> TurnResult<String> {
    let (mut outcome, mut refusal, mut commands) = (None, None, BTreeSet::new());
    // Each block of a message arrives as its own event, and repeats the message's token count.
    let mut counted_message = String::new();
    let exit = loop {
        match turn.process.next_message()? {
            Ok(Event::System(event)) => on_system(turn, event, tools)?,
            Ok(Event::Assistant { message, error }) => {
                refusal = error.as_deref().and_then(kind_of);
                if message.id != counted_message {
                    let tokens =
                        turn.usage.tokens.unwrap_or(0).saturating_add(message.usage.total());
                    (counted_message, turn.usage.tokens) = (message.id, Some(tokens));
                    (turn.watch)(Activity::Tokens(tokens));
                }
                for block in message.content {
                    if let Block::ToolUse { id, name, input } = block {
                        commands.extend((name == SHELL_TOOL).then_some(id));
                        turn.note_call(&name, &input);
                    }
                }
            }
            Ok(Event::User { message }) => {
                let ran_a_command = message.content.iter().any(|block| {
                    matches!(block, Block::ToolResult { tool_use_id, is_error }
                        if commands.remove(tool_use_id) && !is_error)
                });
                shell.filter(|_| ran_a_command).map_or(Ok(()), Shell::require_used)?;
            }
            Ok(Event::Result(result)) => {
                turn.usage.tokens = Some(result.usage.total());
                outcome = Some(result);
            }
            Err(exit) => break exit,
        }
    };
    match outcome {
        Some(outcome) if outcome.is_error => {
            let kind = outcome.api_error_status.and_then(FailureKind::of_status).or(refusal);
            let said =
                outcome.result.or(outcome.errors.into_iter().next()).unwrap_or(outcome.subtype);
            Err(turn.process.failure(kind.unwrap_or(FailureKind::Other), &said).into())
        }
        Some(outcome) if turn.started && exit == Exit::Code(0) => {
            let structured = outcome.structured_output.map(|value| value.to_string());
            Ok(structured.or(outcome.result).unwrap_or_default())
        }
        _ => Err(turn.process.quit_early(exit).into()),
    }
}

fn on_system(turn: &mut Headless<'_>, event: System, allowed: &[&str]) -> TurnResult<()> {
    match event {
        System::Init { session_id, model, mut tools, mcp_servers } => {
            turn.started = true;
            tools.retain(|tool| tool != ANSWER_TOOL && !allowed.contains(&tool.as_str()));
            tools.extend(mcp_servers.first().map(|_| "an MCP server".to_owned()));
            if !tools.is_empty() {
                let message = format!("Claude Code also started with {}", tools.join(", "));
                return Err(Failure::new(FailureKind::Sandbox, message).into());
            }
            turn.note_session(session_id, model);
        }
        // One retry may renew a sign-in. After that, Claude Code would retry a bad key for three
        // minutes.
        System::ApiRetry { attempt: 2.., error }
            if kind_of(&error) == Some(FailureKind::SignedOut) =>
        {
            return Err(Failure::new(FailureKind::SignedOut, error).into());
        }
        System::ApiRetry { error, .. } => turn.note_doing(&format!("trying again after {error}")),
    }
    Ok(())
}

fn kind_of(error: &str) -> Option<FailureKind> {
    match error {
        "authentication_failed" => Some(FailureKind::SignedOut),
        "rate_limit" | "billing_error" => Some(FailureKind::UsageLimit),
        _ => None,
    }
}
