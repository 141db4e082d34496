//! One candidate: the reason for each of its scores, or what a person decided about it.

use super::contract;
use super::page::{Line, Page};
use crate::plan::Candidate;
use crate::run::Decision;

pub fn explain(candidate: &Candidate, place: usize) -> Page {
    let mut page = Page::default();
    page.title(&candidate.title).prose(
        "Candidate",
        format!("{}, from {}, ranked {place}", candidate.id, candidate.detector),
    );
    page.prose("Why", &candidate.why)
        .append(contract::evidence(&candidate.evidence))
        .code("Write", &candidate.write)
        .gap();
    let reasons = candidate.scores.named().into_iter().zip(candidate.reasons.named());
    page.field(
        "Scores",
        reasons.map(|((name, score), (_, reason))| {
            Line::Prose(format!("{score} {}: {reason}", name.replace('_', " ")))
        }),
    );
    page.prose("Total", format!("{} of 15, {}", candidate.total, candidate.verdict));
    page.field("Held back", candidate.held_back.clone().map(Line::Alert));
    page
}

pub fn decision(decision: &Decision) -> Page {
    let standing = if decision.rejected { "is rejected" } else { "is offered again" };
    let mut page = Page::default();
    page.title(&decision.title).prose("Candidate", format!("{} {standing}", decision.candidate));
    page
}
