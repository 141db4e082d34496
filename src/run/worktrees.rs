//! A run's two trees, and running commands in them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::cache::VerificationSlot;
use super::fresh::{Installed, Terms};
use super::{LockedRun, Side, Step, cache, preflight};
use crate::contract::{Approved, secret};
use crate::isolation::{Isolation, Purpose, TreeDirs, expire_test_results};
use crate::sys::sandbox::Sandbox;
use crate::sys::{Head, ObjectId, Worktree, fs};
use crate::verify::{Execution, Reports, Runner};

pub struct RunWorktrees {
    pub contract: Approved,
    pub workspace: Worktree,
    pub verification: Worktree,
    pub isolation: Isolation,
    workspace_caches: PathBuf,
    /// The folder of the [`VerificationSlot`].
    pub(super) slot: PathBuf,
    pub(super) terms: Option<Terms>,
    /// The branch that git shows in both trees.
    branch: String,
    /// The commit of the user's that the run stands on. A slice's own base may be a later one.
    users_base: ObjectId,
}

impl RunWorktrees {
    pub fn open(run: &LockedRun<'_>) -> Result<Self> {
        let (context, contract) = (run.context, run.approved()?);
        run.stored.remember_place(&context.home)?;
        let (sandbox, layout) = (preflight::sandbox(run, context)?, run.trees().layout());
        let isolation =
            Isolation::new(context, sandbox, layout, &contract.grants, contract.network)?
                .for_commands(contract.setup.iter().chain(&contract.checks));
        let (workspace, terms) = (run.trees().workspace(context)?, Terms::of(run, &isolation));
        let slot = verification_slot(run, terms.as_ref())?;
        let top = run.trees().layout().top_in(&slot.tree());
        // Git is run there even for what only concerns the store.
        fs::create_private_dir(&top)?;
        Ok(Self {
            verification: Worktree { top, index: slot.index(), store: workspace.store.clone() },
            workspace,
            workspace_caches: cache::lease_for_workspace(&context.home, run)?,
            slot: slot.dir().to_owned(),
            terms,
            branch: run.branch(),
            users_base: run.top_level().base()?.clone(),
            isolation,
            contract,
        })
    }

    pub fn dirs(&self, side: Side) -> TreeDirs {
        let (tree, cache) = match side {
            Side::Workspace => (&self.workspace, self.workspace_caches.clone()),
            Side::Verification => (&self.verification, self.slot.join(VerificationSlot::CACHES)),
        };
        TreeDirs { tree: tree.clone(), cache }
    }

    /// The project root inside one of the trees.
    pub(super) fn project_in(&self, side: Side) -> PathBuf {
        self.isolation.project_in(&self.dirs(side))
    }

    /// Makes a tree anew, with the files of `commit` and nothing else.
    pub(super) fn create(&self, side: Side, commit: &ObjectId) -> Result<()> {
        let dirs = self.dirs(side);
        dirs.tree.remove()?;
        dirs.tree.check_out(commit)?;
        self.write_git_dir(side, commit)
    }

    pub(super) fn add_from_checkout(&self, side: Side) -> Result<()> {
        self.isolation.add_from_checkout(&self.dirs(side), &self.contract.include)
    }

    /// Where git in a tree stands when it is on the run's branch at `commit`.
    pub fn head<'a>(&'a self, side: Side, commit: &'a ObjectId) -> Head<'a> {
        Head {
            commit,
            branch: Some(&self.branch),
            names_at: &self.users_base,
            config: self.dirs(side).git_config(),
        }
    }

    fn write_git_dir(&self, side: Side, commit: &ObjectId) -> Result<()> {
        self.dirs(side).tree.write_git_dir(&self.head(side, commit))
    }

    /// Puts the workspace's git at `commit`, without the hooks or settings that anything left
    /// there. A person may run git in it, outside any sandbox.
    pub(super) fn reset_workspace_git(&self, commit: &ObjectId) -> Result<()> {
        fs::vacate_below(&self.workspace.top, ".git/hooks")?;
        self.write_git_dir(Side::Workspace, commit)?;
        self.workspace.unstage(commit)
    }

    /// Makes the tracked files of the verification tree those of `tree`. Other files stay.
    pub fn check_out(&self, tree: &ObjectId) -> Result<()> {
        self.verification.check_out(tree)?;
        self.write_git_dir(Side::Verification, self.contract.base())
    }

    pub(super) fn check(
        &self,
        run: &LockedRun<'_>,
        command: &str,
        deadline: Duration,
        log: &mut dyn Write,
    ) -> Result<Execution> {
        run.tell_doing(format!("check: {}", secret::mask_command(command)));
        let compiles = run.state.stage.step() == Step::Prepare && !self.contract.setup.is_empty();
        let purpose = if compiles { Purpose::Baseline } else { Purpose::Check };
        let sandbox = self.sandbox(Side::Verification, purpose)?;
        let project = self.project_in(Side::Verification);
        let cache = self.dirs(Side::Verification).cache;
        expire_test_results(&cache)?;
        let reports = Reports::new(&cache, &project, self.contract.junit.clone())?;
        Runner::reporting(sandbox, &project, deadline, &run.stop, reports).run(command, log)
    }

    pub(super) fn sandbox(&self, side: Side, purpose: Purpose) -> Result<Sandbox> {
        self.isolation.sandbox(&self.dirs(side), purpose)
    }
}

fn verification_slot<'a>(
    run: &'a LockedRun<'_>,
    terms: Option<&Terms>,
) -> Result<&'a VerificationSlot> {
    if let Some(slot) = run.verification_slot.get() {
        return Ok(slot);
    }
    let suits = |slot: &Path| Installed::load(slot).is_some_and(|installed| installed.suits(terms));
    let slot = VerificationSlot::lease(&run.context.home, run, suits)?;
    Ok(run.verification_slot.get_or_init(|| slot))
}

/// Paths as the journal holds them.
pub(super) fn names(paths: Vec<PathBuf>) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

pub(super) fn lies_under(path: &Path, names: &[String]) -> bool {
    let path = path.to_string_lossy();
    names.iter().any(|name| Path::new(&*path).starts_with(name))
}
