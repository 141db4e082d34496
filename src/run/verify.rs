//! Verification: snapshot the workspace, judge the diff, and check that tree in the verification tree.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::baseline::{Kept, RequiredChecks};
use super::change::Saved;
use super::sealed::SealedFiles;
use super::worktrees::{lies_under, names};
use super::{
    Event, LockedRun, Run, RunWorktrees, Step, Verification, baseline, last_failures, proof,
    revise, setup, slices,
};
use crate::contract::{Code, Finding, Zone, secret};
use crate::isolation::Purpose;
use crate::review::read_history;
use crate::sys::{beside, fs, text};
use crate::verify::checks::{Check, Outcome};
use crate::verify::{Diff, Execution, Notice, NoticeCode, lost_tests, policy, signs_of_faking};

/// Past this many, more findings of one round tell nobody anything new.
const MAX_FINDINGS: usize = 200;
const MAX_REWRITTEN: usize = 20;

pub fn verify(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    run.begin(Step::Verify, "the diff, then the checks")?;
    let (stored, context): (&Run, _) = (run, run.context);
    let refresh = || worktrees.verification.refresh();
    let (snapshot, refreshed) =
        rayon::join(|| stored.change().snapshot(&worktrees.workspace), refresh);
    let snapshot = refreshed.and(snapshot)?;
    run.trees().keep(&snapshot.tree, context)?;
    if !fs::is_real_dir(&worktrees.workspace.git_dir()) {
        worktrees.reset_workspace_git(worktrees.contract.base())?;
    }
    let diff = run.change().diff_to(&snapshot.tree)?;
    run.append(Event::Saved(Saved { tree: snapshot.tree.clone(), changes: diff.summary() }))?;
    let scope = policy::Scope::of(&worktrees.contract);
    let ignored = run.change().newly_ignored(&worktrees.workspace)?;
    let mut beside_the_tree =
        run.change().hidden_breaches(&worktrees.workspace, &ignored, &diff, &scope)?;
    beside_the_tree.extend(snapshot.nested_repositories.iter().map(|path| {
        let message = "What is changed in a submodule or another repository cannot be verified.";
        Finding::new(Code::ProtectedPath, message).at(run.in_project(path))
    }));
    beside_the_tree.extend(run.change().unencrypted(&worktrees.workspace, &diff)?);
    if let Some(sealed) = SealedFiles::of(run) {
        beside_the_tree.extend(sealed.restore_test(&worktrees.workspace, &snapshot.tree)?);
    }
    let passed_before = run.state.rounds.last().filter(|round| {
        round.verification.tree == snapshot.tree
            && round.verification.findings.is_empty()
            && run.state.delivery.conflicts.is_empty()
    });
    let is_clean = beside_the_tree.is_empty();
    if is_clean && passed_before.is_some() && revise::is_as_committed(run, &snapshot.tree)? {
        return revise::keep_the_commit(run);
    } else if let Some(round) = passed_before.filter(|_| is_clean) {
        run.tell_result("unchanged since it was last verified");
        // After a revision, the reviewers judge the same tree against the new task.
        let again = round.is_outdated.then(|| Event::Verified(round.verification.clone()));
        return run.append(again.unwrap_or(Event::Ready));
    }

    let judgement = policy::examine(&diff, Some(&scope), &worktrees.contract.checks)?;
    let tests_merged = judgement.tests_merged;
    let mut verification = Verification {
        notices: judgement.notices.into_iter().take(MAX_FINDINGS).collect(),
        tree: snapshot.tree,
        changes: diff.summary(),
        left_out: run.change().left_out(&ignored),
        setup: Vec::new(),
        provided: Vec::new(),
        is_free_of_hooks: false,
        checks: Vec::new(),
        not_run: baseline::not_run(run),
        proof: None,
        findings: judgement.findings,
    };
    verification.findings.extend(beside_the_tree);
    verification.notices.extend(undone_own_edits(run, &diff)?);
    run.tell_result(format!("{} changed", text::count(verification.changes.len(), "file")));

    let (copy, objects, stop) = (diff.try_clone()?, run.trees().objects(), run.stop.clone());
    let may_pass = verification.findings.is_empty();
    let (signs, is_decided) = beside(
        move || {
            let signs = signs_of_faking(&copy);
            // The review reads the history again, and reports it if that fails.
            if may_pass {
                let _ = read_history(context, &objects, Some(worktrees.contract.base()), &stop);
            }
            signs
        },
        || check_and_prove(run, worktrees, (&diff, tests_merged), &mut verification),
    );
    if !is_decided? {
        return Ok(());
    }
    verification.notices.splice(..0, signs?.into_iter().take(MAX_FINDINGS));
    verification.findings.truncate(MAX_FINDINGS);
    for finding in
        verification.findings.iter().filter(|finding| finding.code != Code::CheckFailed).take(5)
    {
        run.tell_result(finding.to_string());
    }
    run.append(Event::Verified(verification))
}

