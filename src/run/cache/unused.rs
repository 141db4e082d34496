//! Removing the slots that no open run has leased.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{OWNER, SIZE, has_closed, owner_of};
use crate::store::Home;
use crate::sys::fs;

/// How much they may hold, in all projects together.
const MAX_UNUSED_BYTES: u64 = 10 << 30;

/// The extension of a slot that is being deleted.
const REMOVING: &str = "removing";

pub fn unused(home: &Home) -> Result<Vec<PathBuf>> {
    let mut unused = Vec::new();
    for project in home.cached_projects()? {
        unused.extend(fs::list(&project)?.into_iter().filter(|slot| is_unused(home, slot)));
    }
    Ok(unused)
}

/// Returns how many bytes that freed.
pub fn remove_unused(home: &Home) -> Result<u64> {
    let mut bytes = 0;
    while_unused(home, &unused(home)?, |slot| {
        bytes += fs::size_of(slot);
        remove(slot)
    })?;
    Ok(bytes)
}

/// Removes those that were leased longest ago, until the rest fit their limit.
pub fn trim(home: &Home) -> Result<()> {
    let mut slots = unused(home)?;
    slots.retain(|slot| slot.extension().is_none());
    slots.sort_by_cached_key(|slot| {
        slot.join(OWNER).metadata().and_then(|found| found.modified()).ok()
    });
    slots.reverse();
    let mut total: u64 = 0;
    while_unused(home, &slots, |slot| {
        // A slot is measured once, since that reads every folder in it.
        let noted = fs::read_text(&slot.join(SIZE))?.and_then(|text| text.parse().ok());
        let size: u64 = noted.unwrap_or_else(|| fs::size_of(slot));
        total = total.saturating_add(size);
        if total > MAX_UNUSED_BYTES {
            remove(slot)?;
        } else if noted.is_none() {
            fs::replace(&slot.join(SIZE), size.to_string())?;
        }
        Ok(())
    })
}

/// Calls `visit` for each slot that is still unused, and lets no run lease it meanwhile.
fn while_unused(
    home: &Home,
    slots: &[PathBuf],
    mut visit: impl FnMut(&Path) -> Result<()>,
) -> Result<()> {
    for slot in slots {
        let _lock = home.lock(slot.parent().unwrap_or(slot))?;
        if is_unused(home, slot) {
            visit(slot)?;
        }
    }
    Ok(())
}

/// A closed run may still have a verification tree locked, as when its commit is pushed.
fn is_unused(home: &Home, slot: &Path) -> bool {
    slot.is_dir() && has_closed(home, &owner_of(slot)) && !home.is_locked(slot)
}

/// The slot is renamed first, so that after a crash no run takes over one of which half is gone.
fn remove(slot: &Path) -> Result<()> {
    let doomed = slot.with_extension(REMOVING);
    if doomed != slot {
        fs::remove(&doomed)?;
        std::fs::rename(slot, &doomed)?;
    }
    fs::remove(&doomed)
}
