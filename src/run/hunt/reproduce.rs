//! Trying each of a hunt's findings on a clean tree that has only its two test files.

use anyhow::Result;
use itertools::Itertools;

use super::basis::{self, Basis};
use super::failure::{Failure, crashes_in};
use super::{Claim, HuntEvent, Setback, Tried};
use crate::analysis::Files;
use crate::analysis::toolchain::names_test_files;
use crate::contract::{Agent, Code, Finding, Hunt, Reproduction};
use crate::plan::findings;
use crate::run::baseline::RequiredChecks;
use crate::run::new_tests::{Extent, NewTests, Results, one_file_command};
use crate::run::{Event, LockedRun, RunWorktrees, Step};
use crate::store::{Bug, Memory};
use crate::sys::{ObjectId, text};
use crate::verify::policy;

pub fn reproduce(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    run.begin(Step::Verify, "reproducing each finding on a clean tree")?;
    let base = run.trees().files_at(worktrees.contract.base())?;
    let tree = run.snapshot()?;
    let workspace = run.trees().files_at(&tree)?;
    let is_by_hand = worktrees.contract.agent == Agent::Manual || run.state.hunt.answers == 0;
    // A person who verifies the same files again accepts what was said of them.
    let is_new = is_by_hand && run.state.hunt.filed.as_ref() != Some(&tree);
    if is_new {
        match filed_claims(&workspace) {
            Ok(claims) => run.append(Event::Hunt(HuntEvent::Filed { tree, claims }))?,
            Err(finding) => return run.append(Event::Hunt(HuntEvent::AllTried(vec![finding]))),
        }
    }
    let required = RequiredChecks::load(run, worktrees)?;
    let may_tidy = if is_by_hand { is_new } else { run.budget().why_not_repair().is_none() };
    let mut objections = Vec::new();
    for (index, claim) in run.state.hunt.claims.clone().iter().enumerate() {
        if run.state.hunt.tried.contains_key(&index) {
            continue;
        }
        let tests = NewTests { run, worktrees, required: &required, base: &base, own_checks: &[] };
        let result = match try_claim(&tests, claim, &workspace) {
            Ok(bug) => Tried::Reproduced(Box::new(bug)),
            Err(Setback::Dropped(reason)) => Tried::Dropped(reason),
            Err(Setback::Objection(finding)) if may_tidy => {
                objections.push(finding);
                continue;
            }
            Err(Setback::Objection(finding)) => Tried::Dropped(finding.message),
            Err(Setback::Failed(error)) => return Err(error),
        };
        if let Tried::Dropped(reason) = &result
            && is_new
        {
            let message =
                format!("{}: {reason} Correct it, or verify again to drop it.", claim.title);
            objections.push(Finding::new(Code::ProofFailed, message));
        }
        let verdict = if matches!(result, Tried::Dropped(_)) { "not shown" } else { "reproduced" };
        run.tell_result(format!("{verdict}: {}", claim.title));
        run.append(Event::Hunt(HuntEvent::Tried { claim: index, result }))?;
    }
    run.append(Event::Hunt(HuntEvent::AllTried(objections)))
}

fn filed_claims(workspace: &Files) -> Result<Vec<Claim>, Finding> {
    let file = Hunt::ANSWER_FILE;
    let answer = workspace.text(file).ok_or("the file is not there".to_owned());
    answer.and_then(|answer| Claim::all_in(&answer, Hunt::MAX_FINDINGS)).map_err(|why| {
        let message =
            format!("The findings cannot be read: {why}. `{{\"findings\": []}}` reports none.");
        Finding::new(Code::AgentFailed, message).at(file)
    })
}

