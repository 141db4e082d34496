//! What the doctor asks Claude Code.

use anyhow::{Context as _, Result, bail};
use serde::Deserialize;

use super::Installed;
use crate::agent::claude::{self as program, Loaded};
use crate::agent::{self, Role};
use crate::install::bundle::{self, PLUGIN, PLUGIN_DIR, PLUGIN_ID};
use crate::install::doctor::Health::{Fail, ManualAction};
use crate::install::doctor::{Diagnosis, INSTALL, is_current};
use crate::install::host::{Host, InstallTarget};
use crate::store::{Config, Context};
use crate::sys::Problem;

#[derive(Deserialize)]
struct Listed {
    id: String,
    enabled: bool,
    #[serde(default)]
    errors: Vec<serde_json::Value>,
}

pub fn diagnose(context: &Context, report: &mut Diagnosis) {
    let (env, stop) = (&context.env, &context.stop);
    let started = InstallTarget::locate(context, Host::Claude).and_then(|target| {
        Installed::at(&target)?;
        program::abilities(env, stop)?;
        Ok((target.run(&["--version"])?.trim().to_owned(), target))
    });
    let target = report.add_for("claude", started);
    let target = target.as_ref();
    let signed_in = |_| program::preflight(env, stop).map(|()| "signed in".to_owned());
    report.add("claude_sign_in", ManualAction, target.map(signed_in));
    report.add("claude_plugin", Fail, target.map(plugin));
    let current = |target: &InstallTarget<'_>| {
        is_current(target, &target.bundle_dir().join(PLUGIN_DIR), &bundle::plugin(target, &[])?)
    };
    report.add("claude_plugin_version", Fail, target.map(current));

    let dir = target.map(|target| target.bundle_dir().join(PLUGIN_DIR));
    let server = format!("plugin:{PLUGIN}:{PLUGIN}");
    let loaded =
        dir.filter(|dir| dir.is_dir()).map(|dir| program::loaded(&dir, &server, env, stop));
    let loaded = report.add_first("claude_commands", loaded, commands);
    report.add("claude_mcp", Fail, loaded.as_ref().map(mcp));
    report.add("claude_hooks", Fail, target.map(hooks));
    report.add("reviewer", ManualAction, reviewer(context));
}

fn plugin(target: &InstallTarget<'_>) -> Result<String> {
    let listed: Vec<Listed> = serde_json::from_str(&target.run(&["plugin", "list", "--json"])?)
        .context("Claude Code's plugin list is not understood")?;
    let Some(ours) = listed.iter().find(|plugin| plugin.id == PLUGIN_ID && plugin.enabled) else {
        bail!(Problem::new("Claude Code does not list it as enabled", INSTALL));
    };
    if let Some(error) = ours.errors.first() {
        bail!(Problem::new(format!("Claude Code cannot load it: {error}"), INSTALL));
    }
    Ok(format!("{PLUGIN_ID} is enabled"))
}

fn commands(loaded: &Loaded) -> Result<String> {
    let wanted = Vec::from_iter(bundle::claude_commands().map(|name| format!("{PLUGIN}:{name}")));
    let is_missing = |name: &&String| loaded.commands.iter().all(|command| command.name != **name);
    if let Some(name) = wanted.iter().find(is_missing) {
        bail!(Problem::new(format!("Claude Code does not load /{name}"), INSTALL));
    }
    Ok(format!("Claude Code loads all {}", wanted.len()))
}

fn mcp(loaded: &Loaded) -> Result<String> {
    match &loaded.server {
        Some(server) if server.tools.iter().any(|tool| tool.name == "selfdex_approve") => {
            Ok(format!("Claude Code started it and found {} tools", server.tools.len()))
        }
        server => {
            let status = server.as_ref().map_or("unknown", |server| &server.status);
            bail!(Problem::new(format!("Claude Code could not use the server ({status})"), INSTALL))
        }
    }
}

/// The commands and the guard are hooks, and Claude Code says nothing when those are off.
fn hooks(target: &InstallTarget<'_>) -> Result<String> {
    let file = target.home.join("settings.json");
    let settings: serde_json::Value = crate::store::read_foreign_json(&file)?;
    if settings["disableAllHooks"] == true {
        let fix = format!("Remove `disableAllHooks` from {}.", file.display());
        bail!(Problem::new("the commands and the guard cannot run", fix));
    }
    Ok("your settings leave them on".to_owned())
}

/// Checks the agent that `/selfdex:review` would use.
fn reviewer(context: &Context) -> Result<String> {
    let agent = Config::load(context)?.choose(Role::Reviewer, None, None, None)?.agent;
    agent::preflight(&agent, &context.env, &context.stop)?;
    Ok(format!("{} can take a turn", agent.name()))
}
