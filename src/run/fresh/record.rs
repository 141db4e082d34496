//! What is known of the setup that last ran in a verification tree.
//!
//! The record lies beside the tree, out of any sandbox's reach, and passes with it to a later run.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::inventory::Inventory;
use crate::contract::digest;
use crate::isolation::Isolation;
use crate::run::Run;
use crate::sys::{ObjectId, fs};

const FILE: &str = "installed";

/// Without a lockfile, a fresh clone gets whatever has been published since.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// What one setup read and left.
#[derive(Serialize, Deserialize)]
pub struct Install {
    pub tree: ObjectId,
    /// The same, with the tracked files that setup wrote again, such as a committed build.
    pub built: ObjectId,
    pub inputs: Inputs,
    pub files: Inventory,
    pub caches: Inventory,
}

#[derive(Serialize, Deserialize)]
pub struct Installed {
    pub run: String,
    /// False for work that starts from other slices', or from another run's.
    pub is_users_code: bool,
    pub terms: Option<Terms>,
    pub at: SystemTime,
    pub ran_as_the_user: bool,
    pub hooks_path: Option<String>,
    /// The tree's `.git` folder as setup left it.
    pub git_files: Inventory,
    pub has_linked_downloads: bool,
    pub base: Install,
    pub current: Current,
}

#[derive(Serialize, Deserialize)]
pub enum Current {
    Base,
    Change(Install),
    /// Setup failed, or was interrupted.
    Nothing,
}

/// A digest of all that a setup depends on, apart from the tree's files.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms(String);

impl Terms {
    /// `None` where setup may read or write something that Selfdex does not watch.
    pub fn of(run: &Run, isolation: &Isolation) -> Option<Self> {
        let contract = &run.stored.contract;
        if !contract.reaches_no_service() || !contract.grants.read.is_empty() {
            return None;
        }
        let included = (contract.include.iter())
            .map(|file| (file, std::fs::read(run.stored.project_dir.join(file)).ok().map(digest)));
        let given = (&contract.setup, &contract.grants, Vec::from_iter(included));
        let tools = (isolation.toolchain_stamp(), env!("CARGO_PKG_VERSION"));
        Some(Self(digest(format!("{:?}", (given, tools, run.trees().objects().top)))))
    }
}

impl Install {
    pub fn empty(tree: &ObjectId) -> Self {
        Self {
            tree: tree.clone(),
            built: tree.clone(),
            inputs: Inputs::default(),
            files: Inventory::default(),
            caches: Inventory::default(),
        }
    }
}

impl Installed {
    /// A record that cannot be read only costs a setup.
    pub fn load(slot: &Path) -> Option<Self> {
        postcard::from_bytes(&std::fs::read(slot.join(FILE)).ok()?).ok()
    }

    pub fn save(&self, slot: &Path) -> Result<()> {
        fs::replace_cache(&slot.join(FILE), postcard::to_stdvec(self)?)
    }

    pub fn forget(slot: &Path) -> Result<()> {
        fs::remove(&slot.join(FILE))
    }

    /// Whether a run with these terms can use it, if its base has the files that setup read.
    pub fn suits(&self, terms: Option<&Terms>) -> bool {
        self.is_users_code
            && matches!(self.current, Current::Base)
            && terms.is_some_and(|terms| self.terms.as_ref() == Some(terms))
            && self.at.elapsed().is_ok_and(|age| age < MAX_AGE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_suits_another_run_for_a_day() {
        let (terms, tree) =
            (Terms("a".to_owned()), ObjectId::from(git2::Oid::from_bytes(&[1; 20]).unwrap()));
        let made = |hours: u64| Installed {
            run: String::new(),
            is_users_code: true,
            terms: Some(terms.clone()),
            at: SystemTime::now() - Duration::from_secs(hours * 60 * 60),
            ran_as_the_user: false,
            hooks_path: None,
            git_files: Inventory::default(),
            has_linked_downloads: false,
            base: Install::empty(&tree),
            current: Current::Base,
        };
        assert!(made(23).suits(Some(&terms)));
        assert!(!made(25).suits(Some(&terms)));
        assert!(!Installed { terms: None, ..made(0) }.suits(None));
    }
}