/// Returns false if a renewed baseline differs. The run is then blocked, or this step is taken again.
fn check_and_prove(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    (diff, tests_merged): (&Diff, u64),
    verification: &mut Verification,
) -> Result<bool> {
    // Code that breaks the policy is not run at all.
    if verification.findings.is_empty() {
        slices::check_signatures(run, verification)?;
    }
    if !verification.findings.is_empty() {
        return Ok(true);
    }
    let required = RequiredChecks::load(run, worktrees)?;
    let check = |verification: &mut Verification| {
        set_up(run, worktrees, diff, verification)?;
        if verification.findings.is_empty() {
            run_checks(run, worktrees, (diff, &required), tests_merged, verification)?;
        }
        Ok(())
    };
    match SealedFiles::of(run) {
        Some(sealed) => sealed.check_discreetly(&worktrees.workspace, verification, check)?,
        None => check(verification)?,
    }
    if verification.findings.is_empty() {
        Kept::save(run, worktrees, &verification.tree, &verification.checks)?;
        worktrees.note_builds_of(&verification.tree)?;
        proof::prove(run, worktrees, diff, &required, verification)?;
    }
    if !run.state.baseline.is_kept || verification.findings.is_empty() {
        return Ok(true);
    }
    let renewed = baseline::renewed(run, worktrees)?;
    let is_the_same = renewed.findings.is_empty() && required.agree_with(&renewed.checks);
    run.append(Event::BaselineRenewed(renewed))?;
    Ok(is_the_same)
}

/// The person may take the commit for a copy of their edits, and throw those away.
fn undone_own_edits(run: &LockedRun<'_>, diff: &Diff) -> Result<Vec<Notice>> {
    let own = run.stored.contract.own_edits();
    let Some(own) = own.filter(|_| run.state.delivery.fixed.is_empty()) else {
        return Ok(Vec::new());
    };
    let kept: HashSet<String> = diff.summary().into_iter().map(|file| file.path).collect();
    let own = Diff::between(&run.trees().objects(), run.subdir(), &own.base, &own.tree)?.summary();
    let undone = own.into_iter().filter(|file| !kept.contains(&file.path));
    Ok(Vec::from_iter(undone.map(|file| Notice {
        code: NoticeCode::OwnEditUndone,
        path: Some(file.path),
        message:
            "Your uncommitted edit is not in this change. It is still in your checkout.".to_owned(),
    })))
}

fn set_up(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    diff: &Diff,
    verification: &mut Verification,
) -> Result<()> {
    verification.setup = worktrees.stage(run, &verification.tree)?;
    verification.provided = names(worktrees.verification.untracked()?);
    verification.is_free_of_hooks = fs::list(&worktrees.verification.git_dir().join("hooks"))
        .is_ok_and(|hooks| hooks.is_empty());
    if let Some(failed) = setup::failure(&verification.setup) {
        let Execution { command, exit, tail, .. } = failed;
        let network = match worktrees.purpose_of_setup(setup::changes_dependencies(diff)) {
            Purpose::Rebuild => " It ran without the network, which `--network` gives.",
            _ => "",
        };
        let message = format!(
            "On the changed files, the setup command `{command}` fails ({exit}).{network}{}",
            failed.cause()
        );
        verification.findings.push(Finding::new(Code::CheckFailed, message).with_detail(tail));
    } else if !verification.setup.is_empty() {
        let built = worktrees.verification.keep_edits()?;
        for edit in
            worktrees.verification.edits(&verification.tree, &built)?.iter().take(MAX_REWRITTEN)
        {
            verification.notices.push(regenerated("Setup").at(run.in_project(&edit.path)));
        }
    }
    Ok(())
}

