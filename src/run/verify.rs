//! Verification: snapshot the workspace, judge the diff, and check that tree in the proving ground.

use std::io::Write;

use anyhow::Result;

use super::change::Saved;
use super::ground::names;
use super::{Event, Ground, Live, Run, Side, Step, Update, Verification, proof, setup, slices};
use crate::contract::{Code, Finding, Zone, secret};
use crate::judge::checks::{Check, Outcome};
use crate::judge::{Diff, Execution, policy};
use crate::sys::{ObjectId, fs, text};

/// Past this many, more findings of one round tell nobody anything new.
const MAX_FINDINGS: usize = 200;

pub fn verify(run: &mut Live<'_>, ground: &Ground) -> Result<()> {
    run.begin(Step::Verify, "the diff, then the checks")?;
    let (stored, center): (&Run, _) = (run, run.center);
    let (snapshot, refreshed) =
        rayon::join(|| stored.snapshot(&ground.workspace), || ground.proving.refresh());
    let snapshot = refreshed.and(snapshot)?;
    run.keep(&snapshot.tree, center)?;
    if !fs::is_real_dir(&ground.workspace.git_dir()) {
        ground.reset_workspace_git(ground.contract.base())?;
    }
    let diff = run.diff_to(&snapshot.tree)?;
    run.append(Event::Saved(Saved { tree: snapshot.tree.clone(), changes: diff.summary() }))?;
    let scope = policy::Scope::of(&ground.contract);
    let ignored = run.newly_ignored(&ground.workspace)?;
    let mut beside_the_tree = run.hidden_breaches(&ground.workspace, &ignored, &diff, &scope)?;
    beside_the_tree.extend(snapshot.nested_repositories.iter().map(|path| {
        let message = "What is changed in a submodule or another repository cannot be verified.";
        Finding::new(Code::ProtectedPath, message).at(run.in_project(path))
    }));
    beside_the_tree.extend(run.unencrypted(&ground.workspace, &diff)?);
    let passed_before = run.state.rounds.last().is_some_and(|round| {
        round.verification.tree == snapshot.tree && round.verification.findings.is_empty()
    });
    if passed_before && beside_the_tree.is_empty() {
        run.tell(Update::Result("unchanged since it was last verified".to_owned()));
        return run.append(Event::Ready);
    }

    let judgement = policy::examine(&diff, Some(&scope), &ground.contract.checks)?;
    let mut seen = Verification {
        notices: judgement.notices.into_iter().take(MAX_FINDINGS).collect(),
        tree: snapshot.tree,
        changes: diff.summary(),
        left_out: run.left_out(&ignored),
        setup: Vec::new(),
        provided: run.provided().to_vec(),
        checks: Vec::new(),
        proof: None,
        findings: judgement.findings,
    };
    seen.findings.extend(beside_the_tree);
    run.tell(Update::Result(format!("{} changed", text::count(seen.changes.len(), "file"))));

    // Code that breaks the policy is not run at all.
    for stage in [slices::check_signatures, set_up_again] {
        if seen.findings.is_empty() {
            stage(run, ground, &diff, &mut seen)?;
        }
    }
    if seen.findings.is_empty() {
        run_checks(run, ground, judgement.tests_merged, &mut seen)?;
    }
    if seen.findings.is_empty() {
        proof::prove(run, ground, &diff, &mut seen)?;
    }
    seen.findings.truncate(MAX_FINDINGS);
    for finding in seen.findings.iter().filter(|finding| finding.code != Code::CheckFailed).take(5)
    {
        run.tell(Update::Result(finding.to_string()));
    }
    run.append(Event::Verified(seen))
}

fn set_up_again(
    run: &Live<'_>,
    ground: &Ground,
    diff: &Diff,
    seen: &mut Verification,
) -> Result<()> {
    let needed = setup::changes_dependencies(diff)
// An earlier round's dependencies are still installed.
        || run.state.rounds.iter().any(|round| !round.verification.setup.is_empty());
    if !needed || ground.contract.setup.is_empty() {
        return Ok(());
    }
    ground.stage(&seen.tree, &seen.provided)?;
    seen.setup = setup::confined(run, ground, Side::Proving, &mut run.log()?)?;
    seen.provided = names(ground.proving.untracked()?);
    if let Some(failed) = setup::failure(&seen.setup) {
        let message = format!(
            "With the changed dependencies, the setup command `{}` fails ({}).",
            failed.command, failed.exit
        );
        seen.findings.push(Finding::new(Code::CheckFailed, message).with_detail(&failed.tail));
    }
    Ok(())
}

fn run_checks(
    run: &Live<'_>,
    ground: &Ground,
    tests_merged: u64,
    seen: &mut Verification,
) -> Result<()> {
    ground.stage(&seen.tree, &seen.provided)?;
    for (index, command) in ground.contract.checks.iter().enumerate() {
        let baseline = run.baseline_checks().get(index);
        let judge = |execution| Check::after_change(execution, baseline);
        let check =
            check_twice_if_failed(run, ground, &seen.tree, command, judge, &mut run.log()?)?;
        run.tell(Update::Result(format!("{}: {}", check.execution.command, check.verdict())));
        seen.findings.extend(check.finding(baseline));
        let guarded = baseline.filter(|_| !ground.contract.allow.contains(&Zone::Tests));
        seen.findings
            .extend(guarded.and_then(|baseline| check.fewer_tests(baseline, tests_merged)));
        seen.checks.push(check);
        let rewritten = rewritten_files(run, ground, command, Code::CheckFailed)?;
        if !rewritten.is_empty() {
            // The later checks would no longer be about this tree.
            seen.findings.extend(rewritten);
            break;
        }
    }
    Ok(())
}

/// The second run starts from the same files, so nothing that the first left behind can help it.
pub fn check_twice_if_failed(
    run: &Live<'_>,
    ground: &Ground,
    tree: &ObjectId,
    command: &str,
    judge: impl Fn(Execution) -> Check,
    log: &mut dyn Write,
) -> Result<Check> {
    let deadline = ground.contract.budget.timeout();
    let at_start = names(ground.proving.untracked()?);
    let check = judge(ground.check(run, command, deadline, log)?);
    if check.outcome != Outcome::Failed {
        return Ok(check);
    }
    ground.stage(tree, &at_start)?;
    Ok(check.or_flaky(&judge(ground.check(run, command, deadline, log)?)))
}

pub fn rewritten_files(
    run: &Run,
    ground: &Ground,
    command: &str,
    code: Code,
) -> Result<Vec<Finding>> {
    let message = format!(
        "`{}` changed this tracked file, and a check may only read. Use its read-only form.",
        secret::mask_command(command)
    );
    let edited = ground.proving.edited()?;
    Ok(edited
        .iter()
        .take(20)
        .map(|path| Finding::new(code, &message).at(run.in_project(path)))
        .collect())
}

impl Run {
    /// What setup last put in the proving ground.
    pub fn provided(&self) -> &[String] {
        match (self.state.rounds.last(), &self.state.baseline) {
            (Some(round), _) => &round.verification.provided,
            (None, Some(baseline)) => &baseline.provided,
            (None, None) => &[],
        }
    }

    pub(super) fn baseline_checks(&self) -> &[Check] {
        self.state.baseline.as_ref().map_or(&[], |baseline| &baseline.checks)
    }
}
