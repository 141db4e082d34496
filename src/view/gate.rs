//! What a person sees before consenting to a commit, a push or a pull request.

use super::account::account;
use super::page::{Page, quoted};
use super::run;
use crate::contract::Agent;
use crate::gate::{Hindered, Outgoing, Proposal, PullRequestDraft};
use crate::run::Run;

/// A longer patch would push the agent's account off the screen, so it is shown on request.
const MAX_PATCH_LINES: usize = 24;
/// A person who is the reviewer has to read it, and is shown more.
const MAX_REVIEWED_LINES: usize = 200;

pub fn proposal(run: &Run, proposal: &Proposal, with_patch: bool) -> Page {
    let contract = &run.stored.contract;
    let is_reviewer = contract.reviewers.contains(&Agent::Manual);
    let limit = if is_reviewer { MAX_REVIEWED_LINES } else { MAX_PATCH_LINES };
    let lines = Vec::from_iter(proposal.patch.lines().filter(|line| !line.starts_with("index ")));
    let shown = with_patch && lines.len() <= limit;
    let page = Page::titled(&contract.task.title).append(account(run));
    let page = if shown { page.gap().patch(lines.join("\n")).gap() } else { page };
    let dropped =
        "You have dropped the commit that this stands on. `--refresh` replays it on your branch.";
    let replayed = "on your branch, which had moved, and verified there";
    page.append(run::evidence(contract, &proposal.round))
        .alerts("Waiving", proposal.waiver.iter().flat_map(|waiver| &waiver.findings))
        .list("Because", proposal.waiver.iter().map(|waiver| &waiver.why))
        .list("Replayed", run.state.delivery.replayed_onto.as_ref().map(|_| replayed))
        .alerts("Base", proposal.base_is_dropped.then_some(dropped))
        .code("Diff", (!shown).then(|| format!("selfdex show {} --diff", run.id().short())))
        .code("Branch", [&proposal.branch])
        .field("Message", quoted(&proposal.text))
}

pub fn hindered(hook: &Hindered) -> Page {
    Page::titled("A hook or filter cannot work in the sandbox")
        .alerts("Why", &hook.reasons)
        .field("Output", quoted(&hook.output))
}

pub fn outgoing(outgoing: &Outgoing) -> Page {
    let subject = outgoing.commit.message.lines().next().unwrap_or_default();
    let more = (outgoing.more_others > 0).then(|| format!("and {} more", outgoing.more_others));
    let remotes =
        outgoing.addresses.iter().map(|address| format!("{} ({address})", outgoing.remote));
    Page::default()
        .code("Push", [format!("{} {subject}", outgoing.commit.id.short())])
        .alerts("Along with", outgoing.others.iter().chain(&more))
        .code("Remote", remotes)
        .code("Branch", [&outgoing.branch])
}

pub fn pull_request(draft: &PullRequestDraft) -> Page {
    Page::titled(&draft.title)
        .field("Body", quoted(&draft.body))
        .code("From", [format!("{}:{}", draft.from, draft.branch)])
        .code("Into", [format!("{}:{}", draft.target.repository, draft.target.base)])
}
