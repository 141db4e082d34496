//! The settings of one thread. They travel with the request, so no file of the user's changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;

use anyhow::Result;
use serde_json::{Value, json};

use super::profile::Profile;
use super::protocol::{ThreadSettings, UserConfig};
use crate::agent::worktree::Worktree;
use crate::agent::{Assignment, Role};
use crate::sys::sandbox::is_credential_variable;
use crate::sys::{Env, fs};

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
        "shell_environment_policy": shell_environment(assignment.env, user),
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

/// The model's commands get Codex's own environment without its credentials.
fn shell_environment(env: &Env, user: &UserConfig) -> Value {
    let is_credential = |name: &str, value: &OsStr| {
        is_credential_variable(name, value) || user.key_variable() == Some(name)
    };
    let exclude: BTreeSet<_> = (env.iter())
        .map(|(name, value)| (name.to_string_lossy(), value))
        .filter_map(|(name, value)| is_credential(&name, value).then_some(name))
        .collect();

    // What the user's config sets is applied last and cannot be removed, only given a new value.
    let policy = user.shell_environment_policy.as_ref();
    let set = policy.and_then(|policy| policy.set.as_ref());
    let set = set.into_iter().flatten().map(|(name, theirs)| {
        let value = env.get(name).unwrap_or(theirs.as_ref());
        let shown = (!is_credential(name, value)).then_some(value);
        (name, shown.unwrap_or_default().to_string_lossy())
    });
    json!({
        "inherit": "all",
        // Codex's own patterns would also drop names such as TOKENIZERS_PARALLELISM.
        "ignore_default_excludes": true,
        "exclude": exclude,
        "include_only": [],
        "set": Value::from_iter(set),
    })
}
