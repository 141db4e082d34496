//! A `PreToolUse` event, as Codex and Claude Code send it.

use std::io::{self, Read};
use std::path::PathBuf;

use serde::Deserialize;

const MAX_BYTES: u64 = 16 << 20;

pub struct Event {
    /// Codex gives the session's folder for a shell command, even one that runs elsewhere.
    pub cwd: PathBuf,
    pub call: ToolUse,
}

pub enum ToolUse {
    Shell(String),
    Patch(String),
    Write(String),
}

#[derive(Deserialize)]
struct Sent {
    hook_event_name: String,
    cwd: PathBuf,
    tool_name: String,
    tool_input: Input,
}

#[derive(Deserialize)]
struct Input {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
}

pub fn read(mut input: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (&mut input).take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    // The rest is drained, since the sender would report a closed pipe as a broken hook.
    io::copy(&mut input, &mut io::sink()).ok()?;
    Some(bytes)
}

impl Event {
    /// `None` for anything but a tool call of a known kind.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let sent: Sent = serde_json::from_slice(bytes).ok()?;
        let Input { command, file_path } = sent.tool_input;
        let call = match sent.tool_name.as_str() {
            "Bash" => ToolUse::Shell(command?),
            "apply_patch" => ToolUse::Patch(command?),
            "Edit" | "MultiEdit" | "NotebookEdit" | "Write" => ToolUse::Write(file_path?),
            _ => return None,
        };
        let cwd = sent.cwd;
        (sent.hook_event_name == "PreToolUse" && cwd.is_absolute()).then_some(Self { cwd, call })
    }
}
