//! Build caches, kept per project so that a second run does not build from cold.
//!
//! Build tools trust file times, so two open runs that shared a cache could test each other's
//! code. Each run therefore leases a cache of its own, and a later run takes it over.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Run, Side, Step};
use crate::center::Home;
use crate::sys::fs;

pub fn lease(home: &Home, run: &Run) -> Result<PathBuf> {
    let caches = home.cache(&run.filed.contract.project);
    let _lock = home.lock(&caches)?;
    let me = format!("{}/{}", run.id(), run.name());
    let mut slots: Vec<(PathBuf, String)> = Vec::new();
    for slot in fs::list(&caches)? {
        let owner = fs::read_text(&slot.join("owner"))?.unwrap_or_default();
        if owner == me {
            return Ok(slot);
        }
        slots.push((slot, owner));
    }
    let is_free = |owner: &str| -> bool {
        let contract = owner.split('/').next().unwrap_or_default();
        let of_this_run = format!("{contract}/{}", run.whole().name());
        let is_earlier_run =
            contract == run.id().as_str() && !format!("{owner}-").starts_with(&(of_this_run + "-"));
        is_earlier_run || !home.open_runs().join(contract).is_file()
    };
    // Only files that are about to be checked out are newer than all that the cache holds.
    let fresh = run.state.git_dirs.is_none() && run.state.next == Step::Prepare;
    let slot = match slots.iter().find(|(_, owner)| fresh && is_free(owner)) {
        Some((slot, _)) => slot.clone(),
        None => (0_u32..)
            .map(|number| caches.join(number.to_string()))
            .find(|slot| !slot.exists())
            .unwrap_or_default(),
    };
    fs::create_private_dir(&slot)?;
    fs::replace(&slot.join("owner"), me)?;
    Ok(slot)
}

/// Whether agents' code may have written to the cache, so that nothing in it may run unconfined.
pub fn is_exposed(slot: &Path, side: Side) -> bool {
    mark(slot, side).exists()
}

pub fn expose(slot: &Path, side: Side) -> Result<()> {
    match is_exposed(slot, side) {
        true => Ok(()),
        false => fs::replace(&mark(slot, side), ""),
    }
}

pub fn start_over(slot: &Path, side: Side) -> Result<()> {
    let cache = slot.join(side.as_str());
    fs::remove(&cache)?;
    fs::create_private_dir(&cache.join("tmp"))?;
    fs::remove(&mark(slot, side))
}

/// Beside the cache, where no sandbox can write.
fn mark(slot: &Path, side: Side) -> PathBuf {
    slot.join(format!("{side}.exposed"))
}
