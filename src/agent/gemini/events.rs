//! Following a turn through the Gemini CLI's events. Unknown ones are ignored.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::SHELL_TOOL;
use crate::agent::output::{Tail, ToolInput, headline, mask};
use crate::agent::process::Process;
use crate::agent::shell::Shell;
use crate::agent::{Activity, Assignment, Failure, FailureKind, TurnResult, Usage};
use crate::sys::{Env, Exit};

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

pub struct EventReader<'a> {
    assignment: &'a Assignment<'a>,
    env: &'a Env,
    tools: &'a [&'a str],
    shell: Option<&'a Shell>,
    pub started: bool,
    /// The tool of each call that is under way.
    calls: BTreeMap<String, String>,
    /// What the model has said since its last call.
    said: Tail,
}

impl<'a> EventReader<'a> {
    pub fn new(
        assignment: &'a Assignment<'a>,
        env: &'a Env,
        tools: &'a [&'a str],
        shell: Option<&'a Shell>,
    ) -> Self {
        Self {
            assignment,
            env,
            tools,
            shell,
            started: false,
            calls: BTreeMap::new(),
            said: Tail::new(MAX_ANSWER),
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
                Ok(Event::Init { session_id, model }) => {
                    (self.started, usage.model) = (true, Some(model));
                    process.stderr.clear();
                    if self.assignment.is_resumable() {
                        watch(Activity::Session(session_id));
                    }
                }
                Ok(Event::Message { role, content }) if role == "assistant" => {
                    self.said.push(content.as_bytes());
                }
                Ok(Event::ToolUse { tool_id, tool_name, parameters }) => {
                    let line = ToolInput::describe(&tool_name, &parameters, self.assignment.dir);
                    watch(Activity::Doing(headline(&line, self.env)));
                    self.calls.insert(tool_id, tool_name);
                    self.said.clear();
                }
                Ok(Event::ToolResult { tool_id, status }) => {
                    let tool = self.calls.remove(&tool_id).filter(|_| status == "success");
                    tool.map_or(Ok(()), |tool| self.require_allowed(&tool))?;
                }
                Ok(Event::Result(result)) => {
                    count(&result.stats, usage);
                    watch(Activity::Tokens(result.stats.total_tokens));
                    outcome = Some(result);
                }
                Ok(Event::Message { .. }) | Err(_) => {}
            }
        };
        match (outcome, exit) {
            (Some(Outcome { status, .. }), Exit::Code(0)) if status == "success" => {
                Ok(self.said.text())
            }
            // Stderr is left out, since by now it is a stack trace.
            (Some(Outcome { error: Some(error), .. }), _) => {
                Err(Failure::new(kind_of(exit), mask(&error.message, self.env)).into())
            }
            _ => Err(Failure { kind: kind_of(exit), ..process.quit_early(exit) }.into()),
        }
    }

    /// Fails if a tool that we denied has run. The Gemini CLI does not list its tools, and an
    /// administrator's policy outranks ours.
    fn require_allowed(&self, tool: &str) -> TurnResult<()> {
        if !self.tools.contains(&tool) {
            let message = format!("it used the tool {tool} against the policy, and was ended");
            return Err(Failure::new(FailureKind::Sandbox, message).into());
        }
        self.shell.filter(|_| tool == SHELL_TOOL).map_or(Ok(()), Shell::require_used)
    }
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
