//! The layout of the home. Nothing here is meant to be edited, except `config.toml`.

use std::cmp::Reverse;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use crate::contract::{ContractId, Project, digest};
use crate::sys::{Env, Hint, Lock, ObjectId, Problem, Repo, fs};

const WORKTREES: &str = "worktrees";
const CACHES: &str = "cache";
const COMMITTED: &str = "committed";
const MAX_COMMITTED: usize = 20;
const DEFAULT_NAME: &str = ".selfdex";
/// Many tools and test suites refuse a path with a hidden folder in it. So the default home has its
/// trees and caches beside it, in a folder of this name.
const VISIBLE_NAME: &str = "selfdex-trees";

#[derive(Debug, Clone)]
pub struct Home {
    dir: PathBuf,
    /// Where a project's commands run.
    trees: PathBuf,
}

impl Home {
    pub fn locate(env: &Env) -> Result<Self> {
        let dir = env.path("SELFDEX_HOME").or_else(|| Some(env.path("HOME")?.join(DEFAULT_NAME)));
        let next_step = "Set HOME, or set SELFDEX_HOME to a private folder.";
        let dir = dir.ok_or_else(|| Problem::new("HOME is not set", next_step))?;
        let dir = fs::resolve(&dir)?;
        let user = env.path("HOME").map(|home| fs::resolve(&home)).transpose()?;
        let is_hidden =
            user.is_some_and(|user| dir == user.join(DEFAULT_NAME)) && !is_mount_point(&dir);
        let trees = if is_hidden { dir.with_file_name(VISIBLE_NAME) } else { dir.clone() };
        Ok(Self { dir, trees })
    }

    /// The folders that are Selfdex's own: the home, and the one for trees if that is another.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        [&*self.dir, &*self.trees].into_iter().dedup()
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.folders().any(|folder| path.starts_with(folder))
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn config_file(&self) -> PathBuf {
        self.dir.join("config.toml")
    }

    /// Spread over folders by the id's first two digits, so that finding one by prefix stays quick.
    pub(super) fn contracts(&self) -> PathBuf {
        self.dir.join("contracts")
    }

    pub(super) fn contract_file(&self, id: &ContractId) -> PathBuf {
        self.contracts().join(&id.as_str()[..2]).join(format!("{id}.json"))
    }

    /// One folder for each contract that has had a run.
    pub fn journals(&self) -> PathBuf {
        self.dir.join("journals")
    }

    /// An empty file for each contract with an open run, so that nothing reads the closed ones.
    pub fn open_runs(&self) -> PathBuf {
        self.dir.join("open")
    }

    /// An empty file for a contract that has been neither approved nor rejected since it was planned.
    pub fn unanswered_plan(&self, id: &ContractId) -> PathBuf {
        self.dir.join("planned").join(id.as_str())
    }

    /// Newest first.
    pub fn unanswered_plans(&self) -> Result<Vec<PathBuf>> {
        newest_first(&self.dir.join("planned"))
    }

    /// Leaves an empty file for a contract whose run has made a commit. Only the latest are kept.
    pub fn note_commit(&self, id: &ContractId) -> Result<()> {
        fs::replace(&self.dir.join(COMMITTED).join(id.as_str()), "")?;
        self.latest_commits()?.iter().skip(MAX_COMMITTED).try_for_each(|old| fs::remove(old))
    }

    /// Those files, newest first.
    pub fn latest_commits(&self) -> Result<Vec<PathBuf>> {
        newest_first(&self.dir.join(COMMITTED))
    }

    /// The folder of a run's workspace. One that Selfdex 0.2 made stays in the home.
    pub fn worktrees_of(&self, run: &str) -> PathBuf {
        let mut folders = self.folders().map(|folder| folder.join(WORKTREES).join(run));
        folders
            .find(|folder| folder.exists())
            .unwrap_or_else(|| self.trees.join(WORKTREES).join(run))
    }

    pub fn all_worktrees(&self) -> Result<Vec<PathBuf>> {
        self.list(WORKTREES)
    }

