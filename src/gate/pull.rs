//! The pull request, written from what Selfdex saw and not from what an agent said.

use anyhow::{Context, Result};
use serde::Serialize;

use crate::contract::{Attempt, Code, Consent, Contract, ContractId, Finding, secret};
use crate::github::{Client, PullRequestDraft};
use crate::review::MergedComment;
use crate::run::{LockedRun, Round, Shipping, Waiver};
use crate::sys::{template, text};

/// GitHub takes 65,536.
const MAX_BODY_CHARS: usize = 60_000;

pub fn draft(run: &LockedRun<'_>) -> Result<PullRequestDraft> {
    #[derive(Serialize)]
    struct Facts<'a> {
        id: &'a ContractId,
        contract: Contract,
        why: Vec<&'a str>,
        selection: &'a str,
        task: String,
        round: &'a Round,
        points: Vec<MergedComment>,
        verdicts: Vec<String>,
        waiver: Option<&'a Waiver>,
        repairs: u32,
        start: String,
    }
    let state = &run.state;
    let (Some(commit), Some(round), Some(route)) =
        (&state.commit, state.rounds.last(), &state.delivery.route)
    else {
        anyhow::bail!("there is no commit to open a pull request for");
    };
    let first = state.delivery.fixed.first().unwrap_or(commit);
    let mut paragraphs = first.message.split("\n\n");
    let title = paragraphs.next().and_then(|subject| subject.lines().next()).unwrap_or_default();
    let instructions = secret::mask(&run.stored.contract.task.instructions);
    let facts = Facts {
        id: run.id(),
        contract: run.stored.contract.fit_to_share(),
        why: paragraphs.filter(|paragraph| !paragraph.contains(super::trailers::PREFIX)).collect(),
        selection: &run.stored.selection,
        // GitHub does not wrap a fence.
        task: textwrap::fill(&text::clip(&instructions, 4000), 100),
        round,
        points: round.points(),
        verdicts: (round.verification.checks.iter())
            .map(|check| check.verdict().to_string())
            .collect(),
        waiver: commit.waiver.as_ref(),
        repairs: state.repairs,
        start: format!("{}..{}", run.base()?.short(), commit.id.short()),
    };
    let facts = run.context.root().fit_to_share(&facts)?;
    let body = template::render(include_str!("pull.md.j2"), &facts)?;
    Ok(PullRequestDraft {
        target: route.pull.clone().context("no pull request was asked for")?,
        from: route.github.clone().context("the remote is not on GitHub")?,
        branch: state.delivery.branch(route, commit).to_owned(),
        title: title.to_owned(),
        body: text::clip(&secret::mask(&body), MAX_BODY_CHARS).into_owned(),
    })
}

pub fn open(run: &mut LockedRun<'_>, draft: &PullRequestDraft, _consent: Consent) -> Attempt<()> {
    let commit = run.state.commit.as_ref().context("there is no commit")?;
    let client = Client::new(draft.target.repository.clone(), &run.context.env, &run.stop)?;
    match client.open_pull_request(draft, &commit.id) {
        Ok(pull_request) => {
            run.tell_result(pull_request.url.clone());
            Ok(run.ship(Shipping::PullOpened(pull_request))?)
        }
        Err(error) => {
            let why = error.reason()?.summary();
            let message = format!("The branch is pushed, and has no pull request. {why}");
            Err(Finding::new(Code::PullRequestFailed, message).into())
        }
    }
}
