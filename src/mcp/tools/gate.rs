//! `selfdex_gate` and `selfdex_ci`

use std::time::Duration;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Effect, Tool, ToolCall};
use crate::contract::{Agent, Code, Finding, digest};
use crate::gate::{self, Request};
use crate::github::CiTimeout;
use crate::mcp::consent::Question;
use crate::mcp::reply::{Advice, Reply};
use crate::run::{LockedRun, Run};
use crate::sys::Problem;
use crate::view;

/// Ask the person whether to commit a run's verified change, and commit exactly that to a
/// new branch. They read the changed files and the evidence in a form and type a
/// confirmation; you cannot answer for them. If it is refused, show them the command in `next` and
/// stop. A push and a pull request each have a form of their own. Never commit or push the
/// change yourself.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// The contract's id, or the start of it.
    id: String,
    /// The commit message, in place of the proposed one, which follows the project's own style.
    message: Option<String>,
    /// The name of the new branch, if the person named one.
    branch: Option<String>,
    /// Also fast-forward the person's own branch. Only if they asked for it.
    #[serde(default)]
    merge: bool,
    /// If their branch has moved, replay the change on it and verify it again.
    #[serde(default)]
    refresh: bool,
    /// If the replay conflicts, have Selfdex's agent resolve that as a repair. Only if they asked for it.
    #[serde(default)]
    resolve: bool,
    /// Also push the run's branch, or with `merge` their own. Only if they asked for it.
    #[serde(default)]
    push: bool,
    /// Also push the run's branch and open a pull request. Only if they asked for it.
    #[serde(default)]
    pr: bool,
    /// The git remote to push to, if they named one.
    remote: Option<String>,
    /// The pull request's base branch, if they named one.
    base: Option<String>,
    /// The person's reason for overruling the reviewer's findings. Only if they gave one.
    waive: Option<String>,
}

impl Tool for Gate {
    const NAME: &str = "selfdex_gate";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        if self.waive.as_ref().is_some_and(|why| why.trim().is_empty()) {
            bail!(Problem::new("`waive` is empty", "Say why, for the record, or leave it out."));
        }
        if self.pr && self.merge {
            let next_step = "Ask the person which they want, and leave the other out.";
            return Err(Problem::new("`pr` and `merge` exclude each other", next_step).into());
        }
        let run = call.find(&self.id)?;
        if let Err(unapproved) = run.require_approval() {
            return Reply::report(&run.report().refused(vec![unapproved]));
        }
        let request = Request {
            message: self.message,
            branch: self.branch,
            waive: self.waive,
            merge: self.merge,
            refresh: self.refresh,
            resolve: self.resolve,
            push: self.push,
            pull: self.pr,
            remote: self.remote.filter(|_| self.push || self.pr),
            base: self.base.filter(|_| self.pr),
            ..Request::default()
        };
        let (mut locked, mut refused) = (LockedRun::take(&call.context, &run, &())?, false);
        let mut needs_terminal = false;
        let report = gate::pass(&mut locked, &request, Duration::ZERO, |run, asked| {
            let question = match asked {
                gate::Question::Commit(proposal) => to_commit(run, proposal, request.merge),
                gate::Question::Merge => to_merge(run),
                gate::Question::UnconfinedHook(_) => {
                    needs_terminal = true;
                    let refusal = Finding::new(Code::NotApproved, "Only the terminal asks this.");
                    return Err(refusal.into());
                }
                gate::Question::Push(outgoing) => to_push(run, outgoing),
                gate::Question::PullRequest(draft) => to_open(run, draft),
            };
            Ok(call
                .form_state
                .consent(question, &call.context.env)
                .inspect_err(|_| refused = true)?)
        })?;
        // A post-merge hook that is left out refuses nothing.
        if refused || (needs_terminal && !report.findings.is_empty()) {
            return Reply::for_the_terminal(report, request.command(run.id()));
        }
        Reply::report(&report)
    }
}

/// Wait for CI on a run's pushed commit. Green completes the run. If it is still `pending` when
/// the wait is over, call this again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ci {
    /// The contract's id, or the start of it.
    id: String,
    /// How long to wait at most. The default and the limit are 30; 0 looks once.
    wait_seconds: Option<u64>,
}

impl Tool for Ci {
    const NAME: &str = "selfdex_ci";
    const EFFECT: Effect = Effect::Mutates;
    const OPEN_WORLD: bool = true;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        // Making sure of a pass takes a while longer, and Codex gives a tool 60 seconds.
        let wait = Duration::from_secs(self.wait_seconds.unwrap_or(u64::MAX).min(30));
        let timeout = CiTimeout::new(wait, &call.context.env)?;
        let followed = gate::follow(&call.context, &call.find(&self.id)?, timeout, &())?;
        Reply::new(&followed, view::outcome(&followed.report), Advice::after(&followed.report))
    }
}

/// The phrase names each thing that is granted, and ends in a digest of all that is committed.
fn to_commit(run: &Run, proposal: &gate::Proposal, merge: bool) -> Question {
    let waived = proposal.waiver.as_ref().map(|waiver| &waiver.why);
    let (tree, branch) = (proposal.tree(), &proposal.branch);
    let bound = json!([run.id(), run.number, tree, branch, merge, waived, proposal.message]);
    let subject = digest(bound.to_string());
    let grants =
        [Some("commit"), merge.then_some("merge"), proposal.waiver.as_ref().map(|_| "waive")];
    let words = grants.into_iter().flatten().chain([Question::tag(run), &subject[..6]]);
    let is_the_review = run.stored.contract.reviewers.contains(&Agent::Manual);
    let title = if merge {
        "Commit this change, and merge it into your branch?"
    } else {
        "Commit this change to a branch of its own?"
    };
    let terms = view::proposal(run, proposal, is_the_review)
        .code("Try it", [format!("selfdex try {}", run.id().short())])
        .code("Project", [run.stored.project_dir.display()]);
    Question::titled(title, terms, Vec::from_iter(words).join(" "), subject.clone())
}

fn to_merge(run: &Run) -> Question {
    let (title, phrase) =
        ("Merge this commit into your branch?", format!("merge {}", Question::tag(run)));
    Question::titled(title, view::details(run), phrase, run.branch())
}

fn to_push(run: &Run, outgoing: &gate::Outgoing) -> Question {
    let title = format!("Push to {}/{}?", outgoing.remote, outgoing.branch);
    let phrase = format!("push {} {}", Question::tag(run), &outgoing.commit.id.short()[..6]);
    Question::titled(title, view::outgoing(outgoing), phrase, outgoing.commit.id.to_string())
}

fn to_open(run: &Run, draft: &gate::PullRequestDraft) -> Question {
    let title = format!("Open this pull request in {}?", draft.target.repository);
    let phrase = format!("pr {}", Question::tag(run));
    Question::titled(title, view::pull_request(draft), phrase, digest(&draft.body))
}
