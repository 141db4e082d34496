//! The prompt that hands a contract to its worker.

use anyhow::Result;
use serde::Serialize;

use crate::contract::{Contract, Finding, Zone, secret};
use crate::sys::template;

/// What earlier attempts ran into.
#[derive(Debug, Default, Serialize)]
pub struct Feedback {
    pub findings: Vec<Finding>,
    pub dead_ends: Vec<String>,
}

pub fn handoff(contract: &Contract, feedback: &Feedback) -> Result<String> {
    #[derive(Serialize)]
    struct Brief<'a> {
        contract: &'a Contract,
        closed_zones: Vec<&'static str>,
        proof: &'static str,
        feedback: &'a Feedback,
    }
    let brief = Brief {
        contract,
        closed_zones: Zone::ALL
            .iter()
            .filter(|zone| !contract.allow.contains(zone))
            .map(|zone| zone.covers())
            .collect(),
        proof: contract.proof.meaning(),
        feedback,
    };
    Ok(secret::mask(&template::render(
        include_str!("handoff.md.j2"),
        &brief,
    )?))
}
