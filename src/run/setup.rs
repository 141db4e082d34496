//! The contract's setup in a fresh tree.
//!
//! It runs in the sandbox, with the network. It may need the user's registry credentials, so if it
//! fails there it runs once more as the user. That second try gets the user's own commit and empty
//! caches, and so meets nothing that an agent could have written.

use std::io::Write;

use anyhow::Result;

use super::event::Baseline;
use super::fresh::watch_reads;
use super::ground::lies_under;
use super::{Ground, Live, Side, Update};
use crate::contract::{Code, Finding, Zone, secret};
use crate::isolation::{Need, Purpose};
use crate::judge::{Diff, Execution, Runner};
use crate::sys::{Hint, ObjectId, fs};

pub(super) struct Outcome {
    pub executions: Vec<Execution>,
    /// What the sandbox kept from it, if it failed there.
    needs: Vec<Need>,
    ran_as_the_user: bool,
    /// The commit that was set up.
    pub commit: ObjectId,
}

pub fn set_up_both(run: &Live<'_>, ground: &Ground, baseline: &mut Baseline) -> Result<()> {
    let contract = &ground.contract;
    // Before a replay an agent has been in the workspace, and its edits are still there.
    let sides: &[Side] = match run.state.delivery.replaying {
        Some(_) => &[Side::Proving],
        None => &[Side::Proving, Side::Workspace],
    };
    for &side in sides {
        let outcome = match side {
            Side::Proving => ground.install_base(run, baseline.setup_ran_as_user)?,
            Side::Workspace if ground.has_nothing_to_set_up() => return Ok(()),
            Side::Workspace => set_up(run, ground, side, baseline.setup_ran_as_user)?,
        };
        (baseline.setup, baseline.setup_ran_as_user) =
            (outcome.executions, outcome.ran_as_the_user);
        match side {
            Side::Proving => baseline.hooks_path = ground.proving.hooks_path(),
            Side::Workspace => {
                // What setup does to tracked files, such as refreshing a lockfile, is not the agent's change.
                ground.workspace.check_out(contract.base())?;
                ground.reset_workspace_git(contract.base())?;
            }
        }
        if let Some(failed) = failure(&baseline.setup) {
            let message = format!(
                "The setup command `{}` failed ({}). Install what it needs and resume, or plan again with another `--setup`.{}",
                failed.command,
                failed.exit,
                failed.cause()
            );
            let finding = Finding::new(Code::BaselineFailed, message).with_detail(&failed.tail);
            baseline.stop_for(finding, &outcome.needs);
            return Ok(());
        }
    }
    if sides.contains(&Side::Workspace) {
        baseline.by_products.note(run, &ground.workspace)?;
    }
    Ok(())
}

/// The agent has no network, so it needs the dependencies that it has added. A failure here is
/// already among its findings.
pub fn again_in_workspace(run: &Live<'_>, ground: &Ground) -> Result<()> {
    let (edits, site) = (ground.snapshot(run)?.tree, ground.site(Side::Workspace));
    site.tree.reset_index(&edits)?;
    // A command such as `uv venv` refuses to make what is there already.
    let made = Vec::from_iter(
        run.state
            .baseline
            .iter()
            .flat_map(|baseline| baseline.by_products.folders_and_files.clone()),
    );
    for path in site.tree.untracked()?.iter().filter(|path| lies_under(path, &made)) {
        fs::remove(&site.tree.top.join(path))?;
    }
    ground.isolation.add_from_checkout(&site, &ground.contract.include)?;
    confined(run, ground, Side::Workspace, Purpose::Setup, &mut run.log()?)?;
    site.tree.check_out(&edits)?;
    ground.reset_workspace_git(ground.contract.base())
}

pub fn require_success(run: &Live<'_>, executions: &[Execution]) -> Result<()> {
    let Some(failed) = failure(executions) else { return Ok(()) };
    let error = anyhow::anyhow!("the setup command `{}` failed ({})", failed.command, failed.exit);
    Err(error)
        .hint(format!("See why with `selfdex show {} --log`, then try again.", run.id().short()))
}

