//! `selfdex_gate`

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Effect, Tool};
use crate::contract::{Agent, digest};
use crate::gate::{self, Request};
use crate::mcp::consent::Question;
use crate::mcp::reply::Reply;
use crate::run::{Live, Run};
use crate::sys::{Problem, text};
use crate::view::{self, Page};

/// Ask the person whether to commit a run's verified change, and commit exactly that to a
/// `selfdex/` branch. They read the changed files and the evidence in a form and type a
/// confirmation; you cannot answer for them. If it is refused, show them the command in `next` and
/// stop. It never pushes. Never commit the change yourself.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// The contract's id, or the start of it.
    id: String,
    /// A Conventional Commit message, in place of the proposed one.
    message: Option<String>,
    /// Also fast-forward the person's own branch. Only if they asked for it.
    #[serde(default)]
    merge: bool,
    /// The person's reason for overruling the reviewer's findings. Only if they gave one.
    waive: Option<String>,
}

impl Tool for Gate {
    const NAME: &str = "selfdex_gate";
    const EFFECT: Effect = Effect::Advances;

    fn call(self, call: &mut Call) -> Result<Reply> {
        if self.waive.as_ref().is_some_and(|why| why.trim().is_empty()) {
            return Err(Problem::new(
                "`waive` is empty",
                "Say why, for the record, or leave it out.",
            )
            .into());
        }
        let run = call.find(&self.id)?;
        if let Err(unapproved) = run.approved() {
            return Reply::report(&run.report().refused(vec![unapproved]));
        }
        let request = Request {
            message: self.message,
            waive: self.waive,
            merge: self.merge,
            ..Request::default()
        };
        let (mut live, mut refused) = (Live::take(&call.center, &run, &())?, false);
        let report = gate::pass(&mut live, &request, |run, asked| {
            let question = match asked {
                gate::Question::Commit(proposal) => to_commit(run, proposal, request.merge),
                gate::Question::Merge => to_merge(run),
            };
            (call.heard.consent(question, &call.center.env)).inspect_err(|_| refused = true)
        })?;
        if refused {
            return Reply::for_the_terminal(report, command(&run, &request));
        }
        Reply::report(&report)
    }
}

/// The phrase names each thing that is granted, and ends in a digest of the tree and the message.
fn to_commit(run: &Run, proposal: &gate::Proposal, merge: bool) -> Question {
    // The message's trailers hold the contract, the tree and the reason for a waiver.
    let subject = digest(format!("{} {merge} {}", run.number, proposal.message));
    let grants = [
        Some("commit"),
        merge.then_some("merge"),
        proposal.waiver.as_ref().map(|_| "waive"),
    ];
    let words = grants
        .into_iter()
        .flatten()
        .chain([Question::tag(run), &subject[..6]]);
    let is_the_review = run.filed.contract.reviewers.contains(&Agent::Manual);
    let mut page = Page::default();
    page.title(match merge {
        true => "Commit this change, and merge it into your branch?",
        false => "Commit this change to a branch of its own?",
    });
    page.gap()
        .append(view::proposal(run, proposal, is_the_review))
        .code("Project", [run.filed.project_dir.display()]);
    Question::new(&page, Vec::from_iter(words).join(" "), subject.clone())
}

fn to_merge(run: &Run) -> Question {
    let mut page = Page::default();
    page.title("Merge this commit into your branch?")
        .gap()
        .append(view::details(run));
    Question::new(&page, format!("merge {}", Question::tag(run)), run.branch())
}

/// The same request, for the person's own terminal.
fn command(run: &Run, request: &Request) -> String {
    let mut command = format!("selfdex gate {}", run.id().short());
    for (flag, value) in [("message", &request.message), ("waive", &request.waive)] {
        command.extend(
            value
                .iter()
                .map(|it| format!(" --{flag}={}", text::shell_word(it))),
        );
    }
    command + if request.merge { " --merge" } else { "" }
}
