//! Before any model is paid for: two worktrees, setup in both, and the checks at the base commit.

use anyhow::Result;

use super::event::{Baseline, GitDirs};

use super::{Event, Ground, Live, Side, Step, Update, cache, setup, verify};
use crate::contract::{Approved, Code};
use crate::judge::checks::Check;
use crate::sys::{Git, Worktree, fs};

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

    setup::set_up_both(run, ground, &mut baseline)?;
    Side::ALL
        .iter()
        .try_for_each(|side| cache::expose(&ground.cache, *side))?;

    if baseline.findings.is_empty() {
        check_base(run, ground, &mut baseline)?;
    }
    baseline.by_products.note(run, &ground.proving)?;
    run.append(Event::BaselineTaken(baseline))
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
