//! Before any model is paid for: two worktrees, setup in both, and the checks at the base commit.

use anyhow::{Context, Result};

use super::event::{Baseline, GitDirs};
use super::ground::{Trust, names};
use super::{Event, Ground, Live, Side, Step, Update, cache, verify};
use crate::contract::{Approved, Code, Finding};
use crate::judge::checks::Check;
use crate::sys::{Git, Hint, Worktree, fs};

pub fn add_worktrees(run: &mut Live<'_>, contract: &Approved) -> Result<()> {
    let (center, repo) = (run.center, run.repo());
    cache::lease(&center.home, run)?;
    // Nobody has been handed this folder yet, so what an earlier attempt left holds no work.
    fs::remove(&run.worktrees())?;
    fs::create_private_dir(&run.worktrees())?;

    // Git can trip over a worktree that another process has half added.
    let lock = center.home.lock(&repo.common_dir()?)?;
    let add = |side: Side| {
        Worktree::add(
            &repo,
            &run.worktrees().join(side.as_str()),
            contract.base(),
            &center.env,
        )
    };
    let git_dirs = GitDirs {
        workspace: add(Side::Workspace)?,
        proving: add(Side::Proving)?,
    };
    drop(lock);
    // It knows each file's size and time, which saves reading them all for a snapshot.
    std::fs::copy(git_dirs.workspace.join("index"), run.dir().join("index"))?;
    run.append(Event::WorktreesAdded(git_dirs))
}

pub fn take_baseline(run: &mut Live<'_>, ground: &Ground) -> Result<()> {
    run.begin(Step::Prepare, "setup and baseline")?;
    let mut baseline = Baseline::default();
    ground.stage(ground.contract.base(), &[])?;

    let identity = Git::new(&run.repo().top, &run.center.env).args(["var", "GIT_COMMITTER_IDENT"]);
    if !identity.output()?.exit.success() {
        run.tell(Update::Result(
            "git does not know who you are: set user.name and user.email before the gate"
                .to_owned(),
        ));
    }

    let hooks = HooksPath(Git::with_hooks(&run.repo().top, &run.center.env));
    let users_hooks = hooks.read()?;
    let set_up = set_up_both(run, ground, &mut baseline);
    baseline.hooks_path = hooks
        .read()?
        .filter(|path| Some(path) != users_hooks.as_ref());
    if baseline.hooks_path.is_some() {
        hooks.restore(users_hooks.as_deref())?;
    }
    set_up?;

    if baseline.findings.is_empty() {
        check_base(run, ground, &mut baseline)?;
    }
    baseline.by_products.note(run, &ground.proving)?;
    run.append(Event::BaselineTaken(baseline))
}

fn set_up_both(run: &Live<'_>, ground: &Ground, baseline: &mut Baseline) -> Result<()> {
    if ground.contract.setup.is_empty() && ground.contract.include.is_empty() {
        return Ok(());
    }
    for (side, worktree) in [
        (Side::Proving, &ground.proving),
        (Side::Workspace, &ground.workspace),
    ] {
        copy_included(run, side)?;
        baseline.setup = ground.set_up(run, side, Trust::BaseCommit)?;
        // What setup does to tracked files, such as refreshing a lockfile, is not the agent's change.
        worktree.check_out(ground.contract.base())?;
        if let Some(failed) = baseline
            .setup
            .iter()
            .find(|execution| !execution.exit.success())
        {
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
    baseline.by_products.note(run, &ground.workspace)
}

fn copy_included(run: &Live<'_>, side: Side) -> Result<()> {
    for file in &run.filed.contract.include {
        let (source, copy) = (
            run.filed.project_dir.join(file),
            run.project_in(side).join(file),
        );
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

fn check_base(run: &Live<'_>, ground: &Ground, baseline: &mut Baseline) -> Result<()> {
    for command in &ground.contract.checks {
        let check = Check::at_baseline(ground.check(run, command)?);
        run.tell(Update::Result(format!("{command}: {}", check.verdict())));
        baseline
            .findings
            .extend(check.baseline_finding(ground.contract.proof));
        baseline.findings.extend(verify::rewritten_files(
            run,
            ground,
            command,
            Code::BaselineFailed,
        )?);
        baseline.checks.push(check);
        if !baseline.findings.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Worktrees share the repository's config, and husky's setup writes this one setting to it.
struct HooksPath(Git);

impl HooksPath {
    fn read(&self) -> Result<Option<String>> {
        let value = self
            .0
            .clone()
            .args(["config", "--local", "--default", "", "core.hooksPath"])
            .line()?;
        Ok(Some(value).filter(|value| !value.is_empty()))
    }

    fn restore(self, value: Option<&str>) -> Result<()> {
        let config = self.0.args(["config", "--local"]);
        match value {
            Some(value) => config.args(["core.hooksPath", value]).run()?,
            None => config.args(["--unset", "core.hooksPath"]).run()?,
        };
        Ok(())
    }
}
