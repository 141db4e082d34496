//! Codex as a host: its folders, its config as it is on disk, and its own `plugin` commands.

mod checks;
mod steps;

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::bundle::{self, MARKETPLACE, PLUGIN, PLUGIN_ID, Texts};
use super::host::InstallTarget;
use super::marked::{self, Owner};
use crate::agent::Role;
use crate::store;
use crate::sys::fs;
pub(super) use checks::diagnose;
pub(super) use steps::{install, uninstall};

pub const SKILL_DIR: &str = "skills/selfdex";

pub struct Codex<'a> {
    target: InstallTarget<'a>,
    config: Config,
}

/// The keys of `config.toml` that Selfdex reads. Codex validates the rest.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    marketplaces: BTreeMap<String, Marketplace>,
    plugins: BTreeMap<String, Switch>,
    model_providers: BTreeMap<String, Provider>,
    agents: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Marketplace {
    source: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Switch {
    enabled: Option<bool>,
}

#[derive(Deserialize)]
struct Provider {
    env_key: Option<String>,
    #[serde(default)]
    env_http_headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct RoleFile {
    name: String,
}

impl<'a> Codex<'a> {
    /// Fails if the config cannot be read, so that nothing is built on a guess about it.
    pub fn at(target: &InstallTarget<'a>) -> Result<Self> {
        let config = store::read_foreign_toml(&target.home.join("config.toml"))?;
        Ok(Self { target: target.clone(), config })
    }

    pub fn plugin_files(&self) -> Result<Texts> {
        let providers = self.config.model_providers.values();
        let variables = providers
            .flat_map(|provider| provider.env_key.iter().chain(provider.env_http_headers.values()));
        bundle::plugin(&self.target, &Vec::from_iter(variables))
    }

    /// Where Codex keeps the copy that it loads.
    pub fn plugin_cache(&self) -> PathBuf {
        let cache = self.target.home.join("plugins/cache");
        cache.join(MARKETPLACE).join(PLUGIN).join(env!("CARGO_PKG_VERSION"))
    }

    pub fn marketplace_source(&self) -> Option<&Path> {
        let marketplace = self.config.marketplaces.get(MARKETPLACE)?;
        Some(marketplace.source.as_deref().unwrap_or(Path::new("")))
    }

    /// `None` when the config does not name the plugin.
    pub fn plugin_enabled(&self) -> Option<bool> {
        self.config.plugins.get(PLUGIN_ID).map(|plugin| plugin.enabled != Some(false))
    }

    pub fn skill_dir(&self) -> PathBuf {
        self.target.home.join(SKILL_DIR)
    }

    pub fn role_file(&self, role: Role) -> PathBuf {
        self.target.home.join("agents").join(format!("{role}.toml"))
    }

    /// A role of the user's may be in their config, or in a file of any name.
    pub fn role_owner(&self, role: Role) -> Result<Owner> {
        let defines_it = |file: &PathBuf| {
            role_name_in(file).as_deref() == Some(role.as_str())
                && marked::owner(file) == Owner::User
        };
        let elsewhere = self.config.agents.contains_key(role.as_str())
            || fs::list(&self.target.home.join("agents"))?.iter().any(defines_it);
        Ok(if elsewhere { Owner::User } else { marked::owner(&self.role_file(role)) })
    }

    /// Whether Codex itself says that the plugin is installed and enabled.
    pub fn lists_plugin(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Listing {
            installed: Vec<Listed>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listed {
            plugin_id: String,
            enabled: bool,
        }
        let listing: Listing =
            serde_json::from_str(&self.target.run(&["plugin", "list", "--json"])?)
                .context("Codex's plugin list is not understood")?;
        Ok(listing.installed.iter().any(|plugin| plugin.plugin_id == PLUGIN_ID && plugin.enabled))
    }
}

fn role_name_in(file: &Path) -> Option<String> {
    file.extension().filter(|extension| *extension == "toml")?;
    Some(toml::from_str::<RoleFile>(&fs::read_text(file).ok()??).ok()?.name)
}

/// The config without the user's trust in our hooks, which Codex leaves behind. `None` if it has none.
pub fn without_trust(config: &Path) -> Result<Option<String>> {
    let mut config: toml_edit::DocumentMut = fs::read_text(config)?.unwrap_or_default().parse()?;
    let hooks = config.get_mut("hooks").and_then(|hooks| hooks.as_table_like_mut());
    let Some(trust) = hooks.and_then(|hooks| hooks.get_mut("state")?.as_table_like_mut()) else {
        return Ok(None);
    };
    let keys = trust.iter().map(|(key, _)| key.to_owned());
    let ours: Vec<String> = keys.filter(|key| key.starts_with(&format!("{PLUGIN_ID}:"))).collect();
    for key in &ours {
        trust.remove(key);
    }
    Ok((!ours.is_empty()).then(|| config.to_string()))
}
