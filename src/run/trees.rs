//! Where a run's files are: its store, and the two trees that are checked out from it.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Run;
use crate::contract::keywords;
use crate::isolation::Layout;
use crate::store::Context;
use crate::sys::{ObjectId, Origin, Problem, Repo, Store, Worktree};

keywords! {
    pub enum Side {
        /// Where the agent edits.
        Workspace = "workspace",
        /// Where Selfdex checks and commits. No agent can write there.
        Verification = "proving",
    }
}

impl Run {
    pub fn store(&self, context: &Context) -> Store {
        Store::at(self.store_dir(), &context.env, &context.stop)
    }

    /// The repository that holds the run's base, snapshots and commits.
    pub fn objects(&self) -> Repo {
        // Reading takes no lock, and so cannot migrate a run.
        if self.needs_migration() { self.repo() } else { Repo { top: self.store_dir() } }
    }

    /// The user's repository, with its settings. It fails if the project cannot be found.
    pub fn origin(&self, context: &Context) -> Result<Origin> {
        Origin::open(&self.repo(), &context.env)
    }

    /// The project root inside one of the run's trees.
    pub fn project_in(&self, side: Side) -> PathBuf {
        self.top_of(side).join(self.subdir()).components().collect()
    }

    pub(super) fn top_of(&self, side: Side) -> PathBuf {
        self.layout().top_in(&self.worktrees().join(side.as_str()))
    }

    pub(super) fn layout(&self) -> Layout {
        Layout::new(self.checkout(), self.subdir(), &self.stored.contract.grants.read)
    }

    pub(super) fn worktree(&self, side: Side, context: &Context) -> Result<Worktree> {
        let cause = format!(
            "run {} was started by Selfdex 0.2, and its project is not where it was",
            self.id().short()
        );
        ensure!(
            !self.needs_migration(),
            Problem::new(cause, "Run this command in the project's new folder.")
        );
        Ok(self.worktree_at(side, context))
    }

    pub(super) fn worktree_at(&self, side: Side, context: &Context) -> Worktree {
        Worktree {
            top: self.top_of(side),
            index: self.dir().join(format!("index-{side}")),
            store: self.store(context),
        }
    }

    /// Keeps a snapshot as a commit in the store, where it outlives the workspace.
    pub(super) fn keep(&self, tree: &ObjectId, context: &Context) -> Result<ObjectId> {
        self.store(context).keep_snapshot(&self.name(), tree, self.base()?)
    }

    pub fn keep_commit(&self, commit: &ObjectId, context: &Context) -> Result<()> {
        self.store(context).keep(&self.name(), commit)
    }

    /// Gives the user's repository the run's commits, unless it has them.
    pub fn export(&self, context: &Context) -> Result<()> {
        match &self.state.commit {
            Some(commit) => {
                self.store(context).export(&self.origin(context)?, &commit.id, self.base()?)
            }
            None => Ok(()),
        }
    }

    fn store_dir(&self) -> PathBuf {
        // Only a project without a commit has none, and no run starts there.
        self.stored.store_dir(self.home()).unwrap_or_else(|| self.home().stores().join("none"))
    }
}
