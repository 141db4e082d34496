//! The rule commands that a person has approved for one repository, word for word.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Declared;
use crate::contract::{Consent, SCHEMA_VERSION};
use crate::store::{self, Home};
use crate::sys::{Repo, fs};

#[derive(Default, Serialize, Deserialize)]
pub struct Approved {
    schema_version: u32,
    commands: BTreeSet<String>,
}

impl Approved {
    pub fn load(home: &Home, repo: &Repo) -> Result<Self> {
        Ok(store::read_json(&file(home, repo)?, SCHEMA_VERSION)?.unwrap_or_default())
    }

    /// A rule without a command runs no program, and needs no approval.
    pub fn covers(&self, rule: &Declared) -> bool {
        rule.command().is_none_or(|line| self.commands.contains(line))
    }

    pub fn grant(home: &Home, repo: &Repo, rules: &[Declared], _: Consent) -> Result<()> {
        let file = file(home, repo)?;
        let _lock = home.lock(&file)?;
        let mut approved = Self::load(home, repo)?;
        approved.schema_version = SCHEMA_VERSION;
        (approved.commands).extend(rules.iter().filter_map(Declared::command).map(str::to_owned));
        fs::create_private_dir(&home.reviewing(repo)?)?;
        store::write_json(&file, &approved)
    }
}

fn file(home: &Home, repo: &Repo) -> Result<PathBuf> {
    Ok(home.reviewing(repo)?.join("commands.json"))
}
