//! What a person sees before consenting to a commit.

use super::page::{Line, Page};
use super::run;
use crate::gate::Proposal;
use crate::run::Run;

/// A longer patch would push the evidence off the screen, so it is shown on request.
const MAX_PATCH_LINES: usize = 200;

pub fn proposal(run: &Run, proposal: &Proposal, with_patch: bool) -> Page {
    let mut page = Page::default();
    let shown = with_patch && proposal.patch.lines().count() <= MAX_PATCH_LINES;
    if shown {
        page.patch(&proposal.patch).gap();
    }
    page.title(&run.filed.contract.task.title)
        .append(run::evidence(&run.filed.contract, &proposal.round));
    page.code(
        "Diff",
        (!shown).then(|| format!("selfdex show {} --diff", run.id().short())),
    );
    if let Some(waiver) = &proposal.waiver {
        page.field(
            "Waiving",
            waiver
                .findings
                .iter()
                .map(|finding| Line::Alert(finding.to_string())),
        );
    }
    page.code("Branch", [run.branch()]);
    page.field(
        "Message",
        proposal
            .message
            .lines()
            .map(|line| Line::Quote(line.to_owned())),
    );
    page
}
