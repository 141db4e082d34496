//! Noticing that `selfdex clean` would free a lot.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Run, cache, listing};
use crate::store::Home;
use crate::sys::{fs, text};

const MANY_BYTES: u64 = 256 << 20;
const MANY_RUNS: usize = 20;
/// `status` has to stay quick, and this many files are a lot whatever their size.
const MAX_ENTRIES: usize = 30_000;

/// What closed runs still hold.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Leftovers {
    pub closed_runs: usize,
    /// Of their trees and caches. Counting stops once it is clear that there is a lot.
    pub at_least_bytes: u64,
}

impl Leftovers {
    /// `None` while there is too little to mention.
    pub fn if_large(home: &Home) -> Result<Option<Self>> {
        let open = Vec::from_iter(listing::all_open(home)?.0.iter().map(Run::trees_name));
        let (mut folders, mut runs) = (Vec::new(), BTreeSet::new());
        for folder in home.all_worktrees()? {
            // A folder is called `ID-NUMBER`, and a slice's has its name after that.
            let name = fs::name_of(&folder);
            let run = Vec::from_iter(name.split('-').take(2));
            if !open.contains(&run.join("-")) {
                runs.insert(run.join("-"));
                folders.push(folder);
            }
        }
        folders.extend(cache::unused(home)?);

        let (mut bytes, mut entries) = (0, 0);
        for entry in folders.iter().flat_map(walkdir::WalkDir::new).flatten() {
            if bytes >= MANY_BYTES || entries >= MAX_ENTRIES {
                break;
            }
            bytes += entry.metadata().map_or(0, |found| found.len());
            entries += 1;
        }
        let is_large = bytes >= MANY_BYTES || entries >= MAX_ENTRIES || runs.len() >= MANY_RUNS;
        Ok(is_large.then_some(Self { closed_runs: runs.len(), at_least_bytes: bytes }))
    }
}

impl fmt::Display for Leftovers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = text::count(self.closed_runs, "closed run");
        let size = indicatif::HumanBytes(self.at_least_bytes);
        write!(f, "the trees and caches of {runs} take at least {size}")
    }
}
