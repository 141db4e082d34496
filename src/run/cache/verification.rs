//! A verification tree with its caches. It holds nobody's work, so a run has it only while a process
//! drives that run, and runs that wait share one.
//!
//! The tree passes on in place, since setup writes its path into what it installs.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{claim, has_closed, new_slot, owner_of, slots, was_given_the_same};
use crate::run::{Run, Side};
use crate::store::Home;
use crate::sys::Lock;

const PREFIX: &str = "v";

pub struct VerificationSlot {
    dir: PathBuf,
    _in_use: Lock,
}

impl VerificationSlot {
    /// The name of the folder of caches. It is unusual, so that a file which names it can be found.
    pub const CACHES: &str = "proving-caches";

    /// Takes the run's own slot, or one whose install `suits` it, or that of a closed run.
    pub fn lease(home: &Home, run: &Run, suits: impl Fn(&Path) -> bool) -> Result<Self> {
        let folder = home.cache(&run.stored.contract.project);
        let _lock = home.lock(&folder)?;
        let mut free = slots(&folder, PREFIX)?;
        free.retain(|slot| !home.is_locked(slot));
        let own = format!("/{}", run.trees_name());
        let others = || free.iter().filter(|slot| was_given_the_same(slot, run));
        let slot = (free.iter().find(|slot| owner_of(slot).ends_with(&own)))
            .or_else(|| others().find(|slot| suits(slot)))
            .or_else(|| others().find(|slot| has_closed(home, &owner_of(slot))));
        let dir = slot.cloned().unwrap_or_else(|| new_slot(&folder, PREFIX));
        let _in_use = home.lock(&dir)?;
        let owner = format!("{}{own}", run.id());
        if owner_of(&dir) != owner {
            claim(&dir, run, &owner)?;
        }
        Ok(Self { dir, _in_use })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn tree(&self) -> PathBuf {
        self.dir.join(Side::Verification.folder())
    }

    pub fn index(&self) -> PathBuf {
        self.dir.join("index")
    }
}
