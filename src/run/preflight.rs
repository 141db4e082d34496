//! Finding what would stop a run, before anything is created or paid for.

use anyhow::{Result, bail};

use super::{Run, Stage, Step};
use crate::agent::{self, without_checkout};
use crate::contract::Confinement;
use crate::store::Context;
use crate::sys::Problem;
use crate::sys::sandbox::SandboxKind;

/// Checks the base commit, the sandbox and every agent that the contract names.
pub fn check(run: &Run, context: &Context) -> Result<()> {
    require_base(run)?;
    sandbox(run, context)?;
    let contract = &run.stored.contract;
    let env = without_checkout(&context.env, &run.repo().top);
    let reviewers = contract.reviewers.iter().filter(|reviewer| **reviewer != contract.agent);
    let mut agents = contract.hunters().chain(reviewers).chain(contract.slices.agents());
    agents.try_for_each(|agent| agent::preflight(agent, &env, &context.stop))
}

pub fn require_base(run: &Run) -> Result<()> {
    let Some(base) = &run.stored.contract.base else {
        let cause = format!("{} has no commit to start from", run.stored.project_dir.display());
        bail!(Problem::new(cause, "Put the project under git, commit it, and plan again."));
    };
    if run.trees().objects().has(base) {
        return Ok(());
    }
    run.repo().open()?;
    let cause = format!("the base commit {} is no longer in the repository", base.short());
    if run.repo().has(base) { Ok(()) } else { Err(Problem::new(cause, "Plan again.").into()) }
}

pub fn require_workspace(run: &Run) -> Result<(), Problem> {
    let id = run.id().short();
    let (cause, next_step) = match run.state.stage {
        _ if run.state.is_prepared() && run.trees().top_of_workspace().is_dir() => {
            return Ok(());
        }
        Stage::Approved => ("has not started", format!("Start it with `selfdex run {id}`.")),
        _ if run.state.stage.step() == Step::Slices && run.state.is_open() => {
            ("has unfinished slices", format!("See them with `selfdex status {id}`."))
        }
        _ if matches!(run.state.stage.step(), Step::Prepare | Step::Carry) => (
            "has no workspace yet",
            format!("See why with `selfdex status {id}`, then `selfdex resume {id}`."),
        ),
        _ => (
            "no longer has its workspace",
            format!("Take its edits into a new run with `selfdex plan --from {id}`."),
        ),
    };
    Err(Problem::new(format!("run {id} {cause}"), next_step))
}

/// Picks the sandbox, and fails if it is weaker than the one in the contract.
pub(super) fn sandbox(run: &Run, context: &Context) -> Result<SandboxKind> {
    let (sandbox, promised) = (SandboxKind::detect(&context.env), run.stored.contract.confinement);
    if Confinement::from(&sandbox) < promised {
        let cause = format!(
            "the contract confines its checks with {promised}, which does not start here now"
        );
        let next_step = format!(
            "{} Or accept what this machine has, with `selfdex plan --from {}`.",
            SandboxKind::how_to_get_one(&context.env),
            run.id().short()
        );
        bail!(Problem::new(cause, next_step));
    }
    Ok(sandbox)
}
