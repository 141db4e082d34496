//! The pinned Claude Code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::model::Model;
use super::pinned::{Pinned, list};
use super::world::{World, put};

pub const PINNED: Pinned = Pinned {
    program: "claude",
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    native: true,
    arrange,
};

pub const KEY: &str = "made-up-anthropic-key";

fn arrange(prefix: &Path) -> Option<PathBuf> {
    let native = list(prefix.join("node_modules/@anthropic-ai"))
        .into_iter()
        .find(|package| package.join("claude").is_file())?;
    fs::create_dir(native.join("bin")).unwrap();
    fs::rename(native.join("claude"), native.join("bin/claude")).unwrap();
    Some(native)
}

impl World {
    /// Puts Claude Code on `PATH`, aimed at the model, with all calling home turned off.
    pub fn add_claude(&mut self, model: &Model) {
        self.add_to_path(&PINNED.bin_dir());
        self.env.extend([
            ("ANTHROPIC_API_KEY", KEY.into()),
            ("ANTHROPIC_BASE_URL", model.origin().into()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
            ("CLAUDE_CODE_MAX_RETRIES", "0".into()),
            ("DISABLE_AUTOUPDATER", "1".into()),
            ("DISABLE_TELEMETRY", "1".into()),
        ]);
    }

    /// Answers what the TUI asks on its first start.
    pub fn onboard_claude(&self) {
        let state = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [&KEY[1..]]},
            "projects": {self.project.to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        put(&self.dir.join("home/.claude.json"), &state.to_string());
    }

    /// One prompt of the user's own session, which may edit the project. It prints its events.
    pub fn claude(&self, prompt: &str) -> Command {
        let mut command = self.command("claude", &["-p", prompt]);
        command.args(["--output-format", "stream-json", "--verbose"]);
        command.args(["--permission-mode", "acceptEdits"]);
        command
    }
}
