//! A log of the last day's messages and reads. It is in the Selfdex home, which no sandbox can
//! write.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::Act;
use crate::contract::SCHEMA_VERSION;
use crate::store::{Home, read_json, write_json};
use crate::sys::{Lock, fs};

const ENTRIES_KEPT: TimeDelta = TimeDelta::days(1);
const FILES_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// A message was sent. Its act and topic are kept, and never its text.
    Message(Option<(Act, String)>),
    Read,
    /// A person allowed the two panes to talk, through a form.
    Confirmed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub at: DateTime<Utc>,
    pub from: String,
    pub to: String,
    #[serde(rename = "deed")]
    pub action: Action,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    schema_version: u32,
    entries: Vec<Entry>,
}

pub struct Ledger<'a> {
    home: &'a Home,
    /// The entries, oldest first.
    pub entries: Vec<Entry>,
    _lock: Lock,
}

impl<'a> Ledger<'a> {
    pub fn open(home: &'a Home) -> Result<Self> {
        let _lock = home.lock(&path(home))?;
        fs::create_private_dir(&Self::files(home))?;
        Ok(Self { home, entries: Self::peek(home)?, _lock })
    }

    /// Reads the entries without the lock, so that it works where the home cannot be written.
    pub fn peek(home: &Home) -> Result<Vec<Entry>> {
        let stored: Option<Stored> = read_json(&path(home), SCHEMA_VERSION)?;
        let entries = stored.into_iter().flat_map(|stored| stored.entries);
        Ok(entries.filter(|entry| Utc::now() - entry.at < ENTRIES_KEPT).collect())
    }

    pub fn files(home: &Home) -> PathBuf {
        home.bridge().join("messages")
    }

    pub fn record(&mut self, from: &str, to: &str, action: Action) -> Result<()> {
        self.entries.push(Entry { at: Utc::now(), from: from.into(), to: to.into(), action });
        let stored = Stored { schema_version: SCHEMA_VERSION, entries: self.entries.clone() };
        write_json(&path(self.home), &stored)
    }

    /// Saves a long message, and removes the old ones.
    pub fn file(&self, path: &Path, content: &str) -> Result<()> {
        for old in fs::list(&Self::files(self.home))? {
            if old.metadata()?.modified()?.elapsed().is_ok_and(|age| age > FILES_KEPT) {
                fs::remove(&old)?;
            }
        }
        fs::replace(path, content)
    }
}

fn path(home: &Home) -> PathBuf {
    home.bridge().join("ledger.json")
}
