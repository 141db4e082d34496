//! The steps that are Codex's own: its plugin commands, the `$selfdex` skill and the roles.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Codex;
use crate::agent::Role;
use crate::install::bundle::{self, MARKETPLACE, PLUGIN_ID};
use crate::install::marked::{self, Owner};
use crate::install::steps::{Changes, Step, holds};

pub fn install(changes: &mut Changes<'_>) -> Result<()> {
    let host = Codex::at(&changes.target)?;
    let (dir, plugin) = (host.bundle_dir(), host.plugin_files()?);
    changes.write_bundle(&plugin)?;
    let source = host.marketplace_source().map(Path::to_owned);
    if source.as_ref() != Some(&dir) {
        if source.is_some() {
            changes.plugin(&["marketplace", "remove", MARKETPLACE]);
        }
        changes.plugin(&["marketplace", "add", &dir.to_string_lossy()]);
    }
    if source != Some(dir)
        || host.plugin_enabled() != Some(true)
        || !holds(&host.plugin_cache(), &plugin)
    {
        changes.plugin(&["add", PLUGIN_ID]);
    }

    let skill = host.skill_dir();
    if marked::owner(&skill.join("SKILL.md")) == Owner::User {
        changes.kept.push(format!("your own skill in {}", skill.display()));
    } else {
        bundle::global_skill()
            .iter()
            .for_each(|(path, text)| write_marked(changes, skill.join(path), text));
    }
    for &role in Role::ALL {
        match host.role_owner(role)? {
            Owner::User => changes.kept.push(format!("your own `{role}` role")),
            _ => write_marked(changes, host.role_file(role), role.source()),
        }
    }
    Ok(())
}

pub fn uninstall(changes: &mut Changes<'_>) -> Result<()> {
    let host = Codex::at(&changes.target)?;
    if host.plugin_enabled().is_some() {
        changes.plugin(&["remove", PLUGIN_ID]);
    }
    if host.marketplace_source().is_some() {
        changes.plugin(&["marketplace", "remove", MARKETPLACE]);
    }

    if host.config_without_trust()?.is_some() {
        changes.steps.push(Step::ForgetHookTrust(host.home.join("config.toml")));
    }
    let skill = walkdir::WalkDir::new(host.skill_dir())
        .into_iter()
        .flatten()
        .map(|entry| entry.path().to_owned());
    for file in skill
        .filter(|path| !path.is_dir())
        .chain(Role::ALL.iter().map(|&role| host.role_file(role)))
    {
        match marked::owner(&file) {
            Owner::Selfdex => changes.steps.push(Step::Remove(file)),
            Owner::User => changes.kept.push(format!("your own {}", file.display())),
            Owner::Nobody => {}
        }
    }
    Ok(())
}

fn write_marked(changes: &mut Changes<'_>, path: PathBuf, text: &str) {
    let text = marked::mark(&path, text);
    if marked::owner(&path) != Owner::User
        && std::fs::read(&path).ok().as_deref() != Some(text.as_bytes())
    {
        changes.steps.push(Step::WriteFile(path, text));
    }
}
