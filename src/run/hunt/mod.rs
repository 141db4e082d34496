//! The steps of a hunt. It is a run that adds only tests, and ends in findings instead of a commit.
//!
//! | Step | Does |
//! |---|---|
//! | `Work` | Each agent reads its share of the leads, writes tests, and names its findings |
//! | `Verify` | Selfdex reproduces each finding on a clean tree |
//! | `Repair` | An agent tidies test files to which one of the project's checks objects |
//! | `Review` | Reviewers argue the maintainer's side. What stands is stored, and the run closes |

mod basis;
mod brief;
mod challenge;
mod claim;
mod conclude;
mod failure;
mod reproduce;
mod search;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::event::WorkerTurn;
use super::{ReviewTurn, State, Step};
use crate::contract::{Contract, Finding};
use crate::store::{Bug, Dropped};
use crate::sys::ObjectId;
pub(super) use brief::prompt;
pub(super) use challenge::challenge;
use claim::Claim;
pub use conclude::HuntOutcome;
pub(super) use conclude::keep_findings;
pub(super) use reproduce::reproduce;
pub(super) use search::take_turn;

/// A stored format, like the [`Event`](super::Event) that holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HuntEvent {
    /// An agent has been through its share of the leads.
    Answered {
        turn: Box<WorkerTurn>,
        claims: Vec<Claim>,
    },
    /// A person's answer was read from the workspace. It replaces any earlier one.
    Filed {
        tree: ObjectId,
        claims: Vec<Claim>,
    },
    Tried {
        claim: usize,
        result: Tried,
    },
    /// The claims have been tried. Any findings say what can still be corrected.
    AllTried(Vec<Finding>),
    Challenged {
        claim: usize,
        turn: ReviewTurn,
    },
    Concluded(Conclusion),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tried {
    Reproduced(Box<Bug>),
    Dropped(String),
}

/// Why a claim is not a bug yet.
#[derive(derive_more::From)]
enum Setback {
    Dropped(String),
    /// A check objects to its test files, which the agent can correct.
    Objection(Finding),
    Failed(anyhow::Error),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Conclusion {
    pub bugs: Vec<Bug>,
    pub dropped: Vec<Dropped>,
}

#[derive(Debug, Clone, Default)]
pub struct HuntState {
    /// How many of the agents have answered.
    answers: usize,
    claims: Vec<Claim>,
    /// The workspace from which a person's claims were read.
    filed: Option<ObjectId>,
    /// By the claim's index, as the reviews are.
    tried: BTreeMap<usize, Tried>,
    /// What the checks hold against test files, for the agent's next turn.
    objections: Vec<Finding>,
    /// One of a claim that has been replaced has no index, and counts only for its tokens.
    pub(super) reviews: Vec<(Option<usize>, ReviewTurn)>,
    pub(super) conclusion: Option<Conclusion>,
}

impl State {
    pub(super) fn hunt(&mut self, contract: &Contract, event: HuntEvent) {
        let hunt = &mut self.hunt;
        match event {
            HuntEvent::Answered { turn, claims } => {
                hunt.answers += 1;
                hunt.claims.extend(claims);
                self.turns.push(*turn);
                if hunt.answers < contract.hunters().count() {
                    self.session = None;
                } else {
                    self.go_on_to(Step::Verify);
                }
            }
            HuntEvent::Filed { tree, claims } => {
                (hunt.filed, hunt.claims, hunt.tried) = (Some(tree), claims, BTreeMap::new());
                hunt.reviews.iter_mut().for_each(|(claim, _)| *claim = None);
            }
            HuntEvent::Tried { claim, result } => drop(hunt.tried.insert(claim, result)),
            HuntEvent::AllTried(objections) => {
                hunt.objections.clone_from(&objections);
                self.go_on_to(if objections.is_empty() { Step::Review } else { Step::Repair });
                self.findings = objections;
            }
            HuntEvent::Challenged { claim, turn } => {
                let unavailable = turn.review.is_none().then(|| turn.findings.clone());
                hunt.reviews.push((Some(claim), turn));
                if let Some(findings) = unavailable {
                    self.block(findings);
                }
            }
            HuntEvent::Concluded(conclusion) => hunt.conclusion = Some(conclusion),
        }
    }
}
