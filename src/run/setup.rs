//! The contract's setup in a fresh worktree.
//!
//! It may need the user's credentials, so it may run as the user, but never on anything that an
//! agent could have written: package managers run programs from their caches.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::event::Baseline;
use super::ground::{Trust, names};
use super::{Ground, Live, Run, Side, Update, cache};
use crate::contract::{Code, Finding, Zone};
use crate::judge::{Diff, Execution};
use crate::sys::{Git, Hint, fs};

pub fn set_up_both(run: &Live<'_>, ground: &Ground, baseline: &mut Baseline) -> Result<()> {
    if ground.contract.setup.is_empty() && ground.contract.include.is_empty() {
        return Ok(());
    }
    run.restore_hooks_path()?;
    // Before a replay an agent has been in the workspace, and its edits are still there.
    let sides: &[Side] = match run.state.delivery.replaying {
        Some(_) => &[Side::Proving],
        None => &[Side::Proving, Side::Workspace],
    };
    for &side in sides {
        (baseline.setup, baseline.hooks_path) = set_up(run, ground, side)?;
        // What setup does to tracked files, such as refreshing a lockfile, is not the agent's change.
        ground.worktree(side).check_out(ground.contract.base())?;
        if let Some(failed) = failure(&baseline.setup) {
            let message = format!(
                "The setup command `{}` failed ({}). Install what it needs and resume, or plan again with another `--setup`.",
                failed.command, failed.exit
            );
            baseline
                .findings
                .push(Finding::new(Code::BaselineFailed, message).with_detail(&failed.tail));
            return Ok(());
        }
    }
    baseline.provided = names(ground.proving.untracked()?);
    if sides.contains(&Side::Workspace) {
        baseline.by_products.note(run, &ground.workspace)?;
    }
    Ok(())
}

/// What ran, and the `core.hooksPath` that it asked for, as husky's setup does.
type SetUp = (Vec<Execution>, Option<String>);

fn set_up(run: &Live<'_>, ground: &Ground, side: Side) -> Result<SetUp> {
    let (base, trusted) = (ground.contract.base(), run.whole().approved()?);
    if run.part.is_some() || cache::is_exposed(&ground.cache, side) {
        let confined = confined(run, ground, side)?;
        if failure(&confined.0).is_none() {
            return Ok(confined);
        }
        run.tell(Update::Result(
            "setup fails when confined, so it starts over with empty caches".to_owned(),
        ));
        cache::start_over(&ground.cache, side)?;
        let worktree = ground.worktree(side);
        for stray in worktree.untracked()? {
            fs::remove(&worktree.top.join(stray))?;
        }
        worktree.check_out(trusted.base())?;
    }
    let set_up = as_the_user(run, ground, side)?;
    // A slice that starts from other slices' work may need what they added.
    if base == trusted.base()
        || failure(&set_up.0).is_some()
        || !changes_dependencies(&run.whole().diff_to(base)?)
    {
        return Ok(set_up);
    }
    ground.worktree(side).check_out(base)?;
    confined(run, ground, side)
}

fn confined(run: &Live<'_>, ground: &Ground, side: Side) -> Result<SetUp> {
    copy_included(run, side)?;
    cache::expose(&ground.cache, side)?;
    let executions = ground.set_up(run, side, Trust::AgentEdited)?;
    let asked = Git::new(&run.repo().top, &run.center.env)
        .args(["config", "--file"])
        .arg(run.git_config_for_setup());
    Ok((executions, hooks_path(asked)?))
}

fn as_the_user(run: &Live<'_>, ground: &Ground, side: Side) -> Result<SetUp> {
    copy_included(run, side)?;
    fs::replace(&run.users_hooks_path(), hooks_path(run.git_config())?.unwrap_or_default())?;
    let executions = ground.set_up(run, side, Trust::BaseCommit);
    let asked = run.restore_hooks_path()?;
    Ok((executions?, asked))
}

impl Live<'_> {
    /// Worktrees share the repository's config, so the one setting that setup changes there is put
    /// back, after a crash too. Returns what setup had made it.
    pub(super) fn restore_hooks_path(&self) -> Result<Option<String>> {
        let Some(users) = fs::read_text(&self.users_hooks_path())? else {
            return Ok(None);
        };
        let asked = hooks_path(self.git_config())?.filter(|path| *path != users);
        match (&asked, users.as_str()) {
            (None, _) => Vec::new(),
            (_, "") => self.git_config().args(["--unset", "core.hooksPath"]).run()?,
            (_, path) => self.git_config().args(["core.hooksPath", path]).run()?,
        };
        fs::remove(&self.users_hooks_path())?;
        Ok(asked)
    }

    fn git_config(&self) -> Git {
        Git::new(&self.repo().top, &self.center.env).args(["config", "--local"])
    }

    fn users_hooks_path(&self) -> PathBuf {
        self.dir().join("hooks-path")
    }
}

fn hooks_path(config: Git) -> Result<Option<String>> {
    let value = config.args(["--default", "", "core.hooksPath"]).line()?;
    Ok(Some(value).filter(|value| !value.is_empty()))
}

pub fn changes_dependencies(diff: &Diff) -> bool {
    let mut touched = diff.changes.iter().flat_map(|change| change.touched());
    touched.any(|version| Zone::of(&version.repo_path).contains(&Zone::Dependencies))
}

pub fn failure(executions: &[Execution]) -> Option<&Execution> {
    executions.iter().find(|execution| !execution.exit.success())
}

fn copy_included(run: &Live<'_>, side: Side) -> Result<()> {
    for file in &run.filed.contract.include {
        let (source, copy) = (run.filed.project_dir.join(file), run.project_in(side).join(file));
        let copied = copy
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::copy(&source, &copy));
        copied
            .with_context(|| format!("cannot copy {}", source.display()))
            .hint("Put it back and resume, or plan again.")?;
    }
    Ok(())
}

impl Run {
    /// A copy of the repository's config, which `git config` uses in a confined setup.
    pub(super) fn git_config_for_setup(&self) -> PathBuf {
        self.worktrees().join("setup/config")
    }
}
