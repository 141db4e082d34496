//! Before any model is paid for: two worktrees, setup in both, and the checks at the base commit.

use std::path::Path;

use anyhow::Result;

use super::event::{Baseline, GitDirs};

use super::{Event, Ground, Live, Side, Step, Update, cache, setup, verify};
use crate::contract::{Approved, Code};
use crate::judge::checks::{Check, Outcome};
use crate::sys::{Git, Worktree, fs};

pub fn add_worktrees(run: &mut Live<'_>, contract: &Approved) -> Result<()> {
    let (center, repo, worktrees) = (run.center, run.repo(), run.worktrees());
    cache::lease(&center.home, run)?;
    // Nobody has been handed this folder yet, so what an earlier attempt left holds no work.
    fs::remove(&worktrees)?;
    fs::create_private_dir(&worktrees)?;
    fs::create_private_dir(&run.dir())?;

    // Git can trip over a worktree that another process has half added.
    let lock = center.home.lock(&repo.common_dir()?)?;
    let add = |side: Side| {
        Worktree::add(&repo, &worktrees.join(side.as_str()), contract.base(), &center.env)
    };
    let git_dirs = GitDirs { workspace: add(Side::Workspace)?, proving: add(Side::Proving)? };
    drop(lock);
    let fill = |side: Side, git_dir: &Path| {
        Worktree {
            top: worktrees.join(side.as_str()),
            git_dir: git_dir.to_owned(),
            index: git_dir.join("index"),
            objects: None,
            env: center.env.clone(),
        }
        .check_out(contract.base())
    };
    let (workspace, proving) = rayon::join(
        || fill(Side::Workspace, &git_dirs.workspace),
        || fill(Side::Proving, &git_dirs.proving),
    );
    workspace.and(proving)?;
    // It knows each file's size and time, which saves reading them all for a snapshot.
    std::fs::copy(git_dirs.workspace.join("index"), run.dir().join("index"))?;
    run.append(Event::WorktreesAdded(git_dirs))
}

pub fn take_baseline(run: &mut Live<'_>, ground: &Ground, is_fresh: bool) -> Result<()> {
    run.begin(Step::Prepare, "setup and baseline")?;
    let mut baseline = Baseline::default();
    if let Some(of_whole) = run.part.as_ref().and(run.whole().state.baseline.as_ref()) {
        baseline.by_products = of_whole.by_products.clone();
    } else if let (Some(_), Some(earlier)) = (&run.state.delivery.replaying, &run.state.baseline) {
        baseline.by_products = earlier.by_products.clone();
    }
    if !is_fresh {
        ground.stage(ground.contract.base(), &[])?;
    }

    let identity = Git::new(&run.repo().top, &run.center.env).args(["var", "GIT_COMMITTER_IDENT"]);
    if run.part.is_none() && !identity.output()?.exit.success() {
        run.tell(Update::Result(
            "git does not know who you are: set user.name and user.email before the gate"
                .to_owned(),
        ));
    }

    setup::set_up_both(run, ground, &mut baseline)?;
    Side::ALL.iter().try_for_each(|side| cache::expose(&ground.cache, *side))?;

    if baseline.findings.is_empty() {
        check_base(run, ground, &mut baseline)?;
    }
    if run.part.is_some() {
        // A slice's checks say when it is done, so no failure of theirs is excused as known.
        baseline.checks.clear();
    }
    baseline.by_products.note(run, &ground.proving)?;
    run.append(Event::BaselineTaken(baseline))
}

fn check_base(run: &Live<'_>, ground: &Ground, baseline: &mut Baseline) -> Result<()> {
    for command in &ground.contract.checks {
        let base = ground.contract.base();
        let check = verify::check_twice_if_failed(run, ground, base, command, Check::at_baseline)?;
        run.tell(Update::Result(format!("{command}: {}", check.verdict())));
        // It may well need what the slices are about to write, or be one of those files.
        let is_sliced = run.part.is_some() || ground.contract.is_sliced();
        let words = shlex::split(command).unwrap_or_default();
        let is_unwritten = words.iter().any(|word| {
            word.contains('/')
                && ground.contract.write.contains(Path::new(word.trim_start_matches("./")))
        });
        if !(is_sliced && (check.outcome == Outcome::Failed || is_unwritten)) {
            baseline.findings.extend(check.baseline_finding(ground.contract.proof));
        }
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
