//! Detectors: each finds one way in which a project contradicts itself.
//!
//! A detector gives at most one candidate for a file, and the id is made of just those two names.
//! So the id outlasts any edit that leaves a hit in the file, and its absence from a later scan
//! shows that all of them are gone.

mod app;
mod copied_test;
mod deleted_path;
mod fixed;
mod missing_script;
mod moved_link;
mod repeated_operand;
mod survey;

pub use fixed::FixedFunction;
pub use survey::Survey;
pub(super) use survey::excerpt;

use super::Candidate;
use super::candidate::Proposal;
use super::rubric::{self, Dimensions, Rating, Reach};
use crate::contract::Proof;
use crate::scan::Parsed;

trait Detector {
    fn name(&self) -> &'static str;

    fn inspect(&self, survey: &Survey<'_>, file: &Parsed) -> Option<Lead>;

    /// [`Proof::Checks`] where a new scan cannot tell whether the work was done.
    fn proof(&self) -> Proof {
        Proof::FindingGone
    }
}

/// What a detector has to say about one file. The rubric works out the other three dimensions.
struct Lead {
    proposal: Proposal,
    real_problem: Rating,
    user_value: Rating,
    reach: Reach,
    /// How many places have to change.
    places: usize,
}

/// Scored, and in the order of detectors and paths.
pub fn candidates(survey: &Survey<'_>, has_checks: bool) -> Vec<Candidate> {
    let detectors: [&dyn Detector; 5] = [
        &deleted_path::DeletedPath,
        &repeated_operand::RepeatedOperand,
        &copied_test::CopiedTest,
        &missing_script::MissingScript::new(survey),
        &moved_link::MovedLink,
    ];
    let mut candidates = Vec::new();
    for detector in detectors {
        for file in &survey.content.files {
            let Some(lead) = detector.inspect(survey, file) else {
                continue;
            };
            let ratings = Dimensions {
                real_problem: lead.real_problem,
                user_value: lead.user_value,
                local_verifiability: match detector.proof() {
                    Proof::FindingGone => rubric::verifiability_by_scan(lead.reach, has_checks),
                    _ => rubric::verifiability_by_checks(lead.reach, has_checks),
                },
                scope_smallness: rubric::scope_of_places(lead.places),
                risk_reversibility: rubric::reversibility(lead.reach, &lead.proposal.write),
            };
            candidates.push(Candidate {
                proof: detector.proof(),
                recent_fixes: survey.history.recent_fixes(&file.path),
                ..Candidate::new(detector.name(), &file.path, lead.proposal, &ratings)
            });
        }
    }
    candidates.extend(app::candidates(survey, has_checks));
    candidates
}

#[cfg(test)]
mod tests;
