//! The pull request: what the agent says it did, the task, and what Selfdex saw for itself.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;

use super::pull_template::{PullTemplate, Slot};
use super::{Trailers, message, wording};
use crate::contract::{Attempt, Code, Consent, Contract, Finding, secret};
use crate::github::{Client, PullRequestDraft};
use crate::review::MergedComment;
use crate::run::{Account, LockedRun, Round, Shipping, Waiver};
use crate::sys::{template, text};

/// GitHub takes 65,536.
const MAX_BODY_CHARS: usize = 60_000;
const MAX_TITLE_CHARS: usize = 256;
const MAX_LISTED: usize = 20;

#[derive(Serialize)]
struct Facts<'a> {
    contract: Contract,
    account: Option<Account>,
    task: String,
    /// What the commit's message adds to the task.
    why: Vec<&'a str>,
    revisions: Vec<String>,
    round: &'a Round,
    points: Vec<MergedComment>,
    verdicts: Vec<String>,
    warnings: Vec<String>,
    waiver: Option<&'a Waiver>,
    repairs: u32,
    /// The range of commits, if they have trailers to audit.
    audited: Option<String>,
}

pub fn draft(run: &LockedRun<'_>) -> Result<PullRequestDraft> {
    let state = &run.state;
    let (Some(commit), Some(round), Some(route)) =
        (&state.commit, state.rounds.last(), &state.delivery.route)
    else {
        anyhow::bail!("there is no commit to open a pull request for");
    };
    let (first, base) = (state.delivery.fixed.first().unwrap_or(commit), run.base()?);
    let (title, told) = first.message.split_once('\n').unwrap_or((&first.message, ""));
    let task = secret::mask(run.stored.contract.task.instructions.trim());
    let seen = &round.verification;
    let revisions = state.revisions.iter().map(|revision| secret::mask(&revision.summary()));
    let facts = Facts {
        contract: run.stored.contract.fit_to_share(),
        account: run.account(),
        why: told.split("\n\n").filter(|paragraph| adds_to(&task, paragraph)).collect(),
        task: readable(&text::clip(&task, 4000)),
        revisions: revisions.map(|wish| text::clip(&wish, 1000).into_owned()).collect(),
        round,
        points: round.points(),
        verdicts: seen.checks.iter().map(|check| check.verdict().to_string()).collect(),
        warnings: seen.notices.iter().take(MAX_LISTED).map(ToString::to_string).collect(),
        waiver: commit.waiver.as_ref(),
        repairs: state.repairs,
        audited: Trailers::are_in(&commit.message)
            .then(|| format!("{}..{}", base.short(), commit.id.short())),
    };
    let mut facts = run.context.root().fit_to_share(&facts)?;
    let mut part = |slot: Slot, source: &str| -> Result<(Slot, String)> {
        facts["heading"] = "#".repeat(slot.level).into();
        Ok((slot, template::render(source, &facts)?))
    };
    // The base commit has the project's own template, whatever the change does to it.
    let layout = PullTemplate::at(&run.trees().objects(), base);
    let body = layout.filled([
        part(layout.description(), include_str!("pull.md.j2"))?,
        part(layout.testing(), include_str!("pull_checks.md.j2"))?,
    ]);
    Ok(PullRequestDraft {
        target: route.pull.clone().context("no pull request was asked for")?,
        from: route.github.clone().context("the remote is not on GitHub")?,
        branch: state.delivery.branch(route, commit).to_owned(),
        title: text::clip(title, MAX_TITLE_CHARS).into_owned(),
        body: text::clip(&secret::mask(&body), MAX_BODY_CHARS).into_owned(),
    })
}

/// Whether a paragraph of the commit's message is more than the task, its revisions or trailers.
fn adds_to(task: &str, paragraph: &str) -> bool {
    let unwrapped = |words: &str| words.split_whitespace().join(" ").to_lowercase();
    let paragraph = paragraph.trim();
    !message::is_trailers(paragraph)
        && !paragraph.starts_with(wording::REVISED)
        && !unwrapped(&message::without_skips(task)).contains(&unwrapped(paragraph))
}

/// A task of several lines is shown in a fence, which GitHub does not wrap.
fn readable(task: &str) -> String {
    if task.contains('\n') { textwrap::fill(task, 100) } else { task.to_owned() }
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
