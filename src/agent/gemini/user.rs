//! The user's own settings that a turn keeps: the model, the provider and the credentials.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::store::read_foreign_json;
use crate::sys::{Env, Problem, fs};

const KEPT: [&str; 8] = [
    "/billing",
    "/general/maxAttempts",
    "/general/retryFetchErrors",
    "/model",
    "/modelConfigs",
    "/privacy",
    "/security/auth",
    "/telemetry",
];

const SIGN_IN_VARIABLES: [&str; 4] = [
    "GEMINI_API_KEY",
    "GEMINI_CLI_USE_COMPUTE_ADC",
    "GOOGLE_GENAI_USE_GCA",
    "GOOGLE_GENAI_USE_VERTEXAI",
];

pub struct User {
    /// The user's `.gemini` folder.
    pub dir: PathBuf,
    pub settings: Value,
    /// The environment, with the variables of the user's own `.env` added.
    pub env: Env,
}

impl User {
    pub fn load(env: &Env) -> Result<Self> {
        let home = (env.path("GEMINI_CLI_HOME").or_else(|| env.path("HOME")))
            .ok_or_else(|| Problem::new("HOME is not set", "Set HOME, or GEMINI_CLI_HOME."))?;
        let dir = home.join(".gemini");
        let all: Value = read_foreign_json(&dir.join("settings.json"))?;
        let mut settings = json!({});
        for pointer in KEPT {
            if let Some(value) = all.pointer(pointer).filter(|value| !value.is_null()) {
                let keys = pointer.split('/').skip(1);
                *keys.fold(&mut settings, |at, key| &mut at[key]) = value.clone();
            }
        }
        let dotenv = [&dir, &home].map(|folder| folder.join(".env"));
        let env = match dotenv.iter().find(|file| file.is_file()) {
            Some(file) => with_dotenv(env.clone(), file)?,
            None => env.clone(),
        };
        Ok(Self { dir, settings, env })
    }

    /// Whether a sign-in is configured. Only a call to the model could show that it works.
    pub fn has_sign_in(&self) -> bool {
        self.settings.pointer("/security/auth/selectedType").is_some()
            || SIGN_IN_VARIABLES.iter().any(|name| self.env.get(name).is_some())
    }
}

fn with_dotenv(mut env: Env, file: &Path) -> Result<Env> {
    let text = fs::read_text(file)?.unwrap_or_default();
    for entry in dotenvy::from_read_iter(text.as_bytes()) {
        let (name, value) = match entry {
            Ok(entry) => entry,
            Err(dotenvy::Error::LineParse(line, _))
                if !is_for_gemini(line.trim_start_matches("export ")) =>
            {
                continue;
            }
            // The parser's own error quotes the line, which may hold a key.
            Err(_) => bail!(Problem::new(
                format!("{} has a line that is not NAME=value", file.display()),
                "Fix the file, or put the value in quotes."
            )),
        };
        if is_for_gemini(&name) && env.get(&name).is_none() {
            env = env.with(&name, value);
        }
    }
    Ok(env)
}

/// `~/.env` serves other programs too, so only the Gemini CLI's variables are taken from it.
fn is_for_gemini(line: &str) -> bool {
    let name = line.split('=').next().unwrap_or_default().trim();
    ["GEMINI_", "GOOGLE_", "CODE_ASSIST_"].iter().any(|prefix| name.starts_with(prefix))
        || name.to_ascii_uppercase().ends_with("_PROXY")
}
