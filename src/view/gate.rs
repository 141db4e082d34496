//! What a person sees before consenting to a commit, a push or a pull request.

use super::page::{Line, Page};
use super::run;
use crate::gate::{Hindered, Outgoing, Proposal, PullRequestDraft};
use crate::run::Run;

/// A longer patch would push the evidence off the screen, so it is shown on request.
const MAX_PATCH_LINES: usize = 200;

pub fn proposal(run: &Run, proposal: &Proposal, with_patch: bool) -> Page {
    let mut page = Page::default();
    let shown = with_patch && proposal.patch.lines().count() <= MAX_PATCH_LINES;
    if shown {
        page.patch(&proposal.patch).gap();
    }
    page.title(&run.stored.contract.task.title)
        .append(run::evidence(&run.stored.contract, &proposal.round));
    page.code("Diff", (!shown).then(|| format!("selfdex show {} --diff", run.id().short())));
    if let Some(waiver) = &proposal.waiver {
        page.field(
            "Waiving",
            waiver.findings.iter().map(|finding| Line::Alert(finding.to_string())),
        );
    }
    let onto = run.state.delivery.replayed_onto.iter();
    page.code("Replayed on", onto.map(|onto| onto.short()));
    let dropped =
        "You have dropped the commit that this stands on. `--refresh` replays it on your branch.";
    page.field("Base", proposal.base_is_dropped.then(|| Line::Alert(dropped.to_owned())));
    page.code("Branch", [run.branch()]);
    page.field("Message", proposal.message.lines().map(|line| Line::Quote(line.to_owned())));
    page
}

pub fn hindered(hook: &Hindered) -> Page {
    let mut page = Page::default();
    page.title("A hook or filter cannot work in the sandbox")
        .field("Why", hook.reasons.iter().cloned().map(Line::Alert))
        .field("Output", hook.output.lines().map(|line| Line::Quote(line.to_owned())));
    page
}

pub fn outgoing(outgoing: &Outgoing) -> Page {
    let subject = outgoing.commit.message.lines().next().unwrap_or_default();
    let more = (outgoing.more_others > 0).then(|| format!("and {} more", outgoing.more_others));
    let others = outgoing.others.iter().cloned().chain(more);
    let mut page = Page::default();
    page.code("Push", [format!("{} {subject}", outgoing.commit.id.short())])
        .field("Along with", others.map(Line::Alert))
        .code(
            "Remote",
            outgoing.addresses.iter().map(|address| format!("{} ({address})", outgoing.remote)),
        )
        .code("Branch", [&outgoing.branch]);
    page
}

pub fn pull_request(draft: &PullRequestDraft) -> Page {
    let mut page = Page::default();
    page.title(&draft.title)
        .field("Body", draft.body.lines().map(|line| Line::Quote(line.to_owned())))
        .code("From", [format!("{}:{}", draft.from, draft.branch)])
        .code("Into", [format!("{}:{}", draft.target.repository, draft.target.base)]);
    page
}
