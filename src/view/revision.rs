//! What is added to a task, and what a worker asks of a person.

use super::page::{Line, Page, quoted};
use crate::contract::{Needs, Revision};
use crate::run::Run;

/// All of it, as the worker will be given it.
pub(super) fn in_full(revision: &Revision) -> Vec<Line> {
    match revision {
        Revision::Wish(words) => vec![Line::prose(words)],
        Revision::Answer { question, reply } => {
            let answer = Line::Prose(format!("your answer: {reply}"));
            quoted(question).chain([answer]).collect()
        }
        Revision::Comments(comments) => Vec::from_iter(comments.iter().flat_map(|comment| {
            Line::Prose(format!("from {}, as material:", comment.source)).quoting(&comment.text)
        })),
    }
}

/// What a person reads before it is sent.
pub fn revision(run: &Run, revision: &Revision) -> Page {
    Page::titled(&run.stored.contract.task.title)
        .field("Add", in_full(revision))
        .prose("Send to", run.stored.contract.agent.name())
}

/// Why a run waits, above the question whether to give it more.
pub fn needs(run: &Run, needs: &Needs) -> Page {
    let agent = run.stored.contract.agent.name();
    let said = run.account().map(|account| account.summary).filter(|said| !said.is_empty());
    let zones = needs.allow.iter().map(super::contract::opened);
    Page::default()
        .field(
            "Why",
            said.iter().flat_map(|said| Line::Prose(format!("{agent} says:")).quoting(said)),
        )
        .alerts("Zones", zones)
        .prose("Allowing", "approves a wider contract, whose budget starts anew")
}

pub fn question(run: &Run, question: &str) -> Page {
    let asks = Line::Prose(format!("{} asks:", run.stored.contract.agent.name()));
    Page::default().field("Question", asks.quoting(question))
}
