//! A pull request's review threads. Only the GraphQL API says which are resolved.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::{ApiResult, Client, Unknown};

const MAX_PAGES: usize = 10;
const QUERY: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved path line comments(first: 100) { nodes { author { login } body } } }
    }
  } }
}";

/// Anyone who can see the pull request can write in it, so every word is untrusted.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    is_resolved: bool,
    path: String,
    /// `None` for a whole file, or a line that has changed since.
    line: Option<u32>,
    comments: Connection<Comment>,
}

#[derive(Deserialize)]
struct Comment {
    /// `None` for a deleted account.
    author: Option<Author>,
    body: String,
}

#[derive(Deserialize)]
struct Author {
    login: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection<T> {
    nodes: Vec<T>,
    #[serde(default)]
    page_info: PageInfo,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl Thread {
    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("the review of {}{line}", self.path)
    }

    /// Each comment, after its author's name.
    pub fn text(&self) -> String {
        let said = |Comment { author, body }: &Comment| {
            format!("{}: {}", author.as_ref().map_or("ghost", |author| &author.login), body.trim())
        };
        self.comments.nodes.iter().map(said).join("\n")
    }
}

impl Client {
    pub fn unresolved_threads(&self, number: u64) -> ApiResult<Vec<Thread>> {
        let (mut threads, mut after) = (Vec::new(), None);
        for _ in 0..MAX_PAGES {
            let (owner, name) = (&self.remote.owner, &self.remote.name);
            let variables = json!({"owner": owner, "name": name, "number": number, "after": after});
            let page: Connection<Thread> =
                self.query(QUERY, &variables, "/repository/pullRequest/reviewThreads")?;
            threads.extend(page.nodes.into_iter().filter(|thread| !thread.is_resolved));
            if !page.page_info.has_next_page {
                return Ok(threads);
            }
            after = page.page_info.end_cursor;
        }
        Err(Unknown::Unreadable(format!("has more than {MAX_PAGES} pages")).into())
    }
}
