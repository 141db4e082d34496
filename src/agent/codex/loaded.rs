//! What Codex really loads from the user's own set-up, asked of Codex itself. No model is called.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::protocol::{Hook, Request};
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

#[derive(Serialize)]
struct ListSkills {
    cwds: [&'static str; 1],
}

#[derive(Serialize)]
struct ListHooks {
    cwds: [&'static str; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListServers<'a> {
    server_name: &'a str,
}

#[derive(Deserialize)]
struct Listing<T> {
    data: Vec<T>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct InFolder {
    skills: Vec<Skill>,
    hooks: Vec<Hook>,
}

impl Request for ListSkills {
    const METHOD: &'static str = "skills/list";
    type Reply = Listing<InFolder>;
}

impl Request for ListHooks {
    const METHOD: &'static str = "hooks/list";
    type Reply = Listing<InFolder>;
}

impl Request for ListServers<'_> {
    const METHOD: &'static str = "mcpServerStatus/list";
    type Reply = Listing<McpServer>;
}

/// Lists Codex's skills and hooks, and starts only the MCP server called `server_name`.
pub fn loaded(server_name: &str, env: &Env, stop: &Stop) -> Result<Loaded> {
    let mut codex = Server::start_as_configured(Path::new("/"), &[], env, DEADLINE, stop)?;
    codex.initialize()?;
    let skills = codex.call(&ListSkills { cwds: ["/"] })?.data.pop().unwrap_or_default().skills;
    let hooks = codex.call(&ListHooks { cwds: ["/"] })?.data.pop().unwrap_or_default().hooks;
    let servers = codex.try_call(&ListServers { server_name })?.ok();
    let loaded = Loaded { skills, hooks, server: servers.and_then(|mut all| all.data.pop()) };
    codex.close();
    Ok(loaded)
}
