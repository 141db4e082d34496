//! What the agent says of its work, and what the person has asked of it since the task.

use super::page::{Line, Page};
use crate::run::Run;

pub(super) fn account(run: &Run) -> Page {
    let revisions = run.state.revisions.iter().map(|revision| format!("- {}", revision.summary()));
    let said = run.account().map(|account| {
        let mark = format!("{}'s own word, which Selfdex has not verified:", account.agent);
        let summary = (!account.summary.is_empty()).then_some(Line::Said(account.summary));
        Page::default()
            .field("Agent says", [Line::Prose(mark)].into_iter().chain(summary))
            .alerts(
                "Gave up",
                account
                    .is_blocked
                    .then_some("It reported that it is blocked, and may not have finished."),
            )
            .field("Not done", account.not_done.into_iter().map(Line::Said))
            .field("Risks", account.risks.into_iter().map(Line::Said))
    });
    let page = said.unwrap_or_default().list("Revisions", revisions);
    if page.is_empty() { page } else { page.gap() }
}
