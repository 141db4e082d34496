//! A run's two worktrees, and what may be reached from each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::environment::{self, Side};
use super::{Live, Run, Update, cache};
use crate::agent;
use crate::contract::{Approved, Zone};
use crate::judge::{Execution, Runner};
use crate::sys::sandbox::{self, Access, Jail, Sandbox};
use crate::sys::{Env, Git, ObjectId, Snapshot, Worktree, fs};

pub struct Ground {
    pub contract: Approved,
    pub workspace: Worktree,
    pub proving: Worktree,
    sandbox: Sandbox,
    env: Env,
    pub(super) cache: PathBuf,
    access: Access,
}

/// Whether setup can meet anything that an agent wrote, in the tree or in the caches.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    BaseCommit,
    AgentEdited,
}

impl Run {
    pub(super) fn worktree(&self, side: Side, env: &Env) -> Result<Worktree> {
        let git_dirs = self.state.git_dirs.as_ref().context("the run has no worktrees")?;
        let (git_dir, index) = match side {
            // An index of our own: the worktree's is open to whoever works there.
            Side::Workspace => (&git_dirs.workspace, self.dir().join("index")),
            Side::Proving => (&git_dirs.proving, git_dirs.proving.join("index")),
        };
        let top = self.worktrees().join(side.as_str());
        Ok(Worktree { top, git_dir: git_dir.clone(), index, objects: None, env: env.clone() })
    }
}

impl Ground {
    pub fn open(run: &Live<'_>) -> Result<Self> {
        let (center, checkout) = (run.center, run.repo().top);
        let contract = run.approved()?;
        let cache = cache::lease(&center.home, run)?;
        for side in Side::ALL {
            fs::create_private_dir(&cache.join(side.as_str()).join("tmp"))?;
        }

        let mut hidden = sandbox::credential_files(&center.env);
        hidden.extend(center.home.private_parts());
        let whole: &Run = run;
        let (sandbox, secrets) =
            rayon::join(|| whole.sandbox(center), || secrets_in(&checkout, &center.env));
        hidden.extend(secrets);
        let mut stand_ins = BTreeMap::new();
        for (number, (file, text)) in
            sandbox::settings_without_credentials(&center.env).into_iter().enumerate()
        {
            let stand_in = run.dir().join(format!("settings-{number}"));
            std::fs::write(&stand_in, text)?;
            stand_ins.insert(file, stand_in);
        }
        let mut read_only =
            vec![checkout.clone(), run.repo().common_dir()?, center.home.dir().to_owned()];
        read_only.extend(run.state.opening.as_ref().map(|opening| opening.root.clone()));
        read_only.extend(center.env.path("HOME"));

        Ok(Self {
            workspace: run.worktree(Side::Workspace, &center.env)?,
            proving: run.worktree(Side::Proving, &center.env)?,
            sandbox: sandbox?,
            env: agent::without_checkout(&center.env, &checkout),
            access: Access {
                writable: Vec::new(),
                read_only,
                hidden,
                stand_ins,
                network: contract.network,
            },
            contract,
            cache,
        })
    }

    pub fn snapshot(&self, run: &Run) -> Result<Snapshot> {
        let snapshot = run.snapshot(&self.workspace)?;
        run.keep(&snapshot.tree, &self.env)?;
        Ok(snapshot)
    }

    /// Makes the proving ground hold `tree`, what setup provided, and nothing else.
    pub fn stage(&self, tree: &ObjectId, provided: &[String]) -> Result<()> {
        self.proving.anchor(self.contract.base())?;
        self.proving.check_out(tree)?;

        let mut strays = self.proving.untracked()?;
        // A folder whose tracked files are gone is listed whole, with what setup put in it.
        strays.retain(|path| {
            !lies_under(path, provided)
                && !provided.iter().any(|kept| Path::new(kept).starts_with(path))
        });
        strays.iter().try_for_each(|path| fs::remove(&self.proving.top.join(path)))
    }

