//! Proof that a change does its job, which passing checks alone do not show.

use std::path::PathBuf;

use anyhow::Result;
use git2::FileMode;

use super::{Ground, Live, Update, Verification};
use crate::contract::{Code, Finding, Proof, Zone};
use crate::judge::checks::{Check, Outcome};
use crate::judge::{Change, Diff};
use crate::plan;
use crate::scan::{Class, syntax};
use crate::sys::text;

/// What was seen, or why the proof does not hold.
type Shown = Result<String, Finding>;

pub fn prove(run: &Live<'_>, ground: &Ground, diff: &Diff, seen: &mut Verification) -> Result<()> {
    let shown: Shown = match ground.contract.proof {
        Proof::Checks if seen.checks.is_empty() => {
            Ok("nothing was run: the contract has no check".to_owned())
        }
        Proof::Checks => Ok("no check has a new failure".to_owned()),
        Proof::FindingGone => finding_gone(run, seen)?,
        Proof::RedGreen => red_green(run, ground, diff, seen)?,
    };
    match shown {
        Ok(account) => seen.proof = Some(account),
        Err(finding) => seen.findings.push(finding),
    }
    Ok(())
}

fn finding_gone(run: &Live<'_>, seen: &Verification) -> Result<Shown> {
    run.tell(Update::Doing(
        "scanning the change for the finding".to_owned(),
    ));
    let Some(candidate) = plan::find_again(run.center, &run.filed, run.repo(), &seen.tree)? else {
        return Ok(Ok(format!(
            "the `{}` detector no longer finds it",
            run.filed.contract.task.origin.detector
        )));
    };
    let places: Vec<String> = candidate
        .evidence
        .iter()
        .map(|it| format!("{}: {}", it.place(), it.note))
        .collect();
    Ok(Err(Finding::new(
        Code::ProofFailed,
        "A new scan still finds the problem.",
    )
    .with_detail(&places.join("\n"))))
}

fn red_green(run: &Live<'_>, ground: &Ground, diff: &Diff, seen: &Verification) -> Result<Shown> {
    let pairs = || run.baseline_checks().iter().zip(&seen.checks);
    if let Some((before, _)) = pairs().find(|(before, after)| {
        before.outcome != Outcome::Passed && after.outcome == Outcome::Passed
    }) {
        return Ok(Ok(format!(
            "`{}` failed on the base commit and passes now",
            before.execution.command
        )));
    }
    for (before, after) in pairs() {
        let (before, after) = (&before.execution.tests, &after.execution.tests);
        if let Some(test) = before
            .failures_not_in(after)
            .first()
            .filter(|_| after.progress >= before.progress)
        {
            return Ok(Ok(format!(
                "`{test}` failed on the base commit and no longer does"
            )));
        }
    }

    if !stage_new_tests_on_old_code(ground, diff, seen)? {
        let message = "No test was added or changed, and no failing check was mended. Add a test that fails without this change.";
        return Ok(Err(Finding::new(Code::ProofFailed, message)));
    }
    run.tell(Update::Doing(
        "running the new tests on the base code".to_owned(),
    ));
    for baseline in run.baseline_checks() {
        let check = Check::after_change(
            ground.check(run, &baseline.execution.command)?,
            Some(baseline),
            &ground.contract.allow,
        );
        if check.outcome == Outcome::Failed {
            let tests = &check.execution.tests;
            let how = match tests.failures_not_in(&baseline.execution.tests) {
                failed if tests.explain_failure() => {
                    format!("in {}", text::clip(&failed.join(", "), 200))
                }
                _ => "with no failed test to name, so perhaps only to build".to_owned(),
            };
            return Ok(Ok(format!(
                "with the new tests on the base code, `{}` fails {how}",
                check.execution.command
            )));
        }
    }
    Ok(Err(Finding::new(
        Code::ProofFailed,
        "The new tests also pass on the base code, so they do not show that anything was mended.",
    )))
}

/// Takes back everything but the tests and what they need. False if that leaves nothing.
fn stage_new_tests_on_old_code(ground: &Ground, diff: &Diff, seen: &Verification) -> Result<bool> {
    let is_test = |change: &Change| {
        change
            .touched()
            .all(|it| matches!(Class::of(&it.path), Class::Test | Class::Fixture))
    };
    let is_manifest = |change: &Change| {
        change
            .touched()
            .all(|it| Zone::of(&it.repo_path).contains(&Zone::Dependencies))
    };
    let code: Vec<&Change> = diff
        .changes
        .iter()
        .filter(|change| !is_test(change) && !is_manifest(change))
        .collect();
    let paths: Vec<PathBuf> = code
        .iter()
        .flat_map(|change| change.touched())
        .map(|it| it.repo_path.clone())
        .collect();
    ground.stage(&seen.tree, &seen.provided)?;
    ground.proving.restore(ground.contract.base(), &paths)?;

    let mut has_tests = diff.changes.iter().any(is_test);
    for change in code {
        // Rust keeps unit tests in the file that they test.
        if let (Some(old), Some(new)) = (&change.old, &change.new)
            && old
                .path
                .extension()
                .is_some_and(|extension| extension == "rs")
            && (old.mode, new.mode) == (FileMode::Blob, FileMode::Blob)
            && let Some(spliced) = syntax::with_tests_of(&diff.text_of(old)?, &diff.text_of(new)?)
        {
            std::fs::write(ground.proving.top.join(&old.repo_path), spliced)?;
            has_tests = true;
        }
    }
    Ok(has_tests)
}
