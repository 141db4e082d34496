//! Following a turn through Claude Code's events. Unknown ones are ignored.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::launch::{ANSWER_TOOL, Launch, SHELL_TOOL};
use crate::agent::output::{ToolInput, headline};
use crate::agent::process::Process;
use crate::agent::shell::Shell;
use crate::agent::{Activity, Assignment, Failure, FailureKind, TurnResult, Usage};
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

pub struct EventReader<'a> {
    assignment: &'a Assignment<'a>,
    launch: &'a Launch,
    shell: Option<&'a Shell>,
    pub started: bool,
    /// The id of the last message whose tokens were counted. Each block of a message arrives as its
    /// own event, and repeats the token count.
    counted: String,
    commands: BTreeSet<String>,
    refusal: Option<FailureKind>,
}

impl<'a> EventReader<'a> {
    pub fn new(
        assignment: &'a Assignment<'a>,
        launch: &'a Launch,
        shell: Option<&'a Shell>,
    ) -> Self {
        Self {
            assignment,
            launch,
            shell,
            started: false,
            counted: String::new(),
            commands: BTreeSet::new(),
            refusal: None,
        }
    }

    pub fn follow(
        &mut self,
        process: &mut Process<'_>,
        usage: &mut Usage,
        watch: &mut dyn FnMut(Activity),
    ) -> TurnResult<String> {
        let mut outcome = None;
        let exit = loop {
            let line = match process.next_line()? {
                Ok(line) => line,
                Err(exit) => break exit,
            };
            match serde_json::from_slice(&line) {
                Ok(Event::System(event)) => self.on_system(event, usage, watch)?,
                Ok(Event::Assistant { message, error }) => {
                    self.refusal = error.as_deref().and_then(kind_of);
                    self.on_message(message, usage, watch);
                }
                Ok(Event::User { message }) => self.on_tool_results(&message.content)?,
                Ok(Event::Result(result)) => {
                    usage.tokens = Some(result.usage.total());
                    outcome = Some(result);
                }
                Err(_) => {}
            }
        };
        match outcome {
            Some(outcome) if outcome.is_error => Err(self.failure(outcome, process).into()),
            Some(outcome) if self.started && exit == Exit::Code(0) => {
                let structured = outcome.structured_output.map(|value| value.to_string());
                Ok(structured.or(outcome.result).unwrap_or_default())
            }
            _ => Err(process.quit_early(exit).into()),
        }
    }

    fn on_system(
        &mut self,
        event: System,
        usage: &mut Usage,
        watch: &mut dyn FnMut(Activity),
    ) -> TurnResult<()> {
        match event {
            System::Init { session_id, model, mut tools, mcp_servers } => {
                self.started = true;
                tools.retain(|tool| tool != ANSWER_TOOL && !self.launch.tools.contains(&&**tool));
                tools.extend(mcp_servers.first().map(|_| "an MCP server".to_owned()));
                if !tools.is_empty() {
                    let message = format!("Claude Code also started with {}", tools.join(", "));
                    return Err(Failure::new(FailureKind::Sandbox, message).into());
                }
                usage.model = Some(model);
                if self.assignment.is_resumable() {
                    watch(Activity::Session(session_id));
                }
            }
            // One retry may renew a sign-in. After that, Claude Code would retry a bad key for
            // three minutes.
            System::ApiRetry { attempt: 2.., error }
                if kind_of(&error) == Some(FailureKind::SignedOut) =>
            {
                return Err(Failure::new(FailureKind::SignedOut, error).into());
            }
            System::ApiRetry { error, .. } => {
                let line = format!("trying again after {error}");
                watch(Activity::Doing(headline(&line, &self.launch.env)));
            }
        }
        Ok(())
    }

    fn on_message(&mut self, message: Message, usage: &mut Usage, watch: &mut dyn FnMut(Activity)) {
        if message.id != self.counted {
            let tokens = usage.tokens.unwrap_or(0).saturating_add(message.usage.total());
            (self.counted, usage.tokens) = (message.id, Some(tokens));
            watch(Activity::Tokens(tokens));
        }
        for block in message.content {
            if let Block::ToolUse { id, name, input } = block {
                self.commands.extend((name == SHELL_TOOL).then_some(id));
                let line = ToolInput::describe(&name, &input, self.assignment.dir);
                watch(Activity::Doing(headline(&line, &self.launch.env)));
            }
        }
    }

    fn on_tool_results(&mut self, blocks: &[Block]) -> TurnResult<()> {
        let ran_a_command = blocks.iter().any(|block| {
            matches!(block, Block::ToolResult { tool_use_id, is_error }
                if self.commands.remove(tool_use_id) && !is_error)
        });
        self.shell.filter(|_| ran_a_command).map_or(Ok(()), Shell::require_used)
    }

    fn failure(&self, outcome: Outcome, process: &Process<'_>) -> Failure {
        let kind = (outcome.api_error_status.and_then(FailureKind::of_status)).or(self.refusal);
        let said = outcome.result.or(outcome.errors.into_iter().next());
        process.failure(kind.unwrap_or(FailureKind::Other), &said.unwrap_or(outcome.subtype))
    }
}

fn kind_of(error: &str) -> Option<FailureKind> {
    match error {
        "authentication_failed" => Some(FailureKind::SignedOut),
        "rate_limit" | "billing_error" => Some(FailureKind::UsageLimit),
        _ => None,
    }
}
