//! Issues. Anyone can write one, so every word of it is untrusted.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ApiResult, Client};

#[derive(Debug, Deserialize)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    state: String,
    #[serde(default)]
    labels: Vec<Label>,
    #[serde(rename = "type")]
    kind: Option<Label>,
    assignee: Option<IgnoredAny>,
    pull_request: Option<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Label {
    Name(String),
    Full { name: String },
}

impl Issue {
    /// Its labels and its type, in lower case.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        (self.labels.iter().chain(&self.kind))
            .map(|(Label::Name(name) | Label::Full { name })| name.to_lowercase())
    }

    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_assigned(&self) -> bool {
        self.assignee.is_some()
    }

    /// GitHub lists pull requests among the issues.
    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some()
    }
}

impl Client {
    pub fn issue(&self, number: u64) -> ApiResult<Issue> {
        self.get(&self.route(&["issues", &number.to_string()], &[]), "")
    }

    /// The open issues on the first pages, latest change first, and whether there are more.
    pub fn open_issues(&self, pages: usize) -> ApiResult<(Vec<Issue>, bool)> {
        let url = self.route(&["issues"], &[("state", "open"), ("sort", "updated")]);
        let (mut issues, has_more) = self.pages::<Issue>(url, pages, "")?;
        issues.retain(|issue| !issue.is_pull_request());
        Ok((issues, has_more))
    }
}
