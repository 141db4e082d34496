//! What a person sees before consenting to a commit, a push or a pull request.

use super::page::{Page, quoted};
use super::run;
use crate::gate::{Hindered, Outgoing, Proposal, PullRequestDraft};
use crate::run::Run;

/// A longer patch would push the evidence off the screen, so it is shown on request.
const MAX_PATCH_LINES: usize = 200;

pub fn proposal(run: &Run, proposal: &Proposal, with_patch: bool) -> Page {
    let shown = with_patch && proposal.patch.lines().count() <= MAX_PATCH_LINES;
    let patch = if shown { Page::default().patch(&proposal.patch).gap() } else { Page::default() };
    let dropped =
        "You have dropped the commit that this stands on. `--refresh` replays it on your branch.";
    patch
        .title(&run.stored.contract.task.title)
        .append(run::evidence(&run.stored.contract, &proposal.round))
        .code("Diff", (!shown).then(|| format!("selfdex show {} --diff", run.id().short())))
        .alerts("Waiving", proposal.waiver.iter().flat_map(|waiver| &waiver.findings))
        .code("Replayed on", run.state.delivery.replayed_onto.iter().map(|onto| onto.short()))
        .alerts("Base", proposal.base_is_dropped.then_some(dropped))
        .code("Branch", [run.branch()])
        .field("Message", quoted(&proposal.message))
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
