//! What the doctor asks Codex.

use anyhow::{Result, bail};

use super::Codex;
use crate::agent::Role;
use crate::agent::codex::{self as program, Loaded};
use crate::install::bundle::{PLUGIN, PLUGIN_ID, SKILLS};
use crate::install::doctor::Health::{Fail, ManualAction};
use crate::install::doctor::{Diagnosis, INSTALL, is_current};
use crate::install::host::{Host, InstallTarget};
use crate::install::marked::{self, Owner};
use crate::store::Context;
use crate::sys::{Problem, fs};

pub fn diagnose(context: &Context, report: &mut Diagnosis) {
    let (env, stop) = (&context.env, &context.stop);
    let started = InstallTarget::locate(context, Host::Codex).and_then(|target| {
        let host = Codex::at(&target)?;
        program::abilities(env, stop)?;
        Ok((target.run(&["--version"])?.trim().to_owned(), host))
    });
    let host = report.add_for("codex", started);
    let host = host.as_ref();
    let signed_in = "signed in, or its provider needs no account";
    let sign_in = |_| program::sign_in(env, stop).map(|()| signed_in.to_owned());
    report.add("sign_in", ManualAction, host.map(sign_in));
    let sandbox = |_| program::sandbox(env, stop).map(|()| "a command ran in it".to_owned());
    report.add("codex_sandbox", Fail, host.map(sandbox));
    report.add("plugin", Fail, host.map(plugin));
    let current =
        |host: &Codex<'_>| is_current(&host.target, &host.plugin_cache(), &host.plugin_files()?);
    report.add("plugin_version", Fail, host.map(current));

    let loaded =
        report.add_first("skills", host.map(|_| program::loaded(PLUGIN, env, stop)), skills);
    let loaded = loaded.as_ref();
    report.add("old_skill", Fail, loaded.map(old_skill));
    report.add("mcp", Fail, loaded.map(mcp));
    report.add("hook_trust", ManualAction, loaded.map(hook_trust));
    report.add("roles", Fail, host.map(roles));

    let mut leave_to_the_user = |id, what: &str, fix: &str| {
        report.add(id, ManualAction, Err(Problem::new(what, fix).into()))
    };
    leave_to_the_user(
        "model_access",
        "depends on your account, and no model was called",
        "`/model` in Codex lists what you can use.",
    );
    leave_to_the_user(
        "account_plugins",
        "the GitHub and ChatGPT plugins belong to your account",
        "Selfdex needs neither. Add them with `/plugins` in Codex if you want them.",
    );
}

fn plugin(host: &Codex<'_>) -> Result<String> {
    if !host.target.home.is_dir() || !host.lists_plugin()? {
        let fix = "Run `selfdex install`, and see that Codex's config does not set `features.plugins = false`.";
        bail!(Problem::new("Codex does not list it as enabled", fix));
    }
    Ok(format!("{PLUGIN_ID} is enabled"))
}

fn skills(loaded: &Loaded) -> Result<String> {
    let wanted = SKILLS.iter().map(|skill| format!("{PLUGIN}:{skill}")).chain([PLUGIN.to_owned()]);
    let (found, missing): (Vec<String>, Vec<String>) = wanted
        .partition(|name| loaded.skills.iter().any(|skill| skill.name == *name && skill.enabled));
    if !missing.is_empty() {
        bail!(Problem::new(format!("Codex does not load {}", missing.join(", ")), INSTALL));
    }
    Ok(format!("Codex loads all {}", found.len()))
}

/// Selfdex 0.1 left a skill of the same name, which calls its Python scripts.
fn old_skill(loaded: &Loaded) -> Result<String> {
    let named_alike = loaded.skills.iter().filter(|skill| skill.name == PLUGIN);
    for skill in named_alike.filter(|skill| marked::owner(&skill.path) == Owner::User) {
        if fs::read_text(&skill.path)?.is_some_and(|text| !text.contains("selfdex_plan")) {
            let folder = skill.path.parent().unwrap_or(&skill.path).display();
            let cause =
                format!("`$selfdex` finds another skill, such as Selfdex 0.1's, in {folder}");
            bail!(Problem::new(cause, "Move that folder away, then run `selfdex install`."));
        }
    }
    Ok("none is in the way".to_owned())
}

fn mcp(loaded: &Loaded) -> Result<String> {
    let Some(server) = &loaded.server else {
        bail!(Problem::new("Codex knows no server called selfdex", INSTALL));
    };
    if server.plugin_id.as_deref() != Some(PLUGIN_ID) {
        let cause = "another server called selfdex hides the plugin's";
        bail!(Problem::new(cause, "Run `codex mcp remove selfdex`."));
    }
    if !server.tools.contains_key("selfdex_approve") {
        let why = server.tools_error.as_deref().unwrap_or("it offers no actions");
        bail!(Problem::new(format!("Codex could not use the server: {why}"), INSTALL));
    }
    Ok(format!("Codex started it and found {} tools", server.tools.len()))
}

fn hook_trust(loaded: &Loaded) -> Result<String> {
    let ours = (loaded.hooks.iter()).filter(|hook| hook.plugin_id.as_deref() == Some(PLUGIN_ID));
    match ours.map(|hook| hook.runs_as_trusted()).min() {
        Some(true) => Ok("the guard is trusted".to_owned()),
        Some(_) => bail!(Problem::new(
            "the guard does not run until you trust it",
            "Start `codex` and trust it when asked, or with `/hooks`."
        )),
        None => bail!(Problem::new(
            "Codex does not see the guard",
            "Run `selfdex install`, and see that hooks are not turned off."
        )),
    }
}

fn roles(host: &Codex<'_>) -> Result<String> {
    let mut found = Vec::new();
    for &role in Role::ALL {
        found.push(match host.role_owner(role)? {
            Owner::Selfdex => role.to_string(),
            Owner::User => format!("{role} (your own)"),
            Owner::Nobody => bail!(Problem::new(format!("the `{role}` role is missing"), INSTALL)),
        });
    }
    Ok(found.join(", "))
}
