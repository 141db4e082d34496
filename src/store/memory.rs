//! What the home remembers of each project's candidates: what was offered, and how it went.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Bug, Home, document};
use crate::contract::{Evidence, SCHEMA_VERSION, digest};
use crate::sys::{Problem, fs};

const BUGS: &str = "bugs.json";
const FATES: &str = "fates.json";
const OFFERS: &str = "offers.json";
const PROPOSALS: &str = "proposals.json";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Rejected {
        why: Option<String>,
    },
    /// With what its evidence quoted, so that a new fault in the same file is still offered.
    Finished {
        quotes: Vec<String>,
    },
    Failed {
        dead_ends: Vec<String>,
    },
}

impl Fate {
    pub fn quote(evidence: &Evidence) -> String {
        digest(format!("{}\0{}", evidence.path, evidence.text.as_deref().unwrap_or_default()))[..12]
            .to_owned()
    }
}

/// By candidate id.
#[derive(Serialize, Deserialize)]
struct Stored<T> {
    schema_version: u32,
    candidates: BTreeMap<String, T>,
}

#[derive(Serialize, Deserialize)]
struct KeptBug {
    /// Higher for those that were found later, or that their hunt ranked lower.
    order: u64,
    bug: Bug,
}

/// The memory of one project.
pub struct Memory<'a> {
    home: &'a Home,
    dir: PathBuf,
}

/// A candidate that a plan once listed.
pub struct Offer<'a> {
    pub memory: Memory<'a>,
    pub id: String,
    pub title: String,
}

impl<'a> Memory<'a> {
    pub fn of(home: &'a Home, location: &str) -> Self {
        Self { home, dir: home.memories().join(location) }
    }

    pub fn fates(&self) -> Result<BTreeMap<String, Fate>> {
        read(&self.dir.join(FATES))
    }

    /// `None` forgets the candidate.
    pub fn set(&self, candidate: &str, fate: Option<Fate>) -> Result<()> {
        self.update(FATES, |fates| match fate {
            Some(fate) => drop(fates.insert(candidate.to_owned(), fate)),
            None => drop(fates.remove(candidate)),
        })
    }

    /// What hunts have reproduced, in the order in which they found it.
    pub fn bugs(&self) -> Result<Vec<Bug>> {
        let mut kept = Vec::from_iter(read::<KeptBug>(&self.dir.join(BUGS))?.into_values());
        kept.sort_by_key(|kept| kept.order);
        Ok(kept.into_iter().map(|kept| kept.bug).collect())
    }

    /// Takes each with the id of its candidate.
    pub fn keep_bugs(&self, bugs: impl Iterator<Item = (String, Bug)>) -> Result<()> {
        self.update(BUGS, |kept: &mut BTreeMap<String, KeptBug>| {
            let next = kept.values().map(|kept| kept.order + 1).max().unwrap_or(0);
            kept.extend((next..).zip(bugs).map(|(order, (id, bug))| (id, KeptBug { order, bug })));
        })
    }

    pub fn retire_bug(&self, candidate: &str) -> Result<()> {
        self.update(BUGS, |kept: &mut BTreeMap<String, KeptBug>| drop(kept.remove(candidate)))
    }

    /// Lets a candidate be named by its id from any directory.
    pub fn offer(&self, titles: BTreeMap<String, String>) -> Result<()> {
        let known: BTreeMap<String, String> = read(&self.dir.join(OFFERS))?;
        if titles.iter().all(|(id, title)| known.get(id) == Some(title)) {
            return Ok(());
        }
        self.update(OFFERS, |known| known.extend(titles))
    }

    /// What the explorer has proposed, by candidate id.
    pub fn proposals<T: DeserializeOwned>(&self) -> Result<BTreeMap<String, T>> {
        read(&self.dir.join(PROPOSALS))
    }

    pub fn keep_proposals<T: Serialize + DeserializeOwned>(
        &self,
        proposals: BTreeMap<String, T>,
    ) -> Result<()> {
        self.update(PROPOSALS, |kept| *kept = proposals)
    }

    /// Two projects can have a candidate of one id. The one that `here` lies in then wins.
    pub fn find_offer(home: &'a Home, prefix: &str, here: &Path) -> Result<Option<Offer<'a>>> {
        let mut found: Vec<Offer<'a>> = Vec::new();
        for dir in fs::list(&home.memories())? {
            for (id, title) in read::<String>(&dir.join(OFFERS))? {
                if !prefix.is_empty() && id.starts_with(prefix) {
                    found.push(Offer { memory: Self { home, dir: dir.clone() }, id, title });
                }
            }
        }
        let mut locations = here.ancestors().map(super::StoredContract::location_of);
        if let Some(nearest) = locations
            .find(|location| found.iter().any(|offer| offer.memory.dir.ends_with(location)))
        {
            found.retain(|offer| offer.memory.dir.ends_with(&nearest));
        }
        if found.len() > 1 {
            let cause = format!("{} candidates have an id that starts with {prefix}", found.len());
            bail!(Problem::new(cause, "Type more of the id, or run this in the project's folder."));
        }
        Ok(found.pop())
    }

    fn update<T: Serialize + DeserializeOwned>(
        &self,
        file: &str,
        change: impl FnOnce(&mut BTreeMap<String, T>),
    ) -> Result<()> {
        let _lock = self.home.lock(&self.dir)?;
        let mut candidates = read(&self.dir.join(file))?;
        change(&mut candidates);
        let stored = Stored { schema_version: SCHEMA_VERSION, candidates };
        document::write_json(&self.dir.join(file), &stored)
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<BTreeMap<String, T>> {
    let stored: Option<Stored<T>> = document::read_json(path, SCHEMA_VERSION)?;
    Ok(stored.map(|stored| stored.candidates).unwrap_or_default())
}
