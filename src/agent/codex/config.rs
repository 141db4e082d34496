//! The settings of one thread. They travel with the request, so no file of the user's changes.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::profile::Profile;
use super::protocol::{ThreadSettings, UserConfig};
use crate::agent::worktree::Worktree;
use crate::agent::{Assignment, Role};
use crate::sys::fs;

const FEATURES_OFF: [&str; 13] = [
    // These act outside the sandbox.
    "apps",
    "browser_use",
    "computer_use",
    "hooks",
    "image_generation",
    "plugins",
    "skill_mcp_dependency_install",
    "tool_suggest",
    // These carry work or knowledge beyond the turn.
    "goals",
    "memories",
    // It would bring back subagents where they are turned off.
    "multi_agent_v2",
    // It saves the environment, credentials included, where commands can read it.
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

pub fn thread_settings<'a>(
    assignment: &Assignment<'a>,
    profile: &Profile,
    user: &UserConfig,
) -> Result<ThreadSettings<'a>> {
    // An empty table would leave the user's servers as they are.
    let servers = user.mcp_servers.iter().flat_map(BTreeMap::keys);
    let servers = Value::from_iter(servers.map(|name| (name, json!({"enabled": false}))));
    let mut config = json!({
        "default_permissions": profile.name,
        "permissions": {&profile.name: profile.table()},
        "features": Value::from_iter(FEATURES_OFF.map(|name| (name, false))),
        "mcp_servers": servers,
        "notify": [],
        // A login shell would put back the PATH and the tokens of the user's profile.
        "allow_login_shell": false,
        "shell_environment_policy": shell_environment(assignment, user),
        "agents": subagents(assignment)?,
    });
    if !assignment.jail.access.network {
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

pub fn may_spawn(assignment: &Assignment<'_>) -> bool {
    assignment.role == Role::Worker && assignment.max_subagents > 0
}

fn subagents(assignment: &Assignment<'_>) -> Result<Value> {
    if !may_spawn(assignment) {
        return Ok(json!({"enabled": false}));
    }
    let mut agents = json!({"enabled": true, "max_threads": assignment.max_subagents});
    for role in [Role::Explorer, Role::DocsResearcher] {
        let file = assignment.scratch.join(format!("{role}.toml"));
        fs::replace(&file, role.source())?;
        agents[role.as_str()] =
            json!({"description": role.description(), "config_file": file.to_string_lossy()});
    }
    Ok(agents)
}

/// The model's commands get the jail's variables. Granted ones are inherited from Codex's process,
/// so that their values stand in no settings.
fn shell_environment(assignment: &Assignment<'_>, user: &UserConfig) -> Value {
    let jail = assignment.jail;
    // Codex puts its own tools on the `PATH` that it inherits, which is the jail's.
    let own = jail.env.iter().filter(|(name, _)| *name != "PATH");
    let mut set: BTreeMap<String, String> = own
        .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
        .collect();
    // What the user's config sets cannot be removed, only given a new value.
    let theirs = user.shell_environment_policy.iter().flat_map(|policy| &policy.set).flatten();
    for (name, _) in theirs {
        let value = jail.full_env().get(name).unwrap_or_default().to_string_lossy().into_owned();
        set.insert(name.clone(), value);
    }
    json!({
        "inherit": "all",
        // Codex's own patterns would drop a granted variable such as JWT_SECRET.
        "ignore_default_excludes": true,
        "exclude": [],
        "include_only": Vec::from_iter(jail.full_env().names()),
        "set": set,
    })
}
