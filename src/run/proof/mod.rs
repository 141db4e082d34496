//! Proof that a change does its job, which passing checks alone do not show.

mod finding_gone;
mod mutants;
mod mutation;
mod red_green;
mod trial;

use anyhow::Result;

use super::{Ground, Live, Verification};
use crate::contract::{Code, Finding, Proof};
use crate::judge::Diff;
use trial::Trial;

/// What was seen, or why the proof does not hold.
type Shown = Result<String, Finding>;

pub fn prove(run: &Live<'_>, ground: &Ground, diff: &Diff, seen: &mut Verification) -> Result<()> {
    let trial = Trial { run, ground, seen };
    let shown: Shown = match ground.contract.proof {
        Proof::Checks if seen.checks.is_empty() => {
            Ok("nothing was run: the contract has no check".to_owned())
        }
        Proof::Checks => Ok("no check has a new failure".to_owned()),
        Proof::FindingGone => finding_gone::prove(run, seen)?,
        Proof::RedGreen => red_green::prove(&trial, diff)?,
        Proof::Mutation => mutation::prove(&trial, diff)?,
    };
    match shown {
        Ok(account) => seen.proof = Some(crate::contract::secret::mask(&account)),
        Err(finding) => seen.findings.push(finding),
    }
    Ok(())
}

fn refuted(why: impl AsRef<str>) -> Shown {
    Err(Finding::new(Code::ProofFailed, why))
}
