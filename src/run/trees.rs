//! Where a run's files are: its store, and the workspace that is checked out from it.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Run;
use crate::analysis::{Files, Target};
use crate::isolation::Layout;
use crate::store::Context;
use crate::sys::{ObjectId, Origin, Problem, Repo, Store, Worktree};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Where the agent edits.
    Workspace,
    /// Where Selfdex checks and commits. No agent can write there.
    Verification,
}

impl Side {
    /// Existing homes have these folders, so the names cannot follow what people are shown.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Verification => "proving",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Verification => "verification",
        }
    }
}

/// A run's repositories and the folders that are checked out from them.
pub struct Trees<'a> {
    pub(super) run: &'a Run,
}

impl Trees<'_> {
    pub fn store(&self, context: &Context) -> Store {
        Store::at(self.store_dir(), &context.env, &context.stop)
    }

    /// The repository that holds the run's base, snapshots and commits.
    pub fn objects(&self) -> Repo {
        // Reading takes no lock, and so cannot migrate a run.
        if self.run.needs_migration() { self.run.repo() } else { Repo { top: self.store_dir() } }
    }

    /// The user's repository, with its settings. It fails if the project cannot be found.
    pub fn origin(&self, context: &Context) -> Result<Origin> {
        Origin::open(&self.run.repo(), &context.env)
    }

    /// The project root inside the workspace.
    pub fn project_in_workspace(&self) -> PathBuf {
        self.top_of_workspace().join(self.run.subdir()).components().collect()
    }

    pub(super) fn top_of_workspace(&self) -> PathBuf {
        self.layout().top_in(&self.run.worktrees().join(Side::Workspace.folder()))
    }

    pub(super) fn layout(&self) -> Layout {
        Layout::new(self.run.checkout(), self.run.subdir(), &self.run.stored.contract.grants.read)
    }

    pub(super) fn workspace(&self, context: &Context) -> Result<Worktree> {
        if self.run.needs_migration() {
            let id = self.run.id().short();
            let cause =
                format!("run {id} was started by Selfdex 0.2, and its project is not where it was");
            bail!(Problem::new(cause, "Run this command in the project's new folder."));
        }
        Ok(self.workspace_as_it_is(context))
    }

    /// It may still be a linked worktree that Selfdex 0.2 made.
    pub(super) fn workspace_as_it_is(&self, context: &Context) -> Worktree {
        Worktree {
            top: self.top_of_workspace(),
            index: self.run.index_dir().join("index-workspace"),
            store: self.store(context),
        }
    }

    /// Keeps a snapshot as a commit in the store, where it outlives the workspace.
    pub(super) fn keep(&self, tree: &ObjectId, context: &Context) -> Result<ObjectId> {
        self.store(context).keep_snapshot(&self.run.name(), tree, self.run.base()?)
    }

    pub fn keep_commit(&self, commit: &ObjectId, context: &Context) -> Result<()> {
        self.store(context).keep(&self.run.name(), commit)
    }

    /// Gives the user's repository the run's commits, unless it has them.
    pub fn export(&self, context: &Context) -> Result<()> {
        let Some(commit) = &self.run.state.commit else { return Ok(()) };
        self.store(context).export(&self.origin(context)?, &commit.id, self.run.base()?)
    }

    fn store_dir(&self) -> PathBuf {
        // Only a project without a commit has none, and no run starts there.
        let Run { stored, home, .. } = self.run;
        stored.store_dir(home).unwrap_or_else(|| home.stores().join("none"))
    }

    /// The project as the analyses read it, from the run's store.
    pub(super) fn target(&self) -> Target {
        Target {
            dir: self.run.stored.project_dir.clone(),
            repo: Some(self.objects()),
            subdir: self.run.subdir().to_owned(),
            base: None,
        }
    }

    pub(super) fn files_at(&self, tree: &ObjectId) -> Result<Files> {
        Files::at_tree(&self.target(), tree)
    }
}
