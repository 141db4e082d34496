//! `selfdex_hunt`

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Approve, Effect, Start, Tool, ToolCall};
use crate::hunt::{self, Request};
use crate::mcp::reply::Reply;
use crate::plan::{ProjectChoice, Terms};

/// Hunt for real bugs: Selfdex's own agent writes failing tests in a separate worktree, and only
/// those that Selfdex reproduces are kept. It costs tokens, so call it only after the person has
/// seen a plan and asks for a hunt. They read its terms in a form and type a confirmation; you
/// cannot answer for them. It goes on in the background. Follow it with `selfdex_status`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hunt {
    /// The project's folder. Default: where the server was started.
    project_root: Option<PathBuf>,
    /// A registered project, in place of `project_root`.
    project_id: Option<String>,
    /// Hunt only in these files, folders or globs, relative to the project root.
    #[serde(default)]
    paths: Vec<String>,
    /// Hunt only in what has changed since this commit, tag or branch.
    since: Option<String>,
    /// Who hunts: codex, claude, gemini, manual, or an agent that the person has configured. Name one
    /// only if the person did: it is sent their code.
    agent: Option<String>,
    /// Who argues the maintainer's side. Default: the person's setting, else codex.
    #[serde(default)]
    reviewers: Vec<String>,
    /// Commands that run the tests, in place of the project's own.
    #[serde(default)]
    checks: Vec<String>,
    /// Stop the hunt once its agents have used this many tokens.
    max_tokens: Option<u64>,
}

impl Tool for Hunt {
    const NAME: &str = "selfdex_hunt";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let Self { agent, reviewers, checks, max_tokens, .. } = self;
        let request = Request {
            project: ProjectChoice::new(self.project_root, self.project_id),
            paths: self.paths,
            since: self.since,
            terms: Terms { agent, reviewers, checks, max_tokens, ..Terms::default() },
            ..Request::default()
        };
        let id = hunt::prepare(&call.context, &request)?.run.id().to_string();
        let reply = Approve { id: id.clone() }.call(call)?;
        if call.find(&id)?.state.is_open() {
            Start { id, others: Vec::new() }.call(call)
        } else {
            Ok(reply)
        }
    }
}
