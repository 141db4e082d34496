//! What came of the attempt to refute a candidate. Only one that survives it can be `strong`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::contract::keywords;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Refutation {
    pub outcome: RefutationOutcome,
    /// What was looked for, or what was found.
    pub reason: String,
}

keywords! {
    pub enum RefutationOutcome {
        /// No usual innocent explanation fits, or there can be none.
        Survived = "survived",
        /// Selfdex has no way to look for an innocent explanation.
        Untried = "untried",
        /// An innocent explanation may fit.
        Doubted = "doubted",
    }
}

impl Refutation {
    pub(super) fn new(outcome: RefutationOutcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into() }
    }
}
