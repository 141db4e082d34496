//! A workspace's caches. Build tools trust file times, so two open runs that shared them could
//! build each other's code. A run therefore keeps its slot until it closes.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{claim, has_closed, new_slot, owner_of, slots, was_given_the_same};
use crate::run::{Run, Side, Step};
use crate::store::Home;
use crate::sys::{fs, sandbox};

/// Returns the folder of caches.
pub fn lease_for_workspace(home: &Home, run: &Run) -> Result<PathBuf> {
    let folder = home.cache(&run.stored.contract.project);
    let _lock = home.lock(&folder)?;
    if let Some(own) = slot_of(home, run)? {
        return Ok(caches_in(&own));
    }
    let is_free = |owner: &str| {
        let contract = owner.split('/').next().unwrap_or_default();
        let of_this_run = format!("{contract}/{}", run.top_level().name());
        let is_earlier_run =
            contract == run.id().as_str() && !format!("{owner}-").starts_with(&(of_this_run + "-"));
        is_earlier_run || has_closed(home, owner)
    };
    // Only files that are about to be checked out are newer than all that the caches hold.
    let is_fresh = !run.state.has_trees && run.state.stage.step() == Step::Prepare;
    let is_reusable =
        |slot: &PathBuf| is_fresh && is_free(&owner_of(slot)) && was_given_the_same(slot, run);
    let slot = slots(&folder, "")?.into_iter().find(is_reusable);
    let slot = slot.unwrap_or_else(|| new_slot(&folder, ""));
    sandbox::reset_home(&caches_in(&slot))?;
    claim(&slot, run, &as_owner(run))?;
    Ok(caches_in(&slot))
}

/// The caches that the run has leased, if it still has them.
pub fn of_workspace(home: &Home, run: &Run) -> Result<Option<PathBuf>> {
    Ok(slot_of(home, run)?.map(|slot| caches_in(&slot)))
}

/// The caches of `other`, if it is of the same project as `run` and was given the same.
pub fn of_a_like_workspace(home: &Home, run: &Run, other: &Run) -> Result<Option<PathBuf>> {
    let folder = home.cache(&run.stored.contract.project);
    let is_like = |slot: &PathBuf| slot.starts_with(&folder) && was_given_the_same(slot, run);
    Ok(slot_of(home, other)?.filter(is_like).map(|slot| caches_in(&slot)))
}

/// Gives `to` the caches of `from`. Returns false if another run has leased them since.
pub fn pass_on(home: &Home, from: &Run, to: &Run) -> Result<bool> {
    let _lock = home.lock(&home.cache(&to.stored.contract.project))?;
    let Some(slot) = slot_of(home, from)?.or(slot_of(home, to)?) else { return Ok(false) };
    claim(&slot, to, &as_owner(to))?;
    Ok(true)
}

/// Selfdex 0.2 had no private home, and kept what now goes to its `.cache` in a folder beside it.
pub fn move_into_private_home(home: &Home, run: &Run) -> Result<()> {
    let caches = of_workspace(home, run)?;
    if let Some(caches) = caches.filter(|caches| fs::is_real_dir(&caches.join("xdg"))) {
        std::fs::rename(caches.join("xdg"), fs::vacate_below(&caches, "home/.cache")?)?;
    }
    Ok(())
}

fn slot_of(home: &Home, run: &Run) -> Result<Option<PathBuf>> {
    let mut all = Vec::new();
    for folder in home.all_caches_of(&run.stored.contract.project) {
        all.extend(slots(&folder, "")?);
    }
    Ok(all.into_iter().find(|slot| owner_of(slot) == as_owner(run)))
}

fn caches_in(slot: &Path) -> PathBuf {
    slot.join(Side::Workspace.folder())
}

fn as_owner(run: &Run) -> String {
    format!("{}/{}", run.id(), run.name())
}
