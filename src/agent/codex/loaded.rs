//! What Codex really loads from the user's own set-up, asked of Codex itself. No model is called.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::guard::list_hooks;
use super::protocol::{Hook, Listing};
use super::server::Server;
use crate::sys::{Env, Stop};

const DEADLINE: Duration = Duration::from_secs(60);

pub struct Loaded {
    pub skills: Vec<Skill>,
    pub hooks: Vec<Hook>,
    pub server: Option<McpServer>,
}

#[derive(Deserialize)]
pub struct Skill {
    pub name: String,
    pub path: PathBuf,
    pub enabled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct McpServer {
    pub plugin_id: Option<String>,
    pub tools: BTreeMap<String, IgnoredAny>,
    pub tools_error: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FolderSkills {
    skills: Vec<Skill>,
}

/// Lists Codex's skills and hooks, and starts only the MCP server called `server_name`.
pub fn loaded(server_name: &str, env: &Env, stop: &Stop) -> Result<Loaded> {
    let mut codex = Server::start_as_configured(Path::new("/"), &[], env, DEADLINE, stop)?;
    codex.initialize()?;
    let mut folders: Listing<FolderSkills> = codex.call("skills/list", json!({"cwds": ["/"]}))?;
    let hooks = list_hooks(&mut codex, json!({"cwds": ["/"]}))?;
    let servers = codex.try_call("mcpServerStatus/list", json!({"serverName": server_name}))?;
    codex.close();
    let server = servers.ok().and_then(|mut servers: Listing<McpServer>| servers.data.pop());
    Ok(Loaded { skills: folders.data.pop().unwrap_or_default().skills, hooks, server })
}
