//! What a project's runs hand on to each other, so that a second run does not install or build from cold.
//!
//! A project has a folder of slots. One kind holds a workspace's caches, and the other a
//! verification tree with its own.

mod unused;
mod verification;
mod workspace;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Run;
use crate::contract::{Contract, digest};
use crate::store::Home;
use crate::sys::fs;
pub use unused::{remove_unused, trim, unused};
pub use verification::VerificationSlot;
pub use workspace::{
    lease_for_workspace, move_into_private_home, of_a_like_workspace, of_workspace, pass_on,
};

/// The file that names the run which leased a slot last.
const OWNER: &str = "owner";

/// The file with a digest of the grants and ignored files that the owner has.
const GIVEN: &str = "given";

/// The file with the size of a slot whose owner has closed.
const SIZE: &str = "size";

/// Where the results of checks are kept. The extension keeps it from being leased.
pub fn baselines(home: &Home, run: &Run) -> PathBuf {
    home.cache(&run.stored.contract.project).join("baselines.kept")
}

/// The slots in a project's folder whose names are `prefix` and a number.
fn slots(folder: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let is_slot = |slot: &PathBuf| {
        let name = fs::name_of(slot);
        slot.is_dir() && name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u32>().is_ok())
    };
    Ok(fs::list(folder)?.into_iter().filter(is_slot).collect())
}

fn new_slot(folder: &Path, prefix: &str) -> PathBuf {
    let mut all = (0_u32..).map(|number| folder.join(format!("{prefix}{number}")));
    all.find(|slot| !slot.exists()).unwrap_or_default()
}

fn claim(slot: &Path, run: &Run, owner: &str) -> Result<()> {
    fs::create_private_dir(slot)?;
    fs::replace(&slot.join(GIVEN), given_to(run)?)?;
    fs::replace(&slot.join(OWNER), owner)?;
    fs::remove(&slot.join(SIZE))
}

/// A slot may hold whatever its last owner was given, so only a run with the same may have it.
fn was_given_the_same(slot: &Path, run: &Run) -> bool {
    let theirs = fs::read_text(&slot.join(GIVEN)).ok().flatten();
    theirs.is_some() && theirs == given_to(run).ok()
}

fn given_to(run: &Run) -> Result<String> {
    let Contract { grants, include, .. } = &*run.stored.contract;
    Ok(digest(&serde_json::to_vec(&(&grants.pass_env, &grants.read, include))?))
}

/// The id of a contract, a slash, and the name of a run.
fn owner_of(slot: &Path) -> String {
    fs::read_text(&slot.join(OWNER)).ok().flatten().unwrap_or_default()
}

fn has_closed(home: &Home, owner: &str) -> bool {
    !home.open_runs().join(owner.split('/').next().unwrap_or_default()).is_file()
}
