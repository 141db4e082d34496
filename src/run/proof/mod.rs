//! Proof that a change does its job, which passing checks alone do not show.

mod finding_gone;
mod mutants;
mod mutation;
mod old_failures;
mod red_green;
mod split;
mod trial;

use anyhow::Result;

use super::baseline::Reference;
use super::{LockedRun, RunWorktrees, Verification};
use crate::contract::{Code, Finding, Proof};
use crate::verify::Diff;
use split::TestsAndCode;
use trial::Trial;

const MAX_NOTICES: usize = 20;

/// What was seen, or why the proof does not hold.
type Shown = Result<String, Finding>;

pub fn prove(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    diff: &Diff,
    reference: &Reference,
    seen: &mut Verification,
) -> Result<()> {
    let (trial, split) = (Trial { run, worktrees, reference, seen }, TestsAndCode::of(diff)?);
    let newly_passing = old_failures::newly_passing(&trial, &split)?;
    let mut notices = Vec::from_iter(
        newly_passing
            .iter()
            .filter_map(|newly_passing| newly_passing.notice(&trial))
            .take(MAX_NOTICES),
    );
    let shown: Shown = match worktrees.contract.proof {
        _ if let Some(finding) =
            old_failures::named_test_still_fails(&trial, &split, &newly_passing)? =>
        {
            Err(finding)
        }
        Proof::Checks if seen.checks.is_empty() => {
            Ok("nothing was run: the contract has no check".to_owned())
        }
        Proof::Checks => Ok("no check has a new failure".to_owned()),
        Proof::FindingGone => finding_gone::prove(run, seen)?,
        Proof::RedGreen => red_green::prove(&trial, &split, &newly_passing, &mut notices)?,
        Proof::Mutation => mutation::prove(&trial, diff)?,
    };
    seen.notices.extend(notices);
    match shown {
        Ok(account) => seen.proof = Some(crate::contract::secret::mask(&account)),
        Err(finding) => seen.findings.push(finding),
    }
    Ok(())
}

fn refuted(why: impl AsRef<str>) -> Shown {
    Err(Finding::new(Code::ProofFailed, why))
}
