//! The settings of one thread. They travel with the request, so no file of the user's changes.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::profile::Profile;
use super::protocol::{ThreadSettings, UserConfig};
use crate::agent::shell::{self, Shell};
use crate::agent::worktree::Worktree;
use crate::agent::{Assignment, Role};
use crate::sys::fs;

pub const KEY_VARIABLE: &str = "CODEX_API_KEY";

const FEATURES_OFF: [&str; 13] = [
    // These features act outside the sandbox.
    "apps",
    "browser_use",
    "computer_use",
    "hooks",
    "image_generation",
    "plugins",
    "skill_mcp_dependency_install",
    "tool_suggest",
    // These features carry work or knowledge beyond the turn.
    "goals",
    "memories",
    // This feature would bring back subagents where they are turned off.
    "multi_agent_v2",
    // This feature saves the environment, credentials included, where commands can read it.
    "shell_snapshot",
    // A provider that is down must end the turn.
    "unbounded_connection_retries",
];

/// Keeps Codex from loading settings that the worker may have written. It has to be a flag, as
/// Codex reads a project's settings before there is a thread.
pub fn distrust_flag(worktree: &Worktree) -> Option<String> {
    let untrusted = toml::toml! { trust_level = "untrusted" };
    let projects: toml::Table = (worktree.unguarded_settings())
        .map(|folder| (folder.display().to_string(), untrusted.clone().into()))
        .collect();
    (!projects.is_empty()).then(|| format!("--config=projects={}", toml::Value::from(projects)))
}

/// What every thread has: none of the user's servers, and no feature that acts by itself.
fn without_extras(user: &UserConfig) -> Value {
    // An empty table would leave the user's servers as they are.
    let servers = user.mcp_servers.iter().flat_map(BTreeMap::keys);
    json!({
        "features": Value::from_iter(FEATURES_OFF.map(|name| (name, false))),
        "mcp_servers": Value::from_iter(servers.map(|name| (name, json!({"enabled": false})))),
        "notify": [],
        // A login shell would put back the PATH and the tokens of the user's profile.
        "allow_login_shell": false,
        "agents": {"enabled": false},
    })
}

/// The settings of a thread that is opened only to see what Codex makes of them.
pub fn idle_settings(user: &UserConfig) -> ThreadSettings<'static> {
    let mut config = without_extras(user);
    config["default_permissions"] = ":read-only".into();
    ThreadSettings {
        approval_policy: "never",
        approvals_reviewer: "user",
        developer_instructions: "",
        model: None,
        config,
    }
}

/// The app server ignores [`KEY_VARIABLE`], and signing in with it would store it. So the thread
/// gets a provider that reads it.
pub fn use_key(config: &mut Value, user: &UserConfig) {
    let url = user.openai_base_url.as_deref().unwrap_or("https://api.openai.com/v1");
    let headers =
        json!({"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT"});
    let provider = json!({"name": "OpenAI", "base_url": url, "env_key": KEY_VARIABLE, "env_http_headers": headers});
    config["model_providers"] = json!({"selfdex_key": provider});
    config["model_provider"] = "selfdex_key".into();
}

pub fn thread_settings<'a>(
    assignment: &Assignment<'a>,
    profile: &Profile,
    user: &UserConfig,
    shell: Option<&Shell>,
) -> Result<ThreadSettings<'a>> {
    let mut config = without_extras(user);
    if let Some(shell) = shell {
        config["mcp_servers"]["selfdex_sandbox"] = sandbox_server(assignment, shell);
    }
    config["default_permissions"] = profile.name.as_str().into();
    config["permissions"] = json!({&profile.name: profile.table()});
    config["shell_environment_policy"] = shell_environment(assignment, user);
    if may_spawn(assignment) {
        config["agents"] = subagents(assignment)?;
    }
    if !assignment.sandbox.access.network {
        config["web_search"] = "disabled".into();
    }
    Ok(ThreadSettings {
        approval_policy: "never",
        approvals_reviewer: "user",
        developer_instructions: assignment.role.instructions(),
        model: assignment.model,
        config,
    })
}

/// Configures the MCP server that runs commands in Selfdex's sandbox. Codex's own sandbox cannot
/// open just one port, and does not mask what a command prints.
fn sandbox_server(assignment: &Assignment<'_>, shell: &Shell) -> Value {
    json!({
        "enabled": true,
        "command": assignment.selfdex.to_string_lossy(),
        "args": [shell::TOOL_SUBCOMMAND, shell.dir().to_string_lossy()],
        "cwd": assignment.dir.to_string_lossy(),
        "env_vars": [shell::SECRETS],
        "default_tools_approval_mode": "approve",
        "tool_timeout_sec": assignment.deadline.as_secs(),
        "required": true,
    })
}

pub fn may_spawn(assignment: &Assignment<'_>) -> bool {
    assignment.role == Role::Worker && assignment.max_subagents > 0
}

fn subagents(assignment: &Assignment<'_>) -> Result<Value> {
    let mut agents = json!({"enabled": true, "max_threads": assignment.max_subagents});
    for role in [Role::Explorer, Role::DocsResearcher] {
        let file = assignment.scratch.join(format!("{role}.toml"));
        fs::replace(&file, role.source())?;
        agents[role.as_str()] =
            json!({"description": role.description(), "config_file": file.to_string_lossy()});
    }
    Ok(agents)
}

/// Codex's own shell gets the sandbox's variables, but none that `--pass-env` grants.
fn shell_environment(assignment: &Assignment<'_>, user: &UserConfig) -> Value {
    let sandbox = assignment.sandbox;
    // `PATH` is not set here: Codex inherits the sandbox's, and adds its own tools to it.
    let own = sandbox.env.iter().filter(|(name, _)| *name != "PATH");
    let mut set: BTreeMap<String, String> = own
        .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
        .collect();
    // Under Seatbelt the temp folder is named through a link, which Codex's profile cannot follow.
    if let Some(temp) = sandbox.env.path("TMPDIR").and_then(|temp| temp.canonicalize().ok()) {
        set.insert("TMPDIR".to_owned(), temp.to_string_lossy().into());
    }
    // What the user's config sets cannot be removed, only given a new value.
    let theirs = user.shell_environment_policy.iter().flat_map(|policy| &policy.set).flatten();
    for (name, _) in theirs {
        let value = sandbox.env.get(name).unwrap_or_default().to_string_lossy().into_owned();
        set.entry(name.clone()).or_insert(value);
    }
    json!({
        "inherit": "all",
        // Codex's own patterns would drop a literal grant such as JWT_SECRET=test.
        "ignore_default_excludes": true,
        "exclude": [],
        "include_only": Vec::from_iter(sandbox.env.names()),
        "set": set,
    })
}
