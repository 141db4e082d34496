//! Codex as a host: its folders, its config as it is on disk, and its own `plugin` commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::bundle::{self, MARKETPLACE, PLUGIN, PLUGIN_ID, Texts, Wiring};
use super::marked::{self, Owner};
use crate::agent::Role;
use crate::center::{self, Center};
use crate::contract::digest;
use crate::sys::{Cmd, Hint, Problem, fs};

pub const INSTALL_CODEX: &str = "Install Codex with `npm install -g @openai/codex`.";

pub struct Codex<'a> {
    pub center: &'a Center,
    pub home: PathBuf,
    config: Config,
}

/// The few keys that concern us. Codex judges the rest.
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
    pub fn locate(center: &'a Center) -> Result<Self> {
        let home = (center.env.path("CODEX_HOME"))
            .or_else(|| Some(center.env.path("HOME")?.join(".codex")))
            .ok_or_else(|| Problem::new("HOME is not set", "Set HOME, or CODEX_HOME."))?;
        let home = fs::resolve(&home)?;
        let config = center::read_foreign_toml(&home.join("config.toml"))?;
        Ok(Self {
            center,
            home,
            config,
        })
    }

    /// Holds the marketplace and a copy of the binary, which outlives a build folder or a cache.
    pub fn bundle_dir(&self) -> PathBuf {
        let name = digest(self.home.as_os_str().as_encoded_bytes());
        self.center
            .home
            .dir()
            .join("hosts")
            .join(format!("codex-{}", &name[..8]))
    }

    pub fn binary(&self) -> PathBuf {
        self.bundle_dir().join("bin/selfdex")
    }

    pub fn plugin_files(&self) -> Result<Texts> {
        let providers = self.config.model_providers.values();
        let variables = providers.flat_map(|provider| {
            provider
                .env_key
                .iter()
                .chain(provider.env_http_headers.values())
        });
        bundle::plugin(&Wiring {
            binary: &self.binary(),
            selfdex_home: self.center.home.dir(),
            key_variables: variables.cloned().collect(),
        })
    }

    /// Where Codex keeps the copy that it loads.
    pub fn plugin_cache(&self) -> PathBuf {
        self.home
            .join("plugins/cache")
            .join(MARKETPLACE)
            .join(PLUGIN)
            .join(env!("CARGO_PKG_VERSION"))
    }

    pub fn marketplace_source(&self) -> Option<&Path> {
        let marketplace = self.config.marketplaces.get(MARKETPLACE)?;
        Some(marketplace.source.as_deref().unwrap_or(Path::new("")))
    }

    /// `None` when the config does not name the plugin.
    pub fn plugin_enabled(&self) -> Option<bool> {
        self.config
            .plugins
            .get(PLUGIN_ID)
            .map(|plugin| plugin.enabled != Some(false))
    }

    pub fn skill_dir(&self) -> PathBuf {
        self.home.join("skills/selfdex")
    }

    pub fn role_file(&self, role: Role) -> PathBuf {
        self.home.join("agents").join(format!("{role}.toml"))
    }

    /// A role of the user's may be in their config, or in a file of any name.
    pub fn role_owner(&self, role: Role) -> Result<Owner> {
        let defines_it = |file: &PathBuf| {
            let text = fs::read_text(file)
                .ok()
                .flatten()
                .filter(|_| file.extension().is_some_and(|it| it == "toml"));
            let name = text
                .and_then(|text| toml::from_str::<RoleFile>(&text).ok())
                .map(|file| file.name);
            name.as_deref() == Some(role.as_str()) && marked::owner(file) == Owner::User
        };
        let elsewhere = self.config.agents.contains_key(role.as_str())
            || fs::list(&self.home.join("agents"))?.iter().any(defines_it);
        Ok(if elsewhere {
            Owner::User
        } else {
            marked::owner(&self.role_file(role))
        })
    }

    pub fn program(&self) -> Result<PathBuf, Problem> {
        self.center
            .env
            .find_program("codex")
            .ok_or_else(|| Problem::new("codex is not on PATH", INSTALL_CODEX))
    }

    /// Runs Codex outside any project, and returns what it printed.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        let codex = Cmd::new(self.program()?, Path::new("/"), &self.center.env).args(args);
        let codex = codex
            .env("CODEX_HOME", &self.home)
            .env("RUST_BACKTRACE", "0");
        let output = codex
            .deadline(Duration::from_secs(120))
            .stop(&self.center.stop)
            .output()
            .hint(INSTALL_CODEX)?;
        if !output.exit.success() {
            let cause = format!(
                "`codex {}` failed: {}",
                args.join(" "),
                String::from_utf8_lossy(&output.stderr).trim()
            );
            bail!(Problem::new(
                cause,
                "Mend what Codex reports, or update Codex, and try again."
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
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
        let listing: Listing = serde_json::from_str(&self.run(&["plugin", "list", "--json"])?)
            .context("Codex's plugin list is not understood")?;
        Ok(listing
            .installed
            .iter()
            .any(|plugin| plugin.plugin_id == PLUGIN_ID && plugin.enabled))
    }

    /// The config without the user's trust in our hooks, which Codex leaves behind. `None` if it has none.
    pub fn config_without_trust(&self) -> Result<Option<String>> {
        let text = fs::read_text(&self.home.join("config.toml"))?.unwrap_or_default();
        let mut config: toml_edit::DocumentMut = text.parse()?;
        let Some(trust) = config.get_mut("hooks").and_then(|hooks| {
            hooks
                .as_table_like_mut()?
                .get_mut("state")?
                .as_table_like_mut()
        }) else {
            return Ok(None);
        };
        let keys = trust.iter().map(|(key, _)| key.to_owned());
        let ours: Vec<String> = keys
            .filter(|key| key.starts_with(&format!("{PLUGIN_ID}:")))
            .collect();
        for key in &ours {
            trust.remove(key);
        }
        Ok((!ours.is_empty()).then(|| config.to_string()))
    }
}
