//! One candidate: the reason for each of its scores, or what a person decided about it.

use super::contract;
use super::page::Page;
use crate::plan::{Candidate, Impact};
use crate::run::Decision;

pub fn explain(candidate: &Candidate, place: usize) -> Page {
    let scores = candidate.scores.named().into_iter().zip(candidate.reasons.named());
    let scores = scores.map(|((name, score), (_, reason))| {
        format!("{score} {}: {reason}", name.replace('_', " "))
    });
    let origin = format!("{}, from {}, ranked {place}", candidate.id, candidate.detector);
    let items = (candidate.items.iter())
        .map(|item| format!("{} (from {}, id {})", item.title, item.detector, &item.id[..6]));
    let refutation = candidate
        .refutation
        .iter()
        .map(|attempt| format!("{}: {}", attempt.outcome, attempt.reason));
    Page::titled(&candidate.title)
        .prose("Candidate", origin)
        .prose("Why", &candidate.why)
        .prose("Impact", impact(candidate.impact))
        .list("Items", items)
        .field("Evidence", candidate.evidence.iter().flat_map(contract::evidence))
        .code("Write", &candidate.write)
        .gap()
        .list("Scores", scores)
        .list("Refutation", refutation)
        .prose("Total", format!("{} of 15, {}", candidate.total, candidate.verdict))
        .alerts("Held back", &candidate.held_back)
}

pub(super) fn impact(impact: Impact) -> String {
    let who = match impact {
        Impact::Users => "those who use the project gain",
        Impact::Maintainers => "those who work on the project gain",
        Impact::Tidy => "nobody is likely to notice",
    };
    format!("{impact}: {who}")
}

pub fn decision(decision: &Decision) -> Page {
    let standing = if decision.rejected { "is rejected" } else { "is offered again" };
    Page::titled(&decision.title).prose("Candidate", format!("{} {standing}", decision.candidate))
}