    /// The rest of a path that leads into such a folder, beginning with the run's name.
    pub fn in_worktrees<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.folders().find_map(|folder| path.strip_prefix(folder.join(WORKTREES)).ok())
    }

    /// A private git store for each repository.
    pub fn stores(&self) -> PathBuf {
        self.dir.join("stores")
    }

    /// The store of the repository that was first planned with this git folder.
    pub fn store(&self, git_dir: &Path, base: &ObjectId) -> PathBuf {
        // One store cannot hold objects of two formats, should the repository be made anew.
        let format = if base.is_sha256() { "-sha256" } else { "" };
        self.stores().join(name_for(git_dir) + format)
    }

    /// Trees and caches in which `init` tries a project's commands, and `try` a run's change.
    pub fn trials(&self) -> PathBuf {
        self.trees.join("trials")
    }

    /// A folder for each project, with its caches and verification trees.
    pub fn cached_projects(&self) -> Result<Vec<PathBuf>> {
        self.list(CACHES)
    }

    pub fn cache(&self, project: &Project) -> PathBuf {
        cache_in(&self.trees, project)
    }

    /// That folder, and the one in the home where a run of Selfdex 0.2 has its caches.
    pub fn all_caches_of(&self, project: &Project) -> Vec<PathBuf> {
        self.folders().map(|folder| cache_in(folder, project)).collect()
    }

    /// Short names for the runs' temp folders.
    pub fn temp_links(&self) -> PathBuf {
        self.trees.join("t")
    }

    /// What earlier scans found. Unlike [`Self::cache`], no check or agent can write here.
    pub fn scans(&self) -> PathBuf {
        self.dir.join("scans")
    }

    /// A folder for each project, with what became of its candidates.
    pub(super) fn memories(&self) -> PathBuf {
        self.dir.join("memory")
    }

    /// The tests that workers are not shown, each under the digest of its text.
    pub(super) fn holdouts(&self) -> PathBuf {
        self.dir.join("holdouts")
    }

    /// Where Selfdex 0.2 kept the git objects of edits on their way into a new contract.
    pub fn carried_objects(&self) -> PathBuf {
        self.dir.join("carried")
    }

    /// Where a tasks file that the explorer proposed is left to be edited.
    pub fn proposed_tasks(&self, id: &ContractId) -> PathBuf {
        self.dir.join(format!("proposals/{}.toml", id.short()))
    }

    /// A folder for each review and each question.
    pub fn jobs(&self) -> PathBuf {
        self.dir.join("jobs")
    }

    /// Git objects of uncommitted work, while it is being read.
    pub fn snapshots(&self) -> PathBuf {
        self.dir.join("snapshots")
    }

    /// Masked copies of projects, while agents read them.
    pub fn rooms(&self) -> PathBuf {
        self.dir.join("rooms")
    }

    /// A folder for each repository that has a stop gate or approved rule commands.
    pub fn reviews(&self) -> PathBuf {
        self.dir.join("reviews")
    }

    /// That folder, which all worktrees of a repository share.
    pub fn reviewing(&self, repo: &Repo) -> Result<PathBuf> {
        Ok(self.reviews().join(name_for(&repo.common_dir()?)))
    }

    /// What has passed between panes, and the messages that went by file.
    pub fn bridge(&self) -> PathBuf {
        self.dir.join("bridge")
    }

    /// Guards a read-modify-write of `subject`, without leaving a lock file beside it.
    pub fn lock(&self, subject: &Path) -> Result<Lock> {
        Lock::wait(&self.lock_file(subject)).hint(
            "Run this from your own terminal, or point SELFDEX_HOME at a folder you can write.",
        )
    }

    pub fn is_locked(&self, subject: &Path) -> bool {
        Lock::is_held(&self.lock_file(subject))
    }

    fn lock_file(&self, subject: &Path) -> PathBuf {
        self.dir.join("locks").join(name_for(subject))
    }

    fn list(&self, name: &str) -> Result<Vec<PathBuf>> {
        self.folders().map(|folder| fs::list(&folder.join(name))).flatten_ok().collect()
    }
}

fn newest_first(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut markers = fs::list(folder)?;
    markers.sort_by_cached_key(|marker| {
        Reverse(marker.metadata().and_then(|metadata| metadata.modified()).ok())
    });
    Ok(markers)
}

fn cache_in(folder: &Path, project: &Project) -> PathBuf {
    let location: String = project.location.chars().take(8).collect();
    folder.join(CACHES).join(format!("{}-{location}", project.key))
}

/// A home that is a volume keeps its trees, since they have hard links to its stores.
fn is_mount_point(dir: &Path) -> bool {
    let device = |path: &Path| path.metadata().ok().map(|found| found.dev());
    device(dir).is_some_and(|own| Some(own) != dir.parent().and_then(device))
}

/// A short file name that stands for a path.
fn name_for(path: &Path) -> String {
    digest(path.as_os_str().as_encoded_bytes())[..16].to_owned()
}
