//! A project's settings, from its entry in the registry and from its own `.selfdex.toml`.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document;
use super::rule::ReviewSettings;
use crate::contract::SCHEMA_VERSION;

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
    #[serde(skip_serializing)]
    pub review: ReviewSettings,
}

impl Settings {
    pub const FILE: &str = ".selfdex.toml";

    /// An unknown key is refused: a misspelt `protected` would otherwise protect nothing.
    pub fn parse(text: &str) -> Result<Self> {
        document::parse_toml(text, Self::FILE, SCHEMA_VERSION)
    }
}