/// Whatever needs no command is checked first.
fn try_claim(tests: &NewTests<'_>, claim: &Claim, workspace: &Files) -> Result<Bug, Setback> {
    let (run, base, contract) = (tests.run, tests.base, &tests.worktrees.contract);
    if claim.is_over_the_limit {
        return Err(format!("An agent may report {} findings.", Hunt::MAX_FINDINGS).into());
    }
    let accused = claim.accused(base)?;
    let write = claim.boundary(base, contract)?;
    let [test, holdout] = claim.test_files(base, workspace, contract)?;
    let crashes = crashes_in(base, &claim.path, claim.line)?;
    let key = format!("{}\0{}", claim.path, crashes[0].function);
    let memory = Memory::of(&run.context.home, &contract.project.location);
    if let Some(reason) = findings::why_not_new(&memory, &key, base)? {
        return Err(reason.into());
    }
    let basis = Basis::of(claim, base, &crashes)?;

    let both = tests.tree_with(&[(&claim.test, &test), (&claim.holdout, &holdout)])?;
    let judgement = policy::examine(&run.change().diff_to(&both)?, None, &contract.checks)?;
    if let Some(finding) = judgement.findings.first() {
        return Err(format!("Its tests could not be committed: {finding}").into());
    }
    run.tell_doing(format!("trying {} and its holdout", claim.test));
    let own_checks = own_checks(tests, claim, &both)?;
    let mut required = tests.required.clone();
    if !own_checks.is_empty() {
        required = required.and(run, tests.worktrees, &own_checks)?;
    }
    let tests = &NewTests { required: &required, own_checks: &own_checks, ..*tests };
    let together = run_together(tests, claim, &both)?;
    let failure = Failure::of(tests, claim, &test, &together)?;
    run.tell_doing("running the holdout alone");
    let of_holdout = failure.run_file(&claim.holdout, &holdout, &[], &[])?;
    if of_holdout.broken.is_some() || of_holdout.failed.is_empty() {
        return Err("The holdout does not fail.".to_owned().into());
    }
    require_collected(tests, (&claim.test, &test), &failure.results, &together)?;
    require_collected(tests, (&claim.holdout, &holdout), &of_holdout, &together)?;
    failure.require_dependence(&crashes)?;
    let support = basis::confirm(&basis, &failure, &write)?;
    require_no_objection(tests, claim, &both, &together)?;

    let reports = contract.hunt.iter().flat_map(|hunt| &hunt.reports);
    // A test with parts fails without words of its own, so it comes after them.
    let failures =
        failure.results.failed.iter().sorted_by_key(|(_, failed)| failed.first_line.is_empty());
    Ok(Bug {
        key,
        title: claim.title.clone(),
        impact: claim.impact.clone(),
        accused,
        basis: basis.kind,
        support,
        failures: failures.map(|(name, failed)| format!("{name}: {}", failed.summary())).collect(),
        reproduction: Reproduction {
            test: claim.test.clone(),
            holdout: claim.holdout.clone(),
            holdout_digest: run.context.home.keep_holdout(&holdout)?,
            test_text: test,
            checks: own_checks.clone(),
        },
        write,
        issue: reports.map(|report| report.number).find(|number| Some(*number) == claim.issue),
        upheld_by: Vec::new(),
        hunt: run.id().clone(),
    })
}

/// Under a check such as `pytest tests.py`, no new file would run. The fix then gets a check for
/// each of the two, which passes where the file is absent, as on the base commit.
fn own_checks(tests: &NewTests<'_>, claim: &Claim, both: &ObjectId) -> Result<Vec<String>> {
    let mut commands = tests.required.commands.iter();
    let Some(check) = commands.find(|check| names_test_files(check, tests.base)) else {
        return Ok(Vec::new());
    };
    if !tests.run(both, Extent::Suite)?.is_empty() {
        return Ok(Vec::new());
    }
    let if_present = |file: &String| {
        let command = one_file_command(check, tests.base, file, &[])?;
        Some(format!("test ! -e {} || {command}", text::shell_word(file)))
    };
    Ok([&claim.test, &claim.holdout].into_iter().filter_map(if_present).collect())
}

/// The project's own checks, on both files. The fix will be verified the same way.
fn run_together(tests: &NewTests<'_>, claim: &Claim, both: &ObjectId) -> Result<Results, Setback> {
    let results = tests.run(both, Extent::AllChecks)?;
    if let Some(why) = &results.broken {
        return Err(format!("With its test files, the suite {why}").into());
    }
    if results.failed.is_empty() {
        if !results.any_passed() {
            // A linter that comes first in the same command keeps the tests from running.
            require_no_objection(tests, claim, both, &results)?;
        }
        let why = if results.any_passed() {
            "None of its tests fails."
        } else {
            "The project's checks report no test from its files: they skip them, or do not find them."
        };
        return Err(why.to_owned().into());
    }
    Ok(results)
}

/// A runner that is given a file by name also runs one that the project's checks would pass over.
fn require_collected(
    tests: &NewTests<'_>,
    file: (&str, &str),
    alone: &Results,
    together: &Results,
) -> Result<(), Setback> {
    if !alone.failed.keys().any(|name| together.failed.contains_key(name))
        && tests.run(&tests.tree_with(&[file])?, Extent::Suite)?.failed.is_empty()
    {
        return Err(format!("The project's checks do not run {}.", file.0).into());
    }
    Ok(())
}

/// An old test may be flaky, so an objection counts only if it comes twice.
fn require_no_objection(
    tests: &NewTests<'_>,
    claim: &Claim,
    both: &ObjectId,
    together: &Results,
) -> Result<(), Setback> {
    if together.objection.is_some()
        && let Some(check) = tests.run(both, Extent::AllChecks)?.objection
    {
        let message =
            format!("`{}` objects to {} or {}.", check.command, claim.test, claim.holdout);
        return Err(Finding::new(Code::CheckFailed, message).with_detail(&check.tail).into());
    }
    Ok(())
}
