//! The prompt that hands a contract to its worker.

use std::path::PathBuf;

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
    /// A run's, which begin with the contract's.
    pub revisions: Option<Vec<Revision>>,
    pub slice: Option<SliceBrief>,
    /// Where a person does the work. An agent is started there, and ends with a report.
    pub workspace: Option<PathBuf>,
    /// Recent commit subjects of the project, as examples of its style.
    pub subjects: Vec<String>,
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
        closed_zones: Vec<String>,
        revisions: String,
        proof: &'static str,
        feedback: &'a Feedback,
    }
    let is_closed = |zone: &&Zone| !contract.allow.contains(zone) && **zone != Zone::Unconfined;
    let in_words = |zone: &Zone| format!("{} (the `{zone}` zone)", zone.covers());
    let closed_zones = Zone::ALL.iter().filter(is_closed).map(in_words).collect();
    let revisions = Revision::prompt(feedback.revisions.as_ref().unwrap_or(&contract.revisions))?;
    let proof = contract.proof.meaning();
    let brief = Brief { contract: &contract.masked(), closed_zones, revisions, proof, feedback };
    Ok(secret::mask(&template::render(include_str!("handoff.md.j2"), &brief)?))
}
