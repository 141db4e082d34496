//! Claude Code as a host. Its files are only read; its own `plugin` commands change them.

mod checks;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

use super::bundle::{self, MARKETPLACE, PLUGIN_ID};
use super::host::InstallTarget;
use super::steps::{Changes, Step};
use crate::store::read_foreign_json;
pub(super) use checks::diagnose;

/// What Claude Code's files say about the plugin. Asking the program would write to them, even in a
/// dry run.
struct Installed {
    marketplace: Option<PathBuf>,
    version: Option<String>,
    enabled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    enabled_plugins: BTreeMap<String, serde_json::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Marketplace {
    install_location: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Plugins {
    plugins: BTreeMap<String, Vec<Plugin>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Plugin {
    scope: String,
    version: String,
}

impl Installed {
    /// Fails if a file cannot be read, so that nothing is built on a guess about it.
    fn at(target: &InstallTarget<'_>) -> Result<Self> {
        let settings: Settings = read_foreign_json(&target.home.join("settings.json"))?;
        let mut marketplaces: BTreeMap<String, Marketplace> =
            read_foreign_json(&target.home.join("plugins/known_marketplaces.json"))?;
        let mut all: Plugins =
            read_foreign_json(&target.home.join("plugins/installed_plugins.json"))?;
        let mut ours = all.plugins.remove(PLUGIN_ID).into_iter().flatten();
        Ok(Self {
            marketplace: marketplaces.remove(MARKETPLACE).map(|ours| ours.install_location),
            version: ours.find(|plugin| plugin.scope == "user").map(|plugin| plugin.version),
            enabled: settings.enabled_plugins.get(PLUGIN_ID) == Some(&true.into()),
        })
    }
}

pub(super) fn install(changes: &mut Changes<'_>) -> Result<()> {
    let now = Installed::at(&changes.target)?;
    // Claude Code loads the plugin straight from this folder, so rewriting the folder upgrades it.
    changes.write_bundle(&bundle::plugin(&changes.target, &[])?)?;
    let is_ours = now.marketplace == Some(changes.target.bundle_dir());
    if is_ours && now.enabled && now.version.as_deref() == Some(env!("CARGO_PKG_VERSION")) {
        return Ok(());
    }
    if now.version.is_some() {
        changes.plugin(&["uninstall", PLUGIN_ID]);
    }
    changes.add_marketplace(now.marketplace.as_deref());
    changes.plugin(&["install", PLUGIN_ID]);
    Ok(())
}

pub(super) fn uninstall(changes: &mut Changes<'_>) -> Result<()> {
    let now = Installed::at(&changes.target)?;
    if now.version.is_some() {
        changes.plugin(&["uninstall", PLUGIN_ID]);
    }
    changes.remove_marketplace(now.marketplace.as_deref());
    // Claude Code leaves its copy behind.
    let cache = changes.target.home.join("plugins/cache").join(MARKETPLACE);
    changes.steps.extend(cache.exists().then_some(Step::Remove(cache)));
    Ok(())
}
