//! The bugs that hunts have reproduced, and their holdouts.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Home;
use crate::contract::{ContractId, Evidence, Reproduction, digest, keywords};
use crate::sys::{Problem, fs};

/// A finding that Selfdex has reproduced. This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bug {
    /// Names the accused function. Two findings with one key have one cause.
    pub key: String,
    pub title: String,
    /// Who meets it, and what happens to them, in the agent's words.
    pub impact: String,
    /// The line that is wrong.
    pub accused: Evidence,
    pub basis: BasisKind,
    /// What confirms the basis. A crash needs no line for that.
    pub support: Option<Evidence>,
    pub reproduction: Reproduction,
    /// Each failing test, with its first error line.
    pub failures: Vec<String>,
    /// The source files that a fix may change.
    pub write: Vec<String>,
    /// The open issue that already reports it, according to the agent.
    pub issue: Option<u64>,
    /// The reviewers who argued the maintainer's side, and let it stand.
    pub upheld_by: Vec<String>,
    pub hunt: ContractId,
}

keywords! {
    /// Why the behaviour that a test expects is the right one.
    pub enum BasisKind {
        /// The code crashes on input that it should handle.
        Crash = "crash",
        /// The project's documentation promises something else.
        Docs = "docs",
        /// The code breaks a rule that it states, such as that one function undoes another.
        Invariant = "invariant",
        /// A function with the same job gets it right.
        Sibling = "sibling",
        /// An older version got it right.
        Regression = "regression",
        /// A check of the caller that similar code makes is missing.
        Access = "access",
    }
}

/// A finding that did not hold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Dropped {
    pub title: String,
    pub path: String,
    pub reason: String,
}

impl Home {
    /// Returns the digest by which [`Self::holdout`] finds it.
    pub fn keep_holdout(&self, text: &str) -> Result<String> {
        let digest = digest(text);
        fs::create_private_dir(&self.holdouts())?;
        fs::replace(&self.holdouts().join(&digest), text)?;
        Ok(digest)
    }

    pub fn holdout(&self, reproduction: &Reproduction) -> Result<String> {
        let file = self.holdouts().join(&reproduction.holdout_digest);
        let text = std::fs::read_to_string(&file).unwrap_or_default();
        let cause = format!("the holdout {} is missing or was edited", file.display());
        let next_step = "Reject the finding with `selfdex reject ID`, or hunt again.";
        ensure!(digest(&text) == reproduction.holdout_digest, Problem::new(cause, next_step));
        Ok(text)
    }
}
