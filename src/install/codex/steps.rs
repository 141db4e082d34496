//! The steps that are Codex's own: its plugin commands, the `$selfdex` skill and the roles.

use std::path::PathBuf;

use anyhow::Result;

use super::{Codex, without_trust};
use crate::agent::Role;
use crate::install::bundle::{self, PLUGIN_ID};
use crate::install::marked::{self, Owner};
use crate::install::steps::{Changes, Step, holds};

pub fn install(changes: &mut Changes<'_>) -> Result<()> {
    let host = Codex::at(&changes.target)?;
    let plugin = host.plugin_files()?;
    changes.write_bundle(&plugin)?;
    changes.add_marketplace(host.marketplace_source());
    if host.marketplace_source() != Some(&host.target.bundle_dir())
        || host.plugin_enabled() != Some(true)
        || !holds(&host.plugin_cache(), &plugin)
    {
        changes.plugin(&["add", PLUGIN_ID]);
    }

    let skill = host.skill_dir();
    if marked::owner(&skill.join("SKILL.md")) == Owner::User {
        changes.kept.push(format!("your own skill in {}", skill.display()));
    } else {
        for (path, text) in bundle::global_skill() {
            write_marked(changes, skill.join(path), &text);
        }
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
    changes.remove_marketplace(host.marketplace_source());

    let config = host.target.home.join("config.toml");
    if without_trust(&config)?.is_some() {
        changes.steps.push(Step::ForgetHookTrust(config));
    }
    let skill = walkdir::WalkDir::new(host.skill_dir()).into_iter().flatten();
    let skill = skill.map(|entry| entry.path().to_owned()).filter(|path| !path.is_dir());
    for file in skill.chain(Role::ALL.iter().map(|&role| host.role_file(role))) {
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
