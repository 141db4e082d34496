//! Pull requests: opening one, or finding the one that is there.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ApiResult, Client, NoAnswer, Remote, Unknown};
use crate::sys::ObjectId;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PullTarget {
    pub repository: Remote,
    pub base: String,
}

/// A pull request as a person is asked to consent to it.
pub struct PullRequestDraft {
    pub target: PullTarget,
    /// The repository that holds the branch: the target, or a fork.
    pub from: Remote,
    pub branch: String,
    pub title: String,
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub repository: Remote,
    pub base: String,
}

#[derive(Deserialize)]
struct Listed {
    number: u64,
    html_url: String,
    head: Head,
}

#[derive(Deserialize)]
struct Head {
    sha: ObjectId,
}

impl PullRequestDraft {
    fn head(&self) -> String {
        format!("{}:{}", self.from.owner, self.branch)
    }
}

impl Client {
    pub fn open_pull_request(
        &self,
        draft: &PullRequestDraft,
        commit: &ObjectId,
    ) -> ApiResult<PullRequest> {
        #[derive(Serialize)]
        struct Request<'a> {
            title: &'a str,
            body: &'a str,
            head: String,
            /// GitHub needs this field when the fork has the same owner as the repository.
            #[serde(skip_serializing_if = "Option::is_none")]
            head_repo: Option<String>,
            base: &'a str,
        }
        let PullRequestDraft { title, body, from, target, .. } = draft;
        let is_own_fork = *from != self.remote && from.owner == self.remote.owner;
        let (head, head_repo) = (draft.head(), is_own_fork.then(|| from.to_string()));
        let request = json!(Request { title, body, head, head_repo, base: &target.base });
        let listed = match self.existing(draft)? {
            Some(listed) => listed,
            None => match self.post(&self.route(&["pulls"], &[]), &request) {
                Ok(listed) => listed,
                Err(
                    error @ (NoAnswer::Stopped(_) | NoAnswer::Unknown(Unknown::RateLimited(_))),
                ) => {
                    return Err(error);
                }
                // The pull request may exist already, or may have been opened although the reply
                // was lost.
                Err(error) => self.existing(draft).ok().flatten().ok_or(error)?,
            },
        };
        if listed.head.sha != *commit {
            let (number, at) = (listed.number, listed.head.sha.short());
            let other =
                format!("has pull request {number} at {at}, which is not the verified commit");
            return Err(Unknown::Unreadable(other).into());
        }
        Ok(PullRequest {
            number: listed.number,
            url: listed.html_url,
            repository: self.remote.clone(),
            base: target.base.clone(),
        })
    }

    fn existing(&self, draft: &PullRequestDraft) -> ApiResult<Option<Listed>> {
        let query = [("state", "open"), ("head", &draft.head()), ("base", &draft.target.base)];
        let listed: Vec<Listed> = self.get(&self.route(&["pulls"], &query), "")?;
        Ok(listed.into_iter().next())
    }
}
