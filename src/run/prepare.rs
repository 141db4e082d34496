//! Before any model is paid for: two trees, setup in both, and the checks at the base commit.

use anyhow::Result;

use super::event::Baseline;
use super::{Event, LockedRun, RunWorktrees, Side, Step, Update, baseline, setup};
use crate::contract::secret;
use crate::sys::{Git, fs};

pub fn create_trees(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let base = worktrees.contract.base();
    if run.part.is_none() {
        run.import(base)?;
    }
    // Nobody has been handed this folder yet, so what an earlier attempt left holds no work.
    fs::remove(&run.worktrees())?;
    let (workspace, verification) = rayon::join(
        || worktrees.create(Side::Workspace, base),
        || worktrees.create(Side::Verification, base),
    );
    workspace.and(verification)?;
    run.append(Event::TreesCreated)
}

pub fn take_baseline(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    is_fresh: bool,
) -> Result<()> {
    run.begin(Step::Prepare, "setup and baseline")?;
    let isolation = &worktrees.isolation;
    let mut baseline = Baseline {
        withheld: isolation.withheld(),
        passed: isolation.passed(),
        ..Baseline::default()
    };
    if let Some(of_whole) = run.part.as_ref().and(run.whole().state.baseline.as_ref()) {
        baseline.by_products = of_whole.by_products.clone();
        baseline.setup_ran_as_user = of_whole.setup_ran_as_user;
    } else if let (Some(_), Some(earlier)) = (&run.state.delivery.replaying, &run.state.baseline) {
        baseline.by_products = earlier.by_products.clone();
    }
    if !is_fresh {
        // The user may have fetched the tags or the history that a check lacked.
        if let Ok(origin) = run.trees().origin(run.context) {
            run.trees().store(run.context).import(&origin, run.whole().base()?)?;
        }
        worktrees.create(Side::Verification, worktrees.contract.base())?;
    }
    if run.part.is_none() {
        warn(run, worktrees, &baseline)?;
    }

    setup::set_up_both(run, worktrees, &mut baseline)?;
    if baseline.findings.is_empty() {
        baseline::check(run, worktrees, &mut baseline)?;
    }
    if run.part.is_some() {
        // A slice's checks say when it is done, so no failure of theirs is excused as known.
        baseline.checks.clear();
    }
    baseline.by_products.note(run, &worktrees.verification)?;
    run.append(Event::BaselineTaken(baseline))
}

/// Says what the person may want to change before an agent is paid.
fn warn(run: &LockedRun<'_>, worktrees: &RunWorktrees, baseline: &Baseline) -> Result<()> {
    let (contract, tell) = (&worktrees.contract, |line: String| run.tell(Update::Result(line)));
    let identity = Git::new(&run.repo().top, &run.context.env).args(["var", "GIT_COMMITTER_IDENT"]);
    if identity.output().is_ok_and(|output| !output.exit.success()) {
        tell(
            "git does not know who you are: set user.name and user.email before the gate"
                .to_owned(),
        );
    }
    for name in contract.grants.pass_env.iter().filter(|name| !baseline.passed.contains(name)) {
        tell(format!("{name} is granted, but you have not set it"));
    }
    for name in &baseline.passed {
        if secret::is_too_short_to_mask(name, run.context.env.get(name).unwrap_or_default()) {
            tell(format!("{name} is too short to be masked where a command prints it"));
        }
    }
    let commands = [&contract.setup[..], &contract.checks].concat().join("\n");
    let used = worktrees.isolation.withheld_and_mentioned(
        &worktrees.site(Side::Verification),
        contract.base(),
        &commands,
    );
    if !used.is_empty() {
        let names = Vec::from_iter(used).join(", ");
        tell(format!(
            "withheld, although the project names them: {names} (`--pass-env NAME` grants one)"
        ));
    }
    Ok(())
}
