//! A tasks file: one piece of work, cut into slices.

use std::path::Path;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document;
use crate::contract::SCHEMA_VERSION;
use crate::sys::Problem;

const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tasks {
    #[serde(default, rename = "schema_version", skip_serializing)]
    _version: u32,
    pub title: String,
    /// For the joined result. Without it, the project's own.
    pub checks: Option<Vec<String>>,
    #[serde(default, rename = "slice")]
    pub slices: Vec<TaskSlice>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TaskSlice {
    /// Letters, digits, `-` and `_`.
    pub name: String,
    /// The requirements, and no bodies.
    pub task: String,
    /// Its boundary. Slices may share a file only if one comes after the other.
    pub write: Vec<String>,
    /// Commands that pass once it is done.
    #[serde(default)]
    pub checks: Vec<String>,
    /// Declarations that must then exist, each up to where its body starts.
    #[serde(default)]
    pub signatures: Vec<String>,
    /// The names of the slices that must pass first.
    #[serde(default)]
    pub after: Vec<String>,
    /// In place of the contract's own.
    pub agent: Option<String>,
}

impl Tasks {
    pub fn new(title: String, slices: Vec<TaskSlice>) -> Self {
        Self { _version: SCHEMA_VERSION, title, checks: None, slices }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
            let next_step = "Commit the detail as files, and name them in the tasks.";
            bail!(Problem::new(format!("{name} is larger than 1 MiB"), next_step));
        }
        let text = document::read_text(path)?.ok_or_else(|| {
            Problem::new(format!("there is no file {name}"), "Give the path of a tasks file.")
        })?;
        document::parse_toml(&text, &name, SCHEMA_VERSION)
    }
}
