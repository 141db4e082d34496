//! Pull requests: opening one, or finding the one that is there.

use serde::{Deserialize, Serialize};

use super::{ApiResult, Client, NoAnswer, Remote, Unknown};
use crate::sys::ObjectId;

pub struct Draft<'a> {
    pub title: &'a str,
    pub body: &'a str,
    /// The repository that holds the branch: this one, or a fork.
    pub from: &'a Remote,
    pub branch: &'a str,
    pub commit: &'a ObjectId,
    pub base: &'a str,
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

impl Draft<'_> {
    fn head(&self) -> String {
        format!("{}:{}", self.from.owner, self.branch)
    }
}

impl Client {
    pub fn open_pull_request(&self, draft: &Draft<'_>) -> ApiResult<PullRequest> {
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
        let request = Request {
            title: draft.title,
            body: draft.body,
            head: draft.head(),
            head_repo: (*draft.from != self.remote && draft.from.owner == self.remote.owner)
                .then(|| draft.from.to_string()),
            base: draft.base,
        };
        let listed = match self.existing(draft)? {
            Some(listed) => listed,
            None => match self.post(&self.route(&["pulls"], &[]), &serde_json::json!(request)) {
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
        if listed.head.sha != *draft.commit {
            let other = format!(
                "has pull request {} at {}, which is not the verified commit",
                listed.number,
                listed.head.sha.short()
            );
            return Err(Unknown::Unreadable(other).into());
        }
        Ok(PullRequest {
            number: listed.number,
            url: listed.html_url,
            repository: self.remote.clone(),
            base: draft.base.to_owned(),
        })
    }

    fn existing(&self, draft: &Draft<'_>) -> ApiResult<Option<Listed>> {
        let query = [("state", "open"), ("head", &draft.head()), ("base", draft.base)];
        let listed: Vec<Listed> = self.get(&self.route(&["pulls"], &query))?;
        Ok(listed.into_iter().next())
    }
}
