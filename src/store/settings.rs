//! A project's settings, from its entry in the registry and from its own `.selfdex.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rule::ReviewSettings;
use super::{CommitSettings, document};
use crate::contract::{Grants, SCHEMA_VERSION};

/// For the commands, `None` leaves the choice to the next source and an empty list means none.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(rename = "schema_version", skip_serializing)]
    _version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub protected: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
    /// The JUnit XML files that the checks write, as paths or globs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub junit: Vec<String>,
    /// Tests that are accepted although the sandbox cuts them off.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unchecked: BTreeSet<String>,
    /// Variables with a literal value.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    /// The names of variables to take from the user's environment.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pass_env: BTreeSet<String>,
    /// Ports of the host's loopback.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    ports: BTreeSet<u16>,
    /// Folders to read: absolute, from `~/`, or relative to the project root.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    read: BTreeSet<String>,
    #[serde(skip_serializing)]
    pub review: ReviewSettings,
    #[serde(skip_serializing)]
    pub(super) commit: CommitSettings,
}

impl Settings {
    pub const FILE: &str = ".selfdex.toml";

    /// An unknown key is refused: a misspelt `protected` would otherwise protect nothing.
    pub fn parse(text: &str) -> Result<Self> {
        document::parse_toml(text, Self::FILE, SCHEMA_VERSION)
    }

    /// The text of the file as it is in the checkout. A link there is not followed.
    pub fn text_on_disk(project_dir: &Path) -> Result<Option<String>> {
        let file = project_dir.join(Self::FILE);
        if file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            document::read_text(&file)
        } else {
            Ok(None)
        }
    }

    /// What the file asks for. Only an approval grants it.
    pub fn grants(&self) -> Grants {
        let Self { env, pass_env, ports, read, .. } = self.clone();
        Grants { env, pass_env, ports, read }
    }
}
