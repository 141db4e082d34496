//! Build caches, kept per project so that a second run does not build from cold.
//!
//! Build tools trust file times, so two open runs that shared a cache could test each other's
//! code. Each run therefore leases a cache of its own, and a later run takes it over.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Run, Side, Step};
use crate::contract::{Contract, digest};
use crate::store::Home;
use crate::sys::{fs, sandbox};

/// The file with a digest of the grants and ignored files that the cache's owner has.
const GIVEN: &str = "given";

/// The file with the size of a cache that no run has leased.
const SIZE: &str = "size";

/// How much the caches of closed runs may hold, in all projects together.
const MAX_UNUSED_BYTES: u64 = 10 << 30;

/// The extension of a cache that is being deleted.
const REMOVING: &str = "removing";

pub fn lease(home: &Home, run: &Run) -> Result<PathBuf> {
    let caches = home.cache(&run.stored.contract.project);
    let _lock = home.lock(&caches)?;
    let me = as_owner(run);
    let mut slots: Vec<(PathBuf, String)> = Vec::new();
    for slot in
        fs::list(&caches)?.into_iter().filter(|slot| slot.is_dir() && slot.extension().is_none())
    {
        let owner = owner_of(&slot)?;
        if owner == me {
            return Ok(slot);
        }
        slots.push((slot, owner));
    }
    let is_free = |owner: &str| {
        let contract = owner.split('/').next().unwrap_or_default();
        let of_this_run = format!("{contract}/{}", run.top_level().name());
        let is_earlier_run =
            contract == run.id().as_str() && !format!("{owner}-").starts_with(&(of_this_run + "-"));
        is_earlier_run || has_closed(home, owner)
    };
    // Only files that are about to be checked out are newer than all that the cache holds.
    let fresh = !run.state.has_trees && run.state.stage.step() == Step::Prepare;
    // A cache may hold whatever its last owner was given.
    let given = given_to(run)?;
    let was_given_the_same = |slot: &Path| {
        fs::read_text(&slot.join(GIVEN)).is_ok_and(|theirs| theirs.as_ref() == Some(&given))
    };
    let reusable =
        slots.iter().find(|(slot, owner)| fresh && is_free(owner) && was_given_the_same(slot));
    let slot = match reusable {
        Some((slot, _)) => {
            Side::ALL.iter().try_for_each(|side| sandbox::reset_home(&slot.join(side.folder())))?;
            slot.clone()
        }
        None => (0_u32..)
            .map(|number| caches.join(number.to_string()))
            .find(|slot| !slot.exists())
            .unwrap_or_default(),
    };
    fs::create_private_dir(&slot)?;
    fs::replace(&slot.join(GIVEN), given)?;
    fs::replace(&slot.join("owner"), me)?;
    fs::remove(&slot.join(SIZE))?;
    Ok(slot)
}

/// Where the results of checks are kept. The extension keeps it from being leased.
pub fn baselines(home: &Home, run: &Run) -> PathBuf {
    home.cache(&run.stored.contract.project).join("baselines.kept")
}

/// Removes the caches that were leased longest ago, until the unused ones fit their limit.
pub fn trim(home: &Home) -> Result<()> {
    let mut slots = unused(home)?;
    slots.retain(|slot| slot.extension().is_none());
    slots.sort_by_cached_key(|slot| {
        slot.join("owner").metadata().and_then(|found| found.modified()).ok()
    });
    let mut total: u64 = 0;
    for slot in slots.iter().rev() {
        let _lock = home.lock(slot.parent().unwrap_or(slot))?;
        if !slot.is_dir() || !has_closed(home, &owner_of(slot)?) {
            continue;
        }
        // A cache is measured once, since that reads every folder in it.
        let noted = fs::read_text(&slot.join(SIZE))?.and_then(|text| text.parse().ok());
        let size: u64 = noted.unwrap_or_else(|| fs::size_of(slot));
        total = total.saturating_add(size);
        if total > MAX_UNUSED_BYTES {
            remove(slot)?;
        } else if noted.is_none() {
            fs::replace(&slot.join(SIZE), size.to_string())?;
        }
    }
    Ok(())
}

/// The cache is renamed first, so that after a crash no run takes over one of which half is gone.
fn remove(slot: &Path) -> Result<()> {
    let doomed = slot.with_extension(REMOVING);
    if doomed != slot {
        fs::remove(&doomed)?;
        std::fs::rename(slot, &doomed)?;
    }
    fs::remove(&doomed)
}

/// Gives `to` the cache of `from`. Returns false if another run has leased it since.
pub fn pass_on(home: &Home, from: &Run, to: &Run) -> Result<bool> {
    let caches = home.cache(&to.stored.contract.project);
    let _lock = home.lock(&caches)?;
    let owners = [as_owner(from), as_owner(to)];
    let is_ours = |slot: &PathBuf| {
        slot.extension().is_none() && owner_of(slot).is_ok_and(|owner| owners.contains(&owner))
    };
    let Some(slot) = fs::list(&caches)?.into_iter().find(is_ours) else { return Ok(false) };
    fs::replace(&slot.join(GIVEN), given_to(to)?)?;
    fs::replace(&slot.join("owner"), as_owner(to))?;
    Ok(true)
}

fn given_to(run: &Run) -> Result<String> {
    let Contract { grants, include, .. } = &*run.stored.contract;
    Ok(digest(&serde_json::to_vec(&(&grants.pass_env, &grants.read, include))?))
}

/// The caches that no open run has leased.
pub fn unused(home: &Home) -> Result<Vec<PathBuf>> {
    let mut unused = Vec::new();
    for project in fs::list(&home.caches())? {
        unused.extend(unused_in(home, &project)?);
    }
    Ok(unused)
}

/// Returns how many bytes that freed.
pub fn remove_unused(home: &Home) -> Result<u64> {
    let mut bytes = 0;
    for project in fs::list(&home.caches())? {
        let _lock = home.lock(&project)?;
        for slot in unused_in(home, &project)? {
            bytes += fs::size_of(&slot);
            remove(&slot)?;
        }
    }
    Ok(bytes)
}

/// Selfdex 0.2 had no private home, and kept what now goes to its `.cache` in a folder beside it.
pub fn move_into_private_home(home: &Home, run: &Run) -> Result<()> {
    for slot in fs::list(&home.cache(&run.stored.contract.project))? {
        let caches = Side::ALL.iter().map(|side| slot.join(side.folder()));
        for cache in caches.filter(|cache| fs::is_real_dir(&cache.join("xdg"))) {
            if owner_of(&slot)? == as_owner(run) {
                std::fs::rename(cache.join("xdg"), fs::vacate_below(&cache, "home/.cache")?)?;
            }
        }
    }
    Ok(())
}

fn unused_in(home: &Home, project: &Path) -> Result<Vec<PathBuf>> {
    let mut slots = fs::list(project)?;
    slots
        .retain(|slot| slot.is_dir() && owner_of(slot).is_ok_and(|owner| has_closed(home, &owner)));
    Ok(slots)
}

fn as_owner(run: &Run) -> String {
    format!("{}/{}", run.id(), run.name())
}

fn owner_of(slot: &Path) -> Result<String> {
    Ok(fs::read_text(&slot.join("owner"))?.unwrap_or_default())
}

fn has_closed(home: &Home, owner: &str) -> bool {
    !home.open_runs().join(owner.split('/').next().unwrap_or_default()).is_file()
}
