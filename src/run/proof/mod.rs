//! Proof that a change does its job, which passing checks alone do not show.
//!
//! Each kind of proof returns what it saw, or refuses with the reason why it does not hold.

mod alone;
mod finding_gone;
mod mutants;
mod mutation;
mod old_failures;
mod red_green;
mod split;
mod trial;

use anyhow::Result;

use super::baseline::RequiredChecks;
use super::sealed::SealedFiles;
use super::{LockedRun, RunWorktrees, Verification};
use crate::contract::{Code, Finding, Proof, secret};
use crate::verify::Diff;
use split::TestsAndCode;
use trial::Trial;

const MAX_NOTICES: usize = 20;

pub fn prove(
    run: &LockedRun<'_>,
    worktrees: &RunWorktrees,
    diff: &Diff,
    required: &RequiredChecks,
    seen: &mut Verification,
) -> Result<()> {
    let (trial, split) = (Trial { run, worktrees, required, seen }, TestsAndCode::of(diff)?);
    let newly_passing = old_failures::newly_passing(&trial, &split)?;
    let notices = newly_passing.iter().filter_map(|passing| passing.notice(&trial));
    let mut notices = Vec::from_iter(notices.take(MAX_NOTICES));
    let shown = old_failures::require_named_tests(&trial, &split, &newly_passing).and_then(|()| {
        let sealed = SealedFiles::of(run).map(|sealed| sealed.prove(seen)).transpose()?;
        match worktrees.contract.proof {
            Proof::RedGreen if let Some(account) = sealed => Ok(account),
            Proof::Checks if seen.checks.is_empty() => {
                Ok("nothing was run: the contract has no check".to_owned())
            }
            Proof::Checks => Ok("no check has a new failure".to_owned()),
            Proof::FindingGone => finding_gone::prove(run, seen),
            Proof::RedGreen => red_green::prove(&trial, &split, &newly_passing, &mut notices),
            Proof::Mutation => mutation::prove(&trial, diff),
        }
    });
    seen.notices.extend(notices);
    match shown {
        Ok(account) => seen.proof = Some(secret::mask(&account)),
        Err(error) => seen.findings.extend(error.into_findings()?),
    }
    Ok(())
}

/// The finding for a proof that does not hold.
fn refuted(why: impl AsRef<str>) -> Finding {
    Finding::new(Code::ProofFailed, why)
}
