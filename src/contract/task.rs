//! What is to be done, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Material, keywords};

keywords! {
    pub enum WorkType {
        Repair = "repair",
        Hardening = "hardening",
        Improvement = "improvement",
        Capability = "capability",
        Automation = "automation",
        Direction = "direction",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub title: String,
    pub work_type: WorkType,
    pub instructions: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<Material>,
    pub evidence: Vec<Evidence>,
    pub origin: Origin,
}

/// The candidate that a task came from, by which it is recognised in a later scan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    pub detector: String,
    pub candidate: String,
    pub basis: Basis,
    /// The candidates in a bundle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Origin>,
}

impl Task {
    /// The non-goal of every task that has no better one.
    pub const USUAL_NON_GOAL: &str = "Anything that the task does not ask for.";
}

impl Origin {
    pub const TASK_FLAG: &str = "task";
    pub const QUEUE: &str = "campaign_queue";
    /// A bug that a hunt found, and that Selfdex reproduced.
    pub const HUNT: &str = "hunt";
    /// Several tidy items as one task.
    pub const BUNDLE: &str = "tidy";

    /// The candidates that the task resolves: the items of a bundle, or else its own.
    pub fn resolves(&self) -> &[Self] {
        if self.items.is_empty() { std::slice::from_ref(self) } else { &self.items }
    }
}

keywords! {
    /// Who gains when a task is done, in the order in which tasks are offered.
    pub enum Impact {
        /// Those who install, call or run the project.
        Users = "users",
        /// Those who work on it.
        Maintainers = "maintainers",
        /// Nobody would notice.
        Tidy = "tidy",
    }
}

keywords! {
    /// Whose word a task rests on.
    pub enum Basis {
        /// Selfdex's own scan, which alone can also show that it is gone.
        Detected = "detected",
        /// The person's.
        Requested = "requested",
        /// The project's, in what it has committed.
        Stated = "stated",
        /// A report's, a log's or an issue's.
        Reported = "reported",
        ModelProposed = "model-proposed",
        /// A test's, which Selfdex ran itself in a hunt.
        Reproduced = "reproduced",
    }
}

impl Basis {
    /// Asking is not opening: the person still has to name the zone to approve.
    pub fn may_ask_for_zones(self) -> bool {
        matches!(self, Self::Detected | Self::Stated)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// Relative to the project root.
    pub path: String,
    /// From 1. `None` when the evidence is a whole file.
    pub line: Option<u32>,
    pub note: String,
    /// The line itself, trimmed and clipped, with secrets masked.
    pub text: Option<String>,
}

impl Evidence {
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.path),
            None => self.path.clone(),
        }
    }
}
