//! The root: files that people read and may commit, so they hold no secret and no home path.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use chrono::Local;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Campaign, Home, Registry, document};
use crate::contract::{SCHEMA_VERSION, secret};
use crate::sys::{Hint, Lock, fs, text};

const STATE_FILE: &str = "STATE.json";
const WRITER: &str = "selfdex";

pub struct Root {
    pub(super) dir: PathBuf,
    pub(super) home: Home,
    pub(super) user_home: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct StateFile<Runs> {
    schema_version: u32,
    written_by: String,
    open_runs: Runs,
}

impl Root {
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn lock(&self) -> Result<Lock> {
        self.home.lock(&self.dir)
    }

    /// Claims `runs/<project_key>/<time>-<slug>.md`. Two runs in one second get two names.
    pub fn claim_record(&self, project_key: &str, title: &str) -> Result<PathBuf> {
        let folder = Path::new("runs").join(project_key);
        let slug = Some(text::slug(&secret::mask(title), 60)).filter(|slug| !slug.is_empty());
        let stem = format!("{}-{}", stamp(), slug.as_deref().unwrap_or("task"));
        let claim = || -> std::io::Result<PathBuf> {
            std::fs::create_dir_all(self.dir.join(&folder))?;
            let mut record = folder.join(format!("{stem}.md"));
            for attempt in 2_u32.. {
                match File::create_new(self.dir.join(&record)) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                        record = folder.join(format!("{stem}-{attempt}.md"));
                    }
                    created => return created.map(|_| record),
                }
            }
            Err(ErrorKind::AlreadyExists.into())
        };
        claim()
            .with_context(|| format!("cannot write a record under {}", self.dir.display()))
            .hint("Choose a root that you can write, with `--root`.")
    }

    /// Writes the Markdown record and its JSON twin from the same facts.
    pub fn write_record(
        &self,
        record: &Path,
        template: &str,
        facts: &impl Serialize,
    ) -> Result<()> {
        let facts = self.fit_to_share(facts)?;
        let path = self.dir.join(record);
        fs::replace(&path, crate::sys::template::render(template, &facts)?)?;
        document::write_json(&path.with_extension("json"), &facts)
    }

    /// Rewrites `STATE.json`. The runs are read under the lock, so the last writer sees them all.
    pub fn write_state<T: Serialize>(
        &self,
        open_runs: impl FnOnce() -> Result<Vec<T>>,
    ) -> Result<()> {
        let _lock = self.lock()?;
        Registry::create_if_missing(self)?;
        Campaign::create_if_missing(self)?;
        let path = self.dir.join(STATE_FILE);
        let existing = document::read_json::<StateFile<Value>>(&path, SCHEMA_VERSION);
        if !existing.is_ok_and(|state| state.is_none_or(|state| state.written_by == WRITER)) {
            let aside = self.dir.join(format!("STATE.set-aside-{}.json", stamp()));
            std::fs::rename(&path, aside)
                .with_context(|| format!("cannot set {} aside", path.display()))?;
        }
        let state = StateFile {
            schema_version: SCHEMA_VERSION,
            written_by: WRITER.to_owned(),
            open_runs: self.fit_to_share(&open_runs()?)?,
        };
        document::write_json(&path, &state)
    }

    /// Goes over every string, so that no field added later can leak.
    pub fn fit_to_share<T: Serialize>(&self, facts: &T) -> Result<Value> {
        let homes = [(Some(self.home.dir()), "$$SELFDEX_HOME"), (self.user_home.as_deref(), "~")];
        let mut renames: Vec<(Regex, &str)> = Vec::new();
        for (dir, name) in homes {
            if let Some(dir) = dir.filter(|dir| dir.is_absolute() && dir.parent().is_some()) {
                let dir = regex::escape(dir.to_string_lossy().trim_end_matches('/'));
                renames.push((Regex::new(&format!(r"\B{dir}\b"))?, name));
            }
        }
        let mut facts = serde_json::to_value(facts)?;
        let mut pending = vec![&mut facts];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                Value::String(text) => {
                    let rename = |text: String, (dir, name): &(Regex, &str)| {
                        dir.replace_all(&text, *name).into_owned()
                    };
                    *text = renames.iter().fold(secret::mask(text), rename);
                }
                _ => {}
            }
        }
        Ok(facts)
    }
}

fn stamp() -> String {
    Local::now().format("%Y%m%d-%H%M%S").to_string()
}
