//! What is to be done, and why.

use serde::{Deserialize, Serialize};

use super::keywords;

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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub title: String,
    pub work_type: WorkType,
    pub instructions: String,
    pub evidence: Vec<Evidence>,
    pub origin: Origin,
}

/// The candidate that a task came from, by which it is recognised in a later scan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub detector: String,
    pub candidate: String,
}

impl Origin {
    pub const TASK_FLAG: &str = "task";
    pub const QUEUE: &str = "campaign_queue";

    /// No scan can show that a task which a person asked for is done.
    pub fn is_detected(&self) -> bool {
        ![Self::TASK_FLAG, Self::QUEUE].contains(&self.detector.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
