//! Noticing that `selfdex clean` would free a lot.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::cache;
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
        let name = |path: &std::path::Path| {
            path.file_name().unwrap_or_default().to_string_lossy().into_owned()
        };
        let open = Vec::from_iter(fs::list(&home.open_runs())?.iter().map(|marker| name(marker)));
        let mut folders = fs::list(&home.worktrees())?;
        folders.retain(|folder| {
            !open
                .iter()
                .any(|id| name(folder).split('-').next().is_some_and(|short| id.starts_with(short)))
        });
        // A slice's folder is named after that of its run.
        let runs = BTreeSet::from_iter(
            folders.iter().map(|folder| Vec::from_iter(name(folder).split('-').take(2)).join("-")),
        );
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
        let (runs, size) = (
            text::count(self.closed_runs, "closed run"),
            indicatif::HumanBytes(self.at_least_bytes),
        );
        write!(f, "the trees and caches of {runs} take at least {size}")
    }
}
