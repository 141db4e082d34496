//! The new tests catch a fault that the old ones miss.

use std::time::Instant;

use anyhow::Result;

use super::mutants::{self, Mutant};
use super::refuted;
use super::trial::{Setting, Trial};
use crate::contract::Attempt;
use crate::sys::text;
use crate::verify::Diff;
use crate::verify::checks::Red;

/// Each costs a run or two of the checks.
const MAX_MUTANTS: usize = 40;

pub fn prove(trial: &Trial<'_>, diff: &Diff) -> Attempt<String> {
    let mutants = mutants::of(trial.run, diff, MAX_MUTANTS)?;
    let (started, mut attempts) = (Instant::now(), Vec::new());
    for mutant in &mutants {
        if started.elapsed() > trial.worktrees.contract.budget.timeout() {
            break;
        }
        trial.run.tell_doing(format!("planting a fault: {}", mutant.what));
        match attempt(trial, mutant)? {
            Ok(account) => return Ok(account),
            Err(why) => attempts.push(format!("{}: {why}", mutant.what)),
        }
    }
    let message = format!(
        "Of {} planted, the new tests caught none that the old tests miss. Assert on a result that one of these would change.",
        text::count(attempts.len(), "fault")
    );
    Err(refuted(message).with_detail(&attempts.join("\n")).into())
}

fn attempt(trial: &Trial<'_>, mutant: &Mutant) -> Result<Result<String, &'static str>> {
    let with =
        |tree, text| Setting { written: vec![(&mutant.repo_path, text)], ..Setting::of(tree) };
    let changed = with(&trial.seen.tree, &mutant.in_change);
    let failure = match trial.failure(&changed)? {
        None => return Ok(Err("the new tests miss it")),
        Some(failure) if failure.red == Red::Build => return Ok(Err("it does not build")),
        Some(failure) => failure,
    };
    let baseline = &trial.required.baseline[failure.index];
    let old =
        trial.check(&with(trial.worktrees.contract.base(), &mutant.in_base), failure.index)?;
    if !old.ended_like(baseline) {
        return Ok(Err("the old tests catch it too"));
    }
    if !trial.fails_again(&changed, &failure)? {
        return Ok(Err("it is caught only now and then"));
    }
    let control = trial.check(&with(&trial.seen.tree, &mutant.harmless), failure.index)?;
    if control.red(baseline).is_some() {
        return Ok(Err("the new tests fail on any edit to the file, even a comment"));
    }
    let (what, account) = (&mutant.what, trial.account(&failure));
    Ok(Ok(format!("the old tests miss a planted fault ({what}), and with the new ones {account}")))
}
