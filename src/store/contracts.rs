//! Frozen contracts on disk, found by any unique prefix of their id.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::place::Place;
use super::{Home, document};
use crate::contract::{ContractId, Frozen, SCHEMA_VERSION, digest};
use crate::sys::{Problem, fs};

/// Older plans can still be approved by their id, but are no longer listed.
const MAX_UNANSWERED: usize = 20;

/// A contract, with what the plan knew about it that is not part of the agreement.
#[derive(Debug, Clone)]
pub struct StoredContract {
    pub contract: Frozen,
    /// Where the project is now.
    pub project_dir: PathBuf,
    /// The git folder that the repository's worktrees share.
    pub git_dir: Option<PathBuf>,
    /// That folder as it was when the project was first planned, which names its store.
    pub first_git_dir: Option<PathBuf>,
    /// The root that was in use, where the record goes unless the approval names another.
    pub root: PathBuf,
    /// Why the planner chose it, in one line.
    pub selection: String,
    /// The proposed commit message, without trailers.
    pub message: String,
    pub next_candidate: Option<String>,
    /// The contract that it was planned `--from`, whose run it replaces.
    pub follows: Option<ContractId>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    schema_version: u32,
    contract: Value,
    project_dir: PathBuf,
    git_dir: Option<PathBuf>,
    root: PathBuf,
    selection: String,
    message: String,
    next_candidate: Option<String>,
    follows: Option<ContractId>,
    /// This is stored only if it differs from `git_dir`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_git_dir: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    moved_to: Option<Place>,
}

#[derive(Debug, thiserror::Error)]
#[error("The stored contract {} was edited after it was frozen, so no approval holds for it.", .0.short())]
pub struct ContractChanged(pub ContractId);

impl StoredContract {
    pub fn location_of(project_dir: &Path) -> String {
        digest(project_dir.as_os_str().as_encoded_bytes())
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        let first_git_dir =
            self.first_git_dir.as_ref().filter(|_| self.first_git_dir != self.git_dir);
        let stored = Stored {
            schema_version: SCHEMA_VERSION,
            contract: self.contract.content().clone(),
            project_dir: self.project_dir.clone(),
            git_dir: self.git_dir.clone(),
            root: self.root.clone(),
            selection: self.selection.clone(),
            message: self.message.clone(),
            next_candidate: self.next_candidate.clone(),
            follows: self.follows.clone(),
            first_git_dir: first_git_dir.cloned(),
            moved_to: None,
        };
        fs::create_private_dir(&home.contracts())?;
        document::write_json(&home.contract_file(self.contract.id()), &stored)?;
        let marker = home.unanswered_plan(self.contract.id());
        fs::create_private_dir(marker.parent().unwrap_or(&marker))?;
        std::fs::write(marker, "")?;
        let markers = home.unanswered_plans()?;
        markers.iter().skip(MAX_UNANSWERED).try_for_each(|marker| fs::remove(marker))
    }

    /// Fails with [`ContractChanged`] when the file no longer hashes to its id.
    pub fn load(home: &Home, id: &ContractId) -> Result<Self> {
        let stored: Stored = document::read_json(&home.contract_file(id), SCHEMA_VERSION)?
            .ok_or_else(|| no_such_contract(id.short()))?;
        if ContractId::of(&stored.contract) != *id {
            return Err(ContractChanged(id.clone()).into());
        }
        let contract = Frozen::from_content(stored.contract)?;
        if contract.project.location != Self::location_of(&stored.project_dir) {
            return Err(ContractChanged(id.clone()).into());
        }
        let first_git_dir = stored.first_git_dir.or(stored.git_dir.clone());
        let planned = Place { project_dir: stored.project_dir, git_dir: stored.git_dir };
        let place = planned.follow(stored.moved_to, home, &contract, first_git_dir.as_deref());
        Ok(Self {
            contract,
            project_dir: place.project_dir,
            git_dir: place.git_dir,
            first_git_dir,
            root: stored.root,
            selection: stored.selection,
            message: stored.message,
            next_candidate: stored.next_candidate,
            follows: stored.follows,
        })
    }

    pub fn has_moved(&self) -> bool {
        self.contract.project.location != Self::location_of(&self.project_dir)
    }

    /// Writes down where the project was found, so that commands from other folders find it too.
    pub fn remember_place(&self, home: &Home) -> Result<()> {
        let file = home.contract_file(self.contract.id());
        let Some(mut stored) = document::read_json::<Stored>(&file, SCHEMA_VERSION)? else {
            return Ok(());
        };
        let place = Place { project_dir: self.project_dir.clone(), git_dir: self.git_dir.clone() };
        let moved_to = Some(place).filter(|_| self.has_moved());
        if moved_to == stored.moved_to {
            return Ok(());
        }
        stored.moved_to = moved_to;
        document::write_json(&file, &stored)
    }

    /// The private store of its repository. `None` for a project that has no commit.
    pub fn store_dir(&self, home: &Home) -> Option<PathBuf> {
        Some(home.store(self.first_git_dir.as_ref()?, self.contract.base.as_ref()?))
    }

    pub fn find(home: &Home, prefix: &str) -> Result<Self> {
        let prefix = prefix.to_ascii_lowercase();
        let mut ids: Vec<ContractId> = Vec::new();
        for folder in fs::list(&home.contracts())? {
            let digits = stem(&folder);
            if !prefix.is_empty() && (prefix.starts_with(&digits) || digits.starts_with(&prefix)) {
                let names = fs::list(&folder)?.into_iter().map(|file| stem(&file));
                ids.extend(
                    names.filter(|name| name.starts_with(&prefix)).flat_map(ContractId::try_from),
                );
            }
        }
        match ids.as_slice() {
            [id] => Self::load(home, id),
            [] => Err(no_such_contract(&prefix).into()),
            several => {
                let shown: Vec<&str> = several.iter().take(5).map(ContractId::short).collect();
                let (count, shown) = (several.len(), shown.join(", "));
                let cause = format!("{count} contracts start with {prefix}: {shown}");
                Err(Problem::new(cause, "Type more of the id.").into())
            }
        }
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn no_such_contract(prefix: &str) -> Problem {
    Problem::new(
        format!("no contract has an id that starts with {prefix:?}"),
        "`selfdex status` lists the open runs, and `selfdex plan` makes a contract.",
    )
}
