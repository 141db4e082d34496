//! Before any model is paid for: the workspace, setup, and the checks at the base commit.

use anyhow::Result;

use super::baseline::Kept;
use super::event::Baseline;
use super::setup::Outcome;
use super::takeover::Takeover;
use super::{Event, LockedRun, RunWorktrees, Side, Step, baseline, cache, setup, sharing};
use crate::contract::secret;
use crate::sys::{beside, fs};

pub fn prepare(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let is_replay = run.state.delivery.replaying.is_some();
    if let Some(takeover) = run.state.takeover.clone().filter(|_| !is_replay) {
        return inherit_baseline(run, worktrees, takeover);
    }
    run.begin(Step::Prepare, "setup and baseline")?;
    // A person who resumes has changed something, and wants to see what comes of it.
    let may_reuse = !run.state.has_trees || is_replay;
    let installed = if run.state.has_trees {
        // The user may have fetched the tags or the history that a check lacked.
        if let Ok(origin) = run.origin() {
            run.store().import(&origin, run.top_level().base()?)?;
        }
        stage_base(run, worktrees, may_reuse)?
    } else {
        create_trees(run, worktrees)?
    };
    take_baseline(run, worktrees, installed, may_reuse)
}

/// Returns what [`stage_base`] does.
fn create_trees(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<Option<Outcome>> {
    let base = worktrees.contract.base();
    if !run.is_slice() {
        run.import(base)?;
        if let Err(why) = cache::trim(&run.context.home) {
            run.tell_result(format!("old caches were not removed: {why:#}"));
        }
    }
    // Nobody has been handed this folder yet, so what an earlier attempt left holds no work.
    fs::remove(&run.worktrees())?;
    sharing::end(run)?;
    let (created, installed) =
        beside(|| worktrees.create(Side::Workspace, base), || stage_base(run, worktrees, true));
    let installed = created.and(installed)?;
    run.append(Event::TreesCreated)?;
    Ok(installed)
}

/// Gives the verification tree the base commit. Returns the earlier setup that serves it, if any.
fn stage_base(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    may_reuse: bool,
) -> Result<Option<Outcome>> {
    let installed = may_reuse.then(|| worktrees.stage_as_installed(run)).transpose()?.flatten();
    if installed.is_none() {
        worktrees.create(Side::Verification, worktrees.contract.base())?;
    } else if !worktrees.contract.setup.is_empty() {
        run.tell_result("setup: nothing that it read has changed since it last ran");
    }
    Ok(installed)
}

fn take_baseline(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    installed: Option<Outcome>,
    may_reuse: bool,
) -> Result<()> {
    let isolation = &worktrees.isolation;
    let mut baseline = Baseline {
        withheld: isolation.withheld(),
        passed: isolation.passed(),
        ..Baseline::default()
    };
    let earlier = &run.top_level().state.baseline;
    if run.is_slice() || run.state.delivery.replaying.is_some() {
        baseline.by_products = earlier.by_products.clone();
    }
    baseline.setup_ran_as_user = run.is_slice() && earlier.setup_ran_as_user;
    if !run.is_slice() {
        warn(run, worktrees, &baseline)?;
    }
    let outcome = match installed {
        Some(outcome) => outcome,
        None => worktrees.install_base(run, baseline.setup_ran_as_user)?,
    };

    setup::with_workspace(run, worktrees, (&mut baseline, outcome), |baseline| {
        let kept =
            (may_reuse && !run.is_slice()).then(|| Kept::of_base(run, worktrees)).transpose()?;
        baseline::check(run, worktrees, baseline, kept.flatten())
    })?;
    if run.is_slice() {
        // A slice's checks say when it is done, so no failure of theirs is excused as known.
        baseline.checks.clear();
    }
    baseline.by_products.note(run, &worktrees.verification)?;
    run.append(Event::BaselineTaken(baseline))
}

/// Setup is not repeated. The checks are, if a grant or a term may change their results.
fn inherit_baseline(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    takeover: Takeover,
) -> Result<()> {
    run.begin(Step::Prepare, "going on in the same workspace")?;
    let (isolation, mut baseline) = (&worktrees.isolation, takeover.baseline);
    if !takeover.checks_still_hold || baseline.passed != isolation.passed() {
        (baseline.withheld, baseline.passed) = (isolation.withheld(), isolation.passed());
        (baseline.checks, baseline.skipped_checks) = Default::default();
        setup::require_success(run, &worktrees.stage(run, worktrees.contract.base())?)?;
        warn(run, worktrees, &baseline)?;
        baseline::check(run, worktrees, &mut baseline, None)?;
        baseline.by_products.note(run, &worktrees.verification)?;
    }
    run.append(Event::BaselineTaken(baseline))
}

/// Says what the person may want to change before an agent is paid.
fn warn(run: &LockedRun<'_>, worktrees: &RunWorktrees, baseline: &Baseline) -> Result<()> {
    let contract = &worktrees.contract;
    let identity = run.git().args(["var", "GIT_COMMITTER_IDENT"]);
    if identity.output().is_ok_and(|output| !output.exit.success()) {
        run.tell_result(
            "git does not know who you are: set user.name and user.email before the gate",
        );
    }
    for name in contract.grants.pass_env.iter().filter(|name| !baseline.passed.contains(name)) {
        run.tell_result(format!("{name} is granted, but you have not set it"));
    }
    for name in &baseline.passed {
        if secret::is_too_short_to_mask(name, run.context.env.get(name).unwrap_or_default()) {
            run.tell_result(format!("{name} is too short to be masked where a command prints it"));
        }
    }
    let commands = [&contract.setup[..], &contract.checks].concat().join("\n");
    let dirs = worktrees.dirs(Side::Verification);
    let used = worktrees.isolation.withheld_and_mentioned(&dirs, contract.base(), &commands);
    if !used.is_empty() {
        let names = Vec::from_iter(used).join(", ");
        run.tell_result(format!(
            "withheld, although the project names them: {names} (`--pass-env NAME` grants one)"
        ));
    }
    Ok(())
}