fn run_checks(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    (diff, required): (&Diff, &RequiredChecks),
    tests_merged: u64,
    verification: &mut Verification,
) -> Result<()> {
    if let Some((index, check)) =
        last_failures::still_there(run, worktrees, required, &verification.tree)?
    {
        run.tell_result(format!(
            "{}: fails as it did, so the suite is not run",
            check.execution.command
        ));
        // It reads as the last round's finding did, so that a run which is stuck is seen to be.
        let mut as_whole = check.clone();
        as_whole.execution.command = secret::mask_command(&required.commands[index]);
        verification.findings.extend(as_whole.finding(required.baseline.get(index)));
        verification.checks.push(check);
        return Ok(());
    }
    for (index, command) in required.commands.iter().enumerate() {
        let baseline = required.baseline.get(index);
        let judge = |execution| Check::after_change(execution, baseline);
        let check = check_twice_if_failed(run, worktrees, command, judge, &mut run.open_log()?)?;
        run.tell_result(format!("{}: {}", check.execution.command, check.verdict()));
        verification.findings.extend(check.finding(baseline));
        if let Some(baseline) = baseline {
            verification.notices.extend(check.forged_summary(baseline));
            let lost = check.fewer_tests(baseline, tests_merged);
            match lost_tests::find(&check, baseline, diff)?.or(lost) {
                Some(lost) if worktrees.contract.allow.contains(&Zone::Tests) => {
                    verification.notices.push(Notice::new(NoticeCode::TestChanged, lost.message));
                }
                lost => verification.findings.extend(lost),
            }
        }
        verification.checks.push(check);
        if !report_rewritten_files(run, worktrees, diff, command, verification)? {
            break;
        }
    }
    Ok(())
}

/// The second run starts from the same files, so nothing that the first left among them can help it.
pub fn check_twice_if_failed(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    command: &str,
    judge: impl Fn(Execution) -> Check,
    log: &mut dyn Write,
) -> Result<Check> {
    let deadline = worktrees.contract.budget.timeout();
    // An earlier check may have built tracked files that this one tests.
    let tree = worktrees.verification.keep_edits()?;
    let at_start = names(worktrees.verification.untracked()?);
    let check = judge(worktrees.check(run, command, deadline, log)?);
    if check.outcome != Outcome::Failed {
        return Ok(check);
    }
    worktrees.check_out(&tree)?;
    for stray in
        worktrees.verification.untracked()?.iter().filter(|path| !lies_under(path, &at_start))
    {
        fs::remove(&worktrees.verification.top.join(stray))?;
    }
    Ok(check.or_flaky(&judge(worktrees.check(run, command, deadline, log)?)))
}

/// Returns false if the check rewrote a part of the change, and so passed on other files than
/// those that would be committed.
fn report_rewritten_files(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    diff: &Diff,
    command: &str,
    verification: &mut Verification,
) -> Result<bool> {
    let (rewritten, command) = (worktrees.verification.edited()?, secret::mask_command(command));
    let changed = diff.changes.iter().flat_map(|change| &change.new);
    let changed = HashSet::<&PathBuf>::from_iter(changed.map(|file| &file.repo_path));
    let (ours, others): (Vec<&PathBuf>, Vec<&PathBuf>) =
        rewritten.iter().partition(|path| changed.contains(path));
    for path in ours.iter().take(MAX_REWRITTEN) {
        let message = format!(
            "`{command}` rewrites this changed file. Run it in the workspace, and keep what it writes."
        );
        verification
            .findings
            .push(Finding::new(Code::CheckFailed, message).at(run.in_project(path)));
    }
    for path in others.iter().take(MAX_REWRITTEN) {
        verification.notices.push(regenerated(&format!("`{command}`")).at(run.in_project(path)));
    }
    Ok(ours.is_empty())
}

fn regenerated(writer: &str) -> Notice {
    let message = format!(
        "{writer} writes this tracked file again. Later checks saw what it wrote, but the file is committed without that."
    );
    Notice::new(NoticeCode::Regenerated, message)
}