    pub(super) fn worktree(&self, side: Side) -> &Worktree {
        match side {
            Side::Workspace => &self.workspace,
            Side::Proving => &self.proving,
        }
    }

    pub fn env(&self, side: Side) -> Env {
        environment::with_caches(self.env.clone(), &self.cache.join(side.as_str()))
    }

    /// Stops at the first command that fails.
    pub(super) fn set_up(
        &self,
        run: &Live<'_>,
        side: Side,
        trust: Trust,
    ) -> Result<Vec<Execution>> {
        let mut executions: Vec<Execution> = Vec::new();
        if trust == Trust::AgentEdited {
            let copy = run.git_config_for_setup();
            // An earlier setup may have left a link in its place.
            fs::remove(&copy)?;
            fs::replace(&copy, std::fs::read(run.repo().common_dir()?.join("config"))?)?;
        }

        for command in &self.contract.setup {
            let mut runner = self.confined_runner(run, side);
            match (trust, &mut runner.jail) {
                (Trust::AgentEdited, Some(jail)) => {
                    let config = run.git_config_for_setup();
                    jail.access.network = true;
                    jail.access.writable.extend(config.parent().map(Path::to_owned));
                    runner.env = runner.env.with("GIT_CONFIG", config);
                    jail.access.writable.extend(environment::download_folders(command, &self.env));
                }
                _ => (runner.jail, runner.env) = (None, self.env(side).with("CI", "true")),
            }
            run.tell(Update::Doing(format!("setup ({side}): {command}")));
            executions.push(runner.run(command, &mut run.log()?)?);
            if executions.iter().any(|execution| !execution.exit.success()) {
                break;
            }
        }
        Ok(executions)
    }

    pub(super) fn check(&self, run: &Live<'_>, command: &str) -> Result<Execution> {
        self.check_within(run, command, self.contract.budget.timeout())
    }

    pub(super) fn check_within(
        &self,
        run: &Live<'_>,
        command: &str,
        deadline: Duration,
    ) -> Result<Execution> {
        run.tell(Update::Doing(format!("check: {command}")));
        let runner = self.confined_runner(run, Side::Proving);
        Runner { deadline, ..runner }.run(command, &mut run.log()?)
    }

    fn confined_runner(&self, run: &Live<'_>, side: Side) -> Runner {
        let mut env = self.env(side).without(sandbox::is_credential_variable).with("CI", "true");
        if let Sandbox::Bubblewrap(_) = self.sandbox {
            // Private in there, and short enough for a socket's path.
            env = env.with("TMPDIR", "/tmp");
        }
        Runner {
            dir: run.project_in(side),
            env,
            jail: Some(self.jail(side)),
            deadline: self.contract.budget.timeout(),
            stop: run.stop.clone(),
        }
    }

    pub(super) fn jail(&self, side: Side) -> Jail {
        let writable = vec![self.worktree(side).top.clone(), self.cache.join(side.as_str())];
        Jail { sandbox: self.sandbox.clone(), access: Access { writable, ..self.access.clone() } }
    }
}

/// The untracked secrets of a checkout. Folders that git ignores, such as `node_modules`, are not entered.
fn secrets_in(checkout: &Path, env: &Env) -> Vec<PathBuf> {
    let list = |flags: &[&str]| {
        Git::new(checkout, env)
            .args(["ls-files", "-z", "--others", "--exclude-standard"])
            .args(flags)
            .paths()
    };
    // There is nothing to hide in a checkout that is gone.
    let files = [list(&[]), list(&["--ignored", "--directory"])].into_iter().flatten().flatten();
    let secrets = files.filter(|file| Zone::of(file).contains(&Zone::Secrets));
    secrets.map(|file| checkout.join(file)).collect()
}

/// Paths as the journal holds them.
pub(super) fn names(paths: Vec<PathBuf>) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

pub(super) fn lies_under(path: &Path, names: &[String]) -> bool {
    let path = path.to_string_lossy();
    names.iter().any(|name| Path::new(&*path).starts_with(name))
}