pub(super) fn set_up(
    run: &Live<'_>,
    ground: &Ground,
    side: Side,
    needs_the_user: bool,
) -> Result<Outcome> {
    let (site, base, trusted) = (ground.site(side), ground.contract.base(), run.whole().base()?);
    let mut needs = Vec::new();
    if !needs_the_user {
        ground.isolation.add_from_checkout(&site, &ground.contract.include)?;
        let mut seen = ground.isolation.watch(run.log()?);
        let executions = confined(run, ground, side, Purpose::Setup, &mut seen)?;
        let Some(failed) = failure(&executions) else {
            return Ok(Outcome { executions, needs, ran_as_the_user: false, commit: base.clone() });
        };
        needs = ground.isolation.needs(
            &site,
            &ground.jail(side, Purpose::Setup)?,
            base,
            &failed.command,
            &seen,
        );
        if ground.isolation.links_to_users_files() {
            let why =
                "setup is not tried as you, since it could then write to what is granted to read";
            run.tell(Update::Result(why.to_owned()));
            return Ok(Outcome { executions, needs, ran_as_the_user: false, commit: base.clone() });
        }
        run.tell(Update::Result(
            "setup fails in the sandbox, so it starts over as you, with empty caches".to_owned(),
        ));
    }

    fs::remove(&site.cache)?;
    ground.create(side, trusted)?;
    ground.isolation.add_from_checkout(&site, &ground.contract.include)?;
    let env = ground.isolation.unconfined_env(&site)?;
    let runner = Runner::unconfined(
        &env,
        &run.project_in(side),
        ground.contract.budget.timeout(),
        &run.stop,
    );
    let mut executions = run_commands(run, ground, side, &runner, &mut run.log()?)?;
    // A slice that starts from other slices' work may need what they added.
    let mut commit = trusted;
    if base != trusted
        && failure(&executions).is_none()
        && changes_dependencies(&run.whole().diff_to(base)?)
    {
        site.tree.check_out(base)?;
        (commit, executions) =
            (base, confined(run, ground, side, Purpose::Setup, &mut run.log()?)?);
    }
    Ok(Outcome { executions, needs, ran_as_the_user: true, commit: commit.clone() })
}

pub fn confined(
    run: &Live<'_>,
    ground: &Ground,
    side: Side,
    purpose: Purpose,
    log: &mut dyn Write,
) -> Result<Vec<Execution>> {
    let (jail, deadline) = (ground.jail(side, purpose)?, ground.contract.budget.timeout());
    run_commands(
        run,
        ground,
        side,
        &Runner::confined(jail, &run.project_in(side), deadline, &run.stop),
        log,
    )
}

/// Stops at the first command that fails.
fn run_commands(
    run: &Live<'_>,
    ground: &Ground,
    side: Side,
    runner: &Runner,
    log: &mut dyn Write,
) -> Result<Vec<Execution>> {
    if side == Side::Proving && !ground.contract.setup.is_empty() {
        watch_reads(&ground.proving)?;
    }
    let mut executions: Vec<Execution> = Vec::new();
    for command in &ground.contract.setup {
        run.tell(Update::Doing(format!("setup ({side}): {}", secret::mask_command(command))));
        executions.push(runner.run(command, log)?);
        if failure(&executions).is_some() {
            break;
        }
    }
    Ok(executions)
}

pub fn changes_dependencies(diff: &Diff) -> bool {
    let mut touched = diff.changes.iter().flat_map(|change| change.touched());
    touched.any(|version| Zone::of(&version.repo_path).contains(&Zone::Dependencies))
}

pub fn failure(executions: &[Execution]) -> Option<&Execution> {
    executions.iter().find(|execution| !execution.exit.success())
}
