//! Carrying a conversation from Claude Code to Codex.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::claude::Transcript;
use super::codex;
use crate::sys::{Env, Stop};

#[derive(Serialize)]
pub struct Transfer {
    pub source: PathBuf,
    pub messages: usize,
    pub thread_id: String,
    pub resume_command: String,
}

impl Transfer {
    /// Imports the conversation as a Codex thread that works in `dir`. Nothing leaves this machine
    /// until the user resumes it.
    pub fn make(source: Option<PathBuf>, dir: &Path, env: &Env, stop: &Stop) -> Result<Self> {
        let source = source.map_or_else(|| Transcript::find(dir, env), Ok)?;
        let transcript = Transcript::read(&source, dir, env)?;
        let thread_id = codex::import(&transcript.to_lines(), dir, env, stop)?;
        Ok(Self {
            source,
            messages: transcript.messages(),
            resume_command: format!("codex resume {thread_id}"),
            thread_id,
        })
    }
}
