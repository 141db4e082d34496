//! The user's own settings that a turn keeps: the model, the provider and the credentials.
//!
//! Without them, code that the user sends to a gateway or a cloud would go to Anthropic instead.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::store::read_foreign_json;
use crate::sys::{Env, Problem};

const KEPT: [&str; 9] = [
    "apiKeyHelper",
    "availableModels",
    "awsAuthRefresh",
    "awsCredentialExport",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "gcpAuthRefresh",
    "model",
    "modelOverrides",
];

#[derive(Default, Deserialize)]
pub struct UserSettings {
    #[serde(default)]
    env: BTreeMap<String, Value>,
    #[serde(flatten)]
    pub kept: Map<String, Value>,
}

pub fn config_dir(env: &Env) -> Result<PathBuf, Problem> {
    (env.path("CLAUDE_CONFIG_DIR"))
        .or_else(|| Some(env.path("HOME")?.join(".claude")))
        .ok_or_else(|| Problem::new("HOME is not set", "Set HOME, or CLAUDE_CONFIG_DIR."))
}

impl UserSettings {
    pub fn load(env: &Env) -> Result<Self> {
        let mut settings: Self = read_foreign_json(&config_dir(env)?.join("settings.json"))?;
        settings.kept.retain(|key, _| KEPT.contains(&key.as_str()));
        Ok(settings)
    }

    /// As in Claude Code, the settings win over the environment.
    pub fn applied_to(&self, env: Env) -> Env {
        self.env.iter().fold(env, |env, (name, value)| match value {
            Value::String(text) => env.with(name, text),
            other => env.with(name, other.to_string()),
        })
    }
}
