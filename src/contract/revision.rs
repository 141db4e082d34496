//! What is added to a task after its work has begun.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Material;

/// It never widens the boundary. The worker, the reviewers, the record and the pull request all get it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Revision {
    /// A person's own words.
    Wish(String),
    /// Other people's comments on the pull request, which the person has read and passed on.
    Comments(Vec<Material>),
}

impl Revision {
    /// For a screen or a commit message. It quotes nobody but the person.
    pub fn summary(&self) -> String {
        match self {
            Self::Wish(words) => words.trim().to_owned(),
            Self::Comments(comments) => {
                format!("Address {}", crate::sys::text::count(comments.len(), "review comment"))
            }
        }
    }
}
