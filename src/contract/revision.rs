//! What is added to a task after its work has begun.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Material;
use crate::sys::{template, text};

/// It never widens the boundary. The worker, the reviewers, the record and the pull request all get it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Revision {
    /// A person's own words.
    Wish(String),
    /// What the worker asked, and the person's reply.
    Answer { question: String, reply: String },
    /// Other people's comments on the pull request, which the person has read and passed on.
    Comments(Vec<Material>),
}

impl Revision {
    /// The paragraphs that follow the task in any prompt. Without a revision there are none.
    pub fn prompt(revisions: &[Self]) -> anyhow::Result<String> {
        #[derive(Serialize)]
        struct Values<'a> {
            revisions: &'a [Revision],
        }
        template::render(include_str!("revisions.md.j2"), &Values { revisions })
    }

    /// For a screen or a commit message. It quotes nobody but the person.
    pub fn summary(&self) -> String {
        match self {
            Self::Wish(words) | Self::Answer { reply: words, .. } => words.trim().to_owned(),
            Self::Comments(comments) => {
                format!("Address {}", text::count(comments.len(), "review comment"))
            }
        }
    }
}
