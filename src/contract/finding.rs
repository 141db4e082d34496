//! Why Selfdex said no.

use std::fmt;
use std::path::Path;

use chrono::{DateTime, FixedOffset};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{keywords, secret};

keywords! {
    pub enum Code {
        NotApproved = "not_approved",
        ContractChanged = "contract_changed",
        BaselineFailed = "baseline_failed",
        NoChange = "no_change",
        OutOfBoundary = "out_of_boundary",
        ProtectedPath = "protected_path",
        Secret = "secret",
        ConflictMarker = "conflict_marker",
        TestWeakened = "test_weakened",
        CheckFailed = "check_failed",
        CheckFlaky = "check_flaky",
        ProofFailed = "proof_failed",
        ReviewFailed = "review_failed",
        ReviewUnavailable = "review_unavailable",
        StaleEvidence = "stale_evidence",
        BadMessage = "bad_message",
        TooLarge = "too_large",
        /// Only journals and answers of earlier versions have it.
        BoundaryOverlap = "boundary_overlap",
        AgentBlocked = "agent_blocked",
        AgentFailed = "agent_failed",
        CommitFailed = "commit_failed",
        NotMerged = "not_merged",
        ReplayConflict = "replay_conflict",
        PushFailed = "push_failed",
        PullRequestFailed = "pull_request_failed",
        CiFailed = "ci_failed",
        CiNotGreen = "ci_not_green",
    }
}

keywords! {
    /// Of a review's finding. The first two block.
    pub enum Severity {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub code: Code,
    /// Relative to the project root.
    pub path: Option<String>,
    pub message: String,
    /// The end of what a command printed, or a reviewer's reasons.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// When the usage limit that caused it lifts, if the provider said so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifts_at: Option<DateTime<FixedOffset>>,
}

impl Finding {
    pub fn new(code: Code, message: impl AsRef<str>) -> Self {
        Self {
            code,
            path: None,
            message: secret::mask(message.as_ref()),
            detail: None,
            lifts_at: None,
        }
    }

    pub fn at(mut self, path: impl AsRef<Path>) -> Self {
        self.path = Some(secret::mask(&path.as_ref().to_string_lossy()));
        self
    }

    pub fn with_detail(mut self, detail: &str) -> Self {
        self.detail = (!detail.trim().is_empty()).then(|| secret::mask(detail.trim_end()));
        self
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {path}: {}", self.code, self.message),
            None => write!(f, "{}: {}", self.code, self.message),
        }
    }
}
