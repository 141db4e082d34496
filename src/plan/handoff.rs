//! The prompt that hands a contract to its worker.

use anyhow::Result;
use serde::Serialize;

use crate::contract::{Contract, Finding, Revision, Zone, secret};
use crate::sys::template;

/// What earlier attempts ran into.
#[derive(Debug, Default, Serialize)]
pub struct Feedback {
    pub findings: Vec<Finding>,
    /// The tests that fail on the base commit, each with its first error line.
    pub old_failures: Vec<String>,
    /// The checks that are not run, since they fail on the base commit.
    pub skipped_checks: Vec<String>,
    pub dead_ends: Vec<String>,
    pub revisions: Vec<Revision>,
    pub slice: Option<SliceBrief>,
}

#[derive(Debug, Serialize)]
pub struct SliceBrief {
    pub name: String,
    pub signatures: Vec<String>,
    pub groundwork: Vec<FinishedSlice>,
}

/// A slice that passed before this one began. The summary and risks come from its agent, and the
/// rest was verified.
#[derive(Debug, Serialize)]
pub struct FinishedSlice {
    pub name: String,
    pub files: Vec<String>,
    pub signatures: Vec<String>,
    pub summary: Option<String>,
    pub risks: Vec<String>,
}

pub fn handoff(contract: &Contract, feedback: &Feedback) -> Result<String> {
    #[derive(Serialize)]
    struct Brief<'a> {
        contract: &'a Contract,
        closed_zones: Vec<&'static str>,
        proof: &'static str,
        feedback: &'a Feedback,
    }
    let is_closed = |zone: &&Zone| !contract.allow.contains(zone) && **zone != Zone::Unconfined;
    let closed_zones = Zone::ALL.iter().filter(is_closed).map(|zone| zone.covers()).collect();
    let proof = contract.proof.meaning();
    let brief = Brief { contract: &contract.masked(), closed_zones, proof, feedback };
    Ok(secret::mask(&template::render(include_str!("handoff.md.j2"), &brief)?))
}
