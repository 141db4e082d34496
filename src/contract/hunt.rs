//! The terms of a hunt, and of a task that fixes what one has found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Agent, Contract, Proof};

/// What makes a contract a hunt. Its run only adds tests, and ends in findings instead of a commit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hunt {
    /// Best first.
    pub leads: Vec<Lead>,
    /// Those who share the leads with the contract's agent.
    pub other_agents: Vec<Agent>,
    pub reports: Vec<BugReport>,
    /// The titles of earlier findings, which are not to be reported again.
    pub known: Vec<String>,
    /// Whether a person named the setup. The fix of a finding then starts from the same.
    pub has_given_setup: bool,
    pub has_given_checks: bool,
}

impl Hunt {
    /// The limit for each agent.
    pub const MAX_FINDINGS: usize = 5;
    /// Where a person who hunts by hand leaves the answer, in the workspace.
    pub const ANSWER_FILE: &str = "selfdex-findings.json";
}

/// Lines that are worth reading for bugs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    /// Relative to the project root.
    pub path: String,
    /// From 1.
    pub line_start: u32,
    /// The last line that it includes.
    pub line_end: u32,
    pub why: String,
}

impl Lead {
    pub fn lines(&self) -> u32 {
        (self.line_end + 1).saturating_sub(self.line_start)
    }
}

/// An open issue that a hunt tries to reproduce.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BugReport {
    pub number: u64,
    pub text: String,
}

/// The tests that show a bug. Both are committed with its fix, and the worker can change neither.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reproduction {
    /// The file that the worker is given, relative to the project root.
    pub test: String,
    pub test_text: String,
    /// A file with another case of the same bug, which the worker never sees.
    pub holdout: String,
    /// The home has the holdout's text under this name.
    pub holdout_digest: String,
    /// The commands that run the two files, if the project's checks name other files instead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
}

impl Reproduction {
    pub fn files(&self) -> [&String; 2] {
        [&self.test, &self.holdout]
    }
}

impl Contract {
    /// Whether it can do its job in a project that has a test runner, and no test yet.
    pub fn brings_tests(&self) -> bool {
        self.proof == Proof::Mutation || self.hunt.is_some() || self.reproduction.is_some()
    }

    /// The contract's agent, and any that share a hunt with it.
    pub fn hunters(&self) -> impl Iterator<Item = &Agent> {
        [&self.agent].into_iter().chain(self.hunt.iter().flat_map(|hunt| &hunt.other_agents))
    }
}
