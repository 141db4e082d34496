//! Verification: snapshot the workspace, judge the diff, and check that tree in the verification tree.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::baseline::Reference;
use super::change::Saved;
use super::ground::{lies_under, names};
use super::{Event, Ground, Live, Run, Step, Update, Verification, proof, setup, slices};
use crate::contract::{Code, Finding, Zone, secret};
use crate::isolation::Purpose;
use crate::judge::checks::{Check, Outcome};
use crate::judge::{Diff, Execution, Notice, NoticeCode, lost_tests, policy};
use crate::sys::{fs, text};

/// Past this many, more findings of one round tell nobody anything new.
const MAX_FINDINGS: usize = 200;
const MAX_REWRITTEN: usize = 20;

pub fn verify(run: &mut Live<'_>, ground: &Ground) -> Result<()> {
    run.begin(Step::Verify, "the diff, then the checks")?;
    let (stored, center): (&Run, _) = (run, run.center);
    let refresh = || if ground.proving.top.is_dir() { ground.proving.refresh() } else { Ok(()) };
    let (snapshot, refreshed) = rayon::join(|| stored.snapshot(&ground.workspace), refresh);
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
        provided: Vec::new(),
        checks: Vec::new(),
        not_run: run.not_run(),
        proof: None,
        findings: judgement.findings,
    };
    seen.findings.extend(beside_the_tree);
    run.tell(Update::Result(format!("{} changed", text::count(seen.changes.len(), "file"))));

    // Code that breaks the policy is not run at all.
    if seen.findings.is_empty() {
        slices::check_signatures(run, &mut seen)?;
    }
    if seen.findings.is_empty() {
        let reference = Reference::load(run, ground)?;
        set_up(run, ground, &diff, &mut seen)?;
        if seen.findings.is_empty() {
            run_checks(run, ground, (&diff, &reference), judgement.tests_merged, &mut seen)?;
        }
        if seen.findings.is_empty() {
            proof::prove(run, ground, &diff, &reference, &mut seen)?;
        }
    }
    seen.findings.truncate(MAX_FINDINGS);
    for finding in seen.findings.iter().filter(|finding| finding.code != Code::CheckFailed).take(5)
    {
        run.tell(Update::Result(finding.to_string()));
    }
    run.append(Event::Verified(seen))
}

fn set_up(run: &Live<'_>, ground: &Ground, diff: &Diff, seen: &mut Verification) -> Result<()> {
    seen.setup = ground.stage(run, &seen.tree)?;
    seen.provided = names(ground.proving.untracked()?);
    if let Some(failed) = setup::failure(&seen.setup) {
        let Execution { command, exit, tail, .. } = failed;
        let network = match ground.purpose_of_setup(setup::changes_dependencies(diff)) {
            Purpose::Rebuild => " It ran without the network, which `--network` gives.",
            _ => "",
        };
        let message = format!(
            "On the changed files, the setup command `{command}` fails ({exit}).{network}{}",
            failed.cause()
        );
        seen.findings.push(Finding::new(Code::CheckFailed, message).with_detail(tail));
    } else if !seen.setup.is_empty() {
        let rewritten = ground.proving.edits(&seen.tree, &ground.proving.keep_edits()?)?;
        let paths = rewritten.iter().map(|edit| &edit.path).take(MAX_REWRITTEN);
        seen.notices.extend(paths.map(|path| regenerated("Setup").at(run.in_project(path))));
    }
    Ok(())
}

fn run_checks(
    run: &Live<'_>,
    ground: &Ground,
    (diff, reference): (&Diff, &Reference),
    tests_merged: u64,
    seen: &mut Verification,
) -> Result<()> {
    for (index, command) in reference.commands.iter().enumerate() {
        let baseline = reference.checks.get(index);
        let judge = |execution| Check::after_change(execution, baseline);
        let check = check_twice_if_failed(run, ground, command, judge, &mut run.log()?)?;
        run.tell(Update::Result(format!("{}: {}", check.execution.command, check.verdict())));
        seen.findings.extend(check.finding(baseline));
        if let Some(baseline) = baseline {
            seen.notices.extend(check.forged_summary(baseline));
            let lost = check.fewer_tests(baseline, tests_merged);
            match lost_tests::find(&check, baseline, diff)?.or(lost) {
                Some(lost) if ground.contract.allow.contains(&Zone::Tests) => {
                    seen.notices.push(Notice::new(NoticeCode::TestChanged, lost.message));
                }
                lost => seen.findings.extend(lost),
            }
        }
        seen.checks.push(check);
        if !report_rewritten_files(run, ground, diff, command, seen)? {
            break;
        }
    }
    Ok(())
}

/// The second run starts from the same files, so nothing that the first left among them can help it.
pub fn check_twice_if_failed(
    run: &Live<'_>,
    ground: &Ground,
    command: &str,
    judge: impl Fn(Execution) -> Check,
    log: &mut dyn Write,
) -> Result<Check> {
    let deadline = ground.contract.budget.timeout();
    // An earlier check may have built tracked files that this one tests.
    let tree = ground.proving.keep_edits()?;
    let at_start = names(ground.proving.untracked()?);
    let check = judge(ground.check(run, command, deadline, log)?);
    if check.outcome != Outcome::Failed {
        return Ok(check);
    }
    ground.check_out(&tree)?;
    for stray in ground.proving.untracked()?.iter().filter(|path| !lies_under(path, &at_start)) {
        fs::remove(&ground.proving.top.join(stray))?;
    }
    Ok(check.or_flaky(&judge(ground.check(run, command, deadline, log)?)))
}

/// Returns false if the check rewrote a part of the change, and so passed on other files than
/// those that would be committed.
fn report_rewritten_files(
    run: &Live<'_>,
    ground: &Ground,
    diff: &Diff,
    command: &str,
    seen: &mut Verification,
) -> Result<bool> {
    let (rewritten, command) = (ground.proving.edited()?, secret::mask_command(command));
    let changed = diff.changes.iter().flat_map(|change| &change.new);
    let changed = HashSet::<&PathBuf>::from_iter(changed.map(|file| &file.repo_path));
    let (ours, others): (Vec<&PathBuf>, Vec<&PathBuf>) =
        rewritten.iter().partition(|path| changed.contains(path));
    for path in ours.iter().take(MAX_REWRITTEN) {
        let message = format!(
            "`{command}` rewrites this changed file. Run it in the workspace, and keep what it writes."
        );
        seen.findings.push(Finding::new(Code::CheckFailed, message).at(run.in_project(path)));
    }
    for path in others.iter().take(MAX_REWRITTEN) {
        seen.notices.push(regenerated(&format!("`{command}`")).at(run.in_project(path)));
    }
    Ok(ours.is_empty())
}

fn regenerated(writer: &str) -> Notice {
    let message = format!(
        "{writer} writes this tracked file again. Later checks saw what it wrote, but the file is committed without that."
    );
    Notice::new(NoticeCode::Regenerated, message)
}
