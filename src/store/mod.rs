//! What Selfdex stores: this machine's private home, and the root that people read and edit.

mod bugs;
mod campaign;
mod commit_settings;
mod config;
mod contracts;
mod document;
mod home;
mod lifecycle;
mod memory;
mod place;
mod registry;
mod root;
mod rule;
mod scratch;
mod settings;
mod tasks;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::sys::{Env, Problem, Stop, Tally, fs};
pub use bugs::{BasisKind, Bug, Dropped};
pub use campaign::{Campaign, LatestRun, QueuedTask};
pub use commit_settings::CommitSettings;
pub use config::{Config, ConfigFile};
pub use contracts::{ContractChanged, StoredContract};
pub use document::{read_foreign_json, read_foreign_toml, read_json, write_json};
pub use home::Home;
pub use lifecycle::{Lifecycle, poll};
pub use memory::{Fate, Memory, Offer};
pub use place::Whereabouts;
pub use registry::{Registered, Registry};
pub use root::Root;
pub use rule::{Rule, Test, Written as WrittenRule};
pub use scratch::Scratch;
pub use settings::Settings;
pub use tasks::{TaskSlice, Tasks};

/// What every command works with, resolved once at the edge.
#[derive(Clone)]
pub struct Context {
    pub home: Home,
    /// From `--root` or `$SELFDEX_ROOT`.
    pub chosen_root: Option<PathBuf>,
    pub env: Env,
    pub stop: Stop,
    /// The files of the scan that is under way.
    pub scanned: Tally,
    /// Whether a scan may leave its results in the home, for the next one.
    pub keeps_scans: bool,
}

impl Context {
    /// Creates nothing, so that it works where the home cannot be written.
    pub fn new(root_flag: Option<&Path>, env: Env, stop: Stop) -> Result<Self> {
        let root = root_flag.map(Path::to_owned).or_else(|| env.path("SELFDEX_ROOT"));
        if let Some(file) = root.as_ref().filter(|root| root.exists() && !root.is_dir()) {
            bail!(Problem::new(
                format!("the root {} is not a folder", file.display()),
                "Name the folder that holds project_registry.json.",
            ));
        }
        Ok(Self {
            home: Home::locate(&env)?,
            chosen_root: root.as_deref().map(fs::resolve).transpose()?,
            env,
            stop,
            scanned: Tally::default(),
            keeps_scans: true,
        })
    }

    pub fn root(&self) -> Root {
        self.root_at(self.chosen_root.as_deref().unwrap_or(self.home.dir()))
    }

    pub fn whereabouts(&self, project_dir: Option<&Path>) -> Whereabouts {
        Whereabouts { project_dir: project_dir.map(Path::to_owned), root: self.chosen_root.clone() }
    }

    /// What no sandbox shows, even where it lies inside a folder that one does.
    pub fn private_folders(&self, checkout: &Path) -> Vec<PathBuf> {
        // A repository of dotfiles holds the user's home, and with it their tools.
        let holds_home = self.env.path("HOME").is_some_and(|home| home.starts_with(checkout));
        self.home.folders().chain((!holds_home).then_some(checkout)).map(Path::to_owned).collect()
    }

    pub fn root_at(&self, dir: &Path) -> Root {
        Root { dir: dir.to_owned(), home: self.home.clone(), user_home: self.env.path("HOME") }
    }
}
