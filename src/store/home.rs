//! The layout of the home. Nothing here is meant to be edited, except `config.toml`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::contract::{ContractId, Project, digest};
use crate::sys::{Env, Hint, Lock, ObjectId, Problem, Repo, fs};

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    pub fn locate(env: &Env) -> Result<Self> {
        let dir = env.path("SELFDEX_HOME").or_else(|| Some(env.path("HOME")?.join(".selfdex")));
        let next_step = "Set HOME, or set SELFDEX_HOME to a private folder.";
        let dir = dir.ok_or_else(|| Problem::new("HOME is not set", next_step))?;
        Ok(Self(fs::resolve(&dir)?))
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    pub fn config_file(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    /// Spread over folders by the id's first two digits, so that finding one by prefix stays quick.
    pub(super) fn contracts(&self) -> PathBuf {
        self.0.join("contracts")
    }

    pub(super) fn contract_file(&self, id: &ContractId) -> PathBuf {
        self.contracts().join(&id.as_str()[..2]).join(format!("{id}.json"))
    }

    /// One folder for each contract that has had a run.
    pub fn journals(&self) -> PathBuf {
        self.0.join("journals")
    }

    /// An empty file for each contract with an open run, so that nothing reads the closed ones.
    pub fn open_runs(&self) -> PathBuf {
        self.0.join("open")
    }

    /// An empty file for a contract that has been neither approved nor rejected since it was planned.
    pub fn unanswered_plan(&self, id: &ContractId) -> PathBuf {
        self.0.join("planned").join(id.as_str())
    }

    /// Newest first.
    pub fn unanswered_plans(&self) -> Result<Vec<PathBuf>> {
        let mut markers = fs::list(&self.0.join("planned"))?;
        markers.sort_by_cached_key(|marker| {
            Reverse(marker.metadata().and_then(|metadata| metadata.modified()).ok())
        });
        Ok(markers)
    }

    pub fn worktrees(&self) -> PathBuf {
        self.0.join("worktrees")
    }

    /// A private git store for each repository.
    pub fn stores(&self) -> PathBuf {
        self.0.join("stores")
    }

    /// The store of the repository that was first planned with this git folder.
    pub fn store(&self, git_dir: &Path, base: &ObjectId) -> PathBuf {
        // One store cannot hold objects of two formats, should the repository be made anew.
        let format = if base.is_sha256() { "-sha256" } else { "" };
        self.stores().join(name_for(git_dir) + format)
    }

    /// Trees and caches in which `init` tries a project's commands, and `try` a run's change.
    pub fn trials(&self) -> PathBuf {
        self.0.join("trials")
    }

    /// A folder for each project, with a cache for each run that is open at once.
    pub fn caches(&self) -> PathBuf {
        self.0.join("cache")
    }

    pub fn cache(&self, project: &Project) -> PathBuf {
        let location: String = project.location.chars().take(8).collect();
        self.caches().join(format!("{}-{location}", project.key))
    }

    /// Short names for the runs' temp folders.
    pub fn temp_links(&self) -> PathBuf {
        self.0.join("t")
    }

    /// What earlier scans found. Unlike [`Self::cache`], no check or agent can write here.
    pub fn scans(&self) -> PathBuf {
        self.0.join("scans")
    }

    /// A folder for each project, with what became of its candidates.
    pub(super) fn memories(&self) -> PathBuf {
        self.0.join("memory")
    }

    /// The tests that workers are not shown, each under the digest of its text.
    pub(super) fn holdouts(&self) -> PathBuf {
        self.0.join("holdouts")
    }

    /// Where Selfdex 0.2 kept the git objects of edits on their way into a new contract.
    pub fn carried_objects(&self) -> PathBuf {
        self.0.join("carried")
    }

    /// Where a tasks file that the explorer proposed is left to be edited.
    pub fn proposed_tasks(&self, id: &ContractId) -> PathBuf {
        self.0.join(format!("proposals/{}.toml", id.short()))
    }

    /// A folder for each review and each question.
    pub fn jobs(&self) -> PathBuf {
        self.0.join("jobs")
    }

    /// Git objects of uncommitted work, while it is being read.
    pub fn snapshots(&self) -> PathBuf {
        self.0.join("snapshots")
    }

    /// Masked copies of projects, while agents read them.
    pub fn rooms(&self) -> PathBuf {
        self.0.join("rooms")
    }

    /// A folder for each repository that has a stop gate or approved rule commands.
    pub fn reviews(&self) -> PathBuf {
        self.0.join("reviews")
    }

    /// That folder, which all worktrees of a repository share.
    pub fn reviewing(&self, repo: &Repo) -> Result<PathBuf> {
        Ok(self.reviews().join(name_for(&repo.common_dir()?)))
    }

    /// What has passed between panes, and the messages that went by file.
    pub fn bridge(&self) -> PathBuf {
        self.0.join("bridge")
    }

    /// Guards a read-modify-write of `subject`, without leaving a lock file beside it.
    pub fn lock(&self, subject: &Path) -> Result<Lock> {
        Lock::wait(&self.0.join("locks").join(name_for(subject))).hint(
            "Run this from your own terminal, or point SELFDEX_HOME at a folder you can write.",
        )
    }
}

/// A short file name that stands for a path.
fn name_for(path: &Path) -> String {
    digest(path.as_os_str().as_encoded_bytes())[..16].to_owned()
}
