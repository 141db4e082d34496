//! A run's two trees, and running commands in them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{Live, Side, Update, cache};
use crate::contract::Approved;
use crate::isolation::{Isolation, Purpose, Site, expire_test_results};
use crate::judge::{Execution, Reports, Runner};
use crate::sys::sandbox::Jail;
use crate::sys::{Head, ObjectId, Snapshot, Worktree, fs};

pub struct Ground {
    pub contract: Approved,
    pub workspace: Worktree,
    pub proving: Worktree,
    pub isolation: Isolation,
    pub(super) cache: PathBuf,
    /// The branch that git shows in both trees.
    branch: String,
    /// The commit of the user's that the run stands on. A slice's own base may be a later one.
    users_base: ObjectId,
}

impl Ground {
    pub fn open(run: &Live<'_>) -> Result<Self> {
        let (center, contract) = (run.center, run.approved()?);
        run.filed.remember_place(&center.home)?;
        let isolation = Isolation::new(
            center,
            run.sandbox(center)?,
            run.layout(),
            &contract.grants,
            contract.network,
        )?
        .for_commands(contract.setup.iter().chain(&contract.checks));
        Ok(Self {
            workspace: run.worktree(Side::Workspace, center)?,
            proving: run.worktree(Side::Proving, center)?,
            cache: cache::lease(&center.home, run)?,
            branch: run.branch(),
            users_base: run.whole().base()?.clone(),
            isolation,
            contract,
        })
    }

    pub fn site(&self, side: Side) -> Site {
        let tree = match side {
            Side::Workspace => &self.workspace,
            Side::Proving => &self.proving,
        };
        Site { tree: tree.clone(), cache: self.cache.join(side.as_str()) }
    }

    pub fn snapshot(&self, run: &Live<'_>) -> Result<Snapshot> {
        let snapshot = run.snapshot(&self.workspace)?;
        run.keep(&snapshot.tree, run.center)?;
        Ok(snapshot)
    }

    /// Makes a tree anew, with the files of `commit` and nothing else.
    pub(super) fn create(&self, side: Side, commit: &ObjectId) -> Result<()> {
        let site = self.site(side);
        site.tree.remove()?;
        site.tree.check_out(commit)?;
        self.anchor(side, commit)
    }

    /// Where git in a tree stands when it is on the run's branch at `commit`.
    pub fn head<'a>(&'a self, side: Side, commit: &'a ObjectId) -> Head<'a> {
        Head {
            commit,
            branch: Some(&self.branch),
            names_at: &self.users_base,
            config: self.site(side).git_config(),
        }
    }

    fn anchor(&self, side: Side, commit: &ObjectId) -> Result<()> {
        self.site(side).tree.anchor(&self.head(side, commit))
    }

    /// Puts the workspace's git at `commit`, without the hooks or settings that anything left
    /// there. A person may run git in it, outside any sandbox.
    pub(super) fn reset_workspace_git(&self, commit: &ObjectId) -> Result<()> {
        fs::vacate_below(&self.workspace.top, ".git/hooks")?;
        self.anchor(Side::Workspace, commit)?;
        self.workspace.unstage(commit)
    }

    /// Makes the tracked files of the verification tree those of `tree`. Other files stay.
    pub fn check_out(&self, tree: &ObjectId) -> Result<()> {
        self.proving.check_out(tree)?;
        self.anchor(Side::Proving, self.contract.base())
    }

    pub(super) fn check(
        &self,
        run: &Live<'_>,
        command: &str,
        deadline: Duration,
        log: &mut dyn Write,
    ) -> Result<Execution> {
        run.tell(Update::Doing(format!(
            "check: {}",
            crate::contract::secret::mask_command(command)
        )));
        let jail = self.jail(Side::Proving, Purpose::Check)?;
        let project = run.project_in(Side::Proving);
        let cache = self.site(Side::Proving).cache;
        expire_test_results(&cache)?;
        let reports = Reports::new(&cache, &project, self.contract.junit.clone())?;
        Runner::reporting(jail, &project, deadline, &run.stop, reports).run(command, log)
    }

    pub(super) fn jail(&self, side: Side, purpose: Purpose) -> Result<Jail> {
        self.isolation.jail(&self.site(side), purpose)
    }
}

/// Paths as the journal holds them.
pub(super) fn names(paths: Vec<PathBuf>) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

pub(super) fn lies_under(path: &Path, names: &[String]) -> bool {
    let path = path.to_string_lossy();
    names.iter().any(|name| Path::new(&*path).starts_with(name))
}
