//! What Claude Code really loads from a plugin, asked of Claude Code itself. It gets no prompt, so
//! no model is called.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::agent::process::Process;
use crate::sys::{Cmd, Env, Stop};

const DEADLINE: Duration = Duration::from_secs(60);

pub struct Loaded {
    pub commands: Vec<Named>,
    pub server: Option<McpServer>,
}

#[derive(Deserialize)]
pub struct Named {
    pub name: String,
}

#[derive(Deserialize)]
pub struct McpServer {
    name: String,
    pub status: String,
    #[serde(default)]
    pub tools: Vec<Named>,
}

#[derive(Deserialize)]
struct Initialized {
    commands: Vec<Named>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Servers {
    mcp_servers: Vec<McpServer>,
}

/// Starts Claude Code with a temporary config folder. That keeps the user's other plugins from
/// starting, and bypasses Claude Code's cache of servers that failed.
pub fn loaded(plugin_dir: &Path, server_name: &str, env: &Env, stop: &Stop) -> Result<Loaded> {
    let home = tempfile::tempdir()?;
    let command = Cmd::new(super::program(env)?, Path::new("/"), env)
        .args(["--print", "--verbose", "--no-session-persistence", "--setting-sources="])
        .args(["--input-format=stream-json", "--output-format=stream-json"])
        .args([Path::new("--plugin-dir"), plugin_dir])
        .env("CLAUDE_CONFIG_DIR", home.path())
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    let mut claude = Process::start("Claude Code", command.deadline(DEADLINE).stop(stop), env)?;
    let Initialized { commands } = ask(&mut claude, "initialize")?;
    loop {
        let Servers { mcp_servers } = ask(&mut claude, "mcp_status")?;
        let server = mcp_servers.into_iter().find(|server| server.name == server_name);
        if server.as_ref().is_none_or(|server| server.status != "pending") {
            claude.child.finish();
            return Ok(Loaded { commands, server });
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn ask<T: DeserializeOwned>(claude: &mut Process<'_>, subtype: &str) -> Result<T> {
    let request =
        json!({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype}});
    claude.send(&request);
    loop {
        let event: Value = claude.receive()?;
        if event["type"] == "control_response" {
            let reply = T::deserialize(&event["response"]["response"]);
            return reply
                .with_context(|| format!("Claude Code's reply to {subtype} is not understood"));
        }
    }
}
