//! What an agent is given for one turn, and what Selfdex saw of that turn.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Role;
use crate::contract::Effort;
use crate::sys::sandbox::Sandbox;
use crate::sys::{Env, ObjectId, Stop, Stopped};
use crate::verify::policy::Scope;

pub struct Assignment<'a> {
    pub role: Role,
    pub prompt: &'a str,
    /// The JSON Schema that the answer is asked to follow. Nothing makes the agent follow it.
    pub answer_schema: &'a serde_json::Value,
    /// The project root inside a worktree.
    pub dir: &'a Path,
    /// The environment of the agent's own process. It still holds the API key.
    pub env: &'a Env,
    /// What the agent's commands may reach, and their variables. Codex enforces it with its own sandbox.
    pub sandbox: &'a Sandbox,
    /// A worker's write boundary, so that a patch outside it is refused before it is applied.
    pub fence: Option<&'a GuardConfig>,
    pub model: Option<&'a str>,
    /// Overrides the role's own effort.
    pub effort: Option<Effort>,
    pub max_subagents: u32,
    pub deadline: Duration,
    /// A worker's earlier session to go on with, which had the same `dir` and `scratch`.
    pub resume: Option<&'a str>,
    /// A private folder that outlives the turn, and that the agent's commands cannot write.
    pub scratch: &'a Path,
    /// Selfdex's own program, which the agent's program calls as its hook and its shell.
    pub selfdex: &'a Path,
    pub stop: &'a Stop,
}

impl Assignment<'_> {
    /// Only a worker resumes a session. Every other role starts without earlier context.
    pub(super) fn is_resumable(&self) -> bool {
        self.role == Role::Worker
    }

    /// Prefixes a prompt that starts with `/` or `?`, which an agent's program would run as one of
    /// its own commands.
    pub(super) fn prompt_as_text(&self) -> String {
        let is_like_a_command = self.prompt.trim_start().starts_with(['/', '?']);
        let lead = if is_like_a_command { "Request: " } else { "" };
        format!("{lead}{}", self.prompt)
    }

    pub(super) fn session_to_resume(&self) -> Option<&str> {
        self.resume.filter(|_| self.is_resumable())
    }
}

/// What `selfdex hook` needs to check a worker's patch. Its paths have no symlinks in them.
#[derive(Clone, Serialize, Deserialize)]
pub struct GuardConfig {
    pub scope: Scope,
    pub base: ObjectId,
    /// The top of the workspace.
    pub top: PathBuf,
    /// The project root, at or below the top.
    pub dir: PathBuf,
    /// The store that the workspace was checked out from.
    pub git_dir: PathBuf,
    /// Where scratch files may go. The adapter fills it in from its sandbox.
    pub writable: Vec<PathBuf>,
}

impl GuardConfig {
    /// The name of the file that holds this value, in the turn's scratch folder.
    pub(super) const FILE: &str = "fence.json";
}

/// Progress that is reported during a turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Activity {
    /// The session's id. It is reported before the model is called, so that a crashed turn can be
    /// resumed.
    Session(String),
    /// One short line, such as "running cargo test".
    Doing(String),
    /// All tokens of this turn so far, subagents included.
    Tokens(u64),
}

#[derive(Debug, Clone)]
pub struct Turn {
    /// The agent's last message, unchecked.
    pub answer: Result<String, Failure>,
    pub usage: Usage,
}

/// Who did the work of one turn, and what it cost.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub model: Option<String>,
    /// The tokens of this turn alone, without subagents. `None` if the agent does not report them.
    pub tokens: Option<u64>,
    pub subagents: Vec<Subagent>,
}

impl Usage {
    pub fn total_tokens(&self) -> u64 {
        let subagents = self.subagents.iter().map(|subagent| subagent.tokens);
        subagents.fold(self.tokens.unwrap_or(0), u64::saturating_add)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Subagent {
    pub role: String,
    /// The name that the worker gave the task. Codex does not disclose the full request.
    pub task: String,
    pub tokens: u64,
    /// The first things it did, a line each.
    pub activity: Vec<String>,
}

/// A turn that ended without an answer. The run can go on later.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The error as the provider or the program worded it.
    pub message: String,
}

pub(super) type TurnResult<T> = Result<T, Aborted>;

/// Why a turn could not go on.
#[derive(Debug, derive_more::From)]
pub(super) enum Aborted {
    Agent(Failure),
    /// A request to stop, or a fault of our own.
    Selfdex(anyhow::Error),
}

impl Aborted {
    pub(super) fn not_started(error: anyhow::Error) -> Self {
        match Stopped::causing(&error) {
            Some(_) => Self::Selfdex(error),
            None => Failure::not_started(error).into(),
        }
    }
}

impl From<std::io::Error> for Aborted {
    fn from(error: std::io::Error) -> Self {
        Self::Selfdex(error.into())
    }
}

/// Outside a turn, as in the doctor, an agent's failure is an error like any other.
impl From<Aborted> for anyhow::Error {
    fn from(aborted: Aborted) -> Self {
        match aborted {
            Aborted::Agent(failure) => Self::msg(failure.message),
            Aborted::Selfdex(error) => error,
        }
    }
}

impl Failure {
    pub(super) fn not_started(why: impl std::fmt::Display) -> Self {
        Self::new(FailureKind::Other, format!("{why:#}"))
    }

    pub(super) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    SignedOut,
    UsageLimit,
    TimedOut,
    /// The sandbox did not start, or is not the one that was asked for.
    Sandbox,
    Other,
}

impl FailureKind {
    pub(super) fn of_status(http_status: u16) -> Option<Self> {
        match http_status {
            401 => Some(Self::SignedOut),
            429 => Some(Self::UsageLimit),
            _ => None,
        }
    }
}
