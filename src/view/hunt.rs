//! A hunt: where it reads, and what came of it.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::page::{Line, Page};
use crate::contract::{Contract, Hunt, Lead};
use crate::run::HuntOutcome;
use crate::sys::text::count;

const MAX_NAMED_FILES: usize = 4;

#[derive(Serialize, JsonSchema)]
pub struct AimJson<'a> {
    /// Best first.
    pub leads: &'a [Lead],
    pub notes: &'a [String],
}

pub fn aim(AimJson { leads, notes }: &AimJson<'_>) -> Page {
    let lead =
        |lead: &Lead| format!("{}:{}-{}: {}", lead.path, lead.line_start, lead.line_end, lead.why);
    Page::titled(format!("A hunt would read {}", extent(leads)))
        .list("Leads", leads.iter().map(lead))
        .list("Note", *notes)
        .prose(
            "Next",
            "The same command without `--dry-run` shows the terms, and asks before it starts.",
        )
}

fn extent(leads: &[Lead]) -> String {
    let lines = leads.iter().map(|lead| lead.lines() as usize).sum();
    let files = leads.iter().unique_by(|lead| &lead.path).count();
    format!("{} in {}", count(lines, "line"), count(files, "file"))
}

pub(super) fn terms(hunt: &Hunt) -> Page {
    let files = Vec::from_iter(hunt.leads.iter().map(|lead| lead.path.as_str()).unique());
    let more = (files.len() > MAX_NAMED_FILES).then_some("…");
    let named = files.into_iter().take(MAX_NAMED_FILES).chain(more).join(", ");
    let reports = hunt.reports.iter().flat_map(|report| {
        let source = format!("from issue {}, and given to the agent as material:", report.number);
        Line::Prose(source).quoting(&report.text)
    });
    Page::default()
        .prose("Leads", format!("{}: {named}", extent(&hunt.leads)))
        .field("Quoted", reports)
        .prose(
            "Findings",
            format!(
                "up to {} for each agent, kept only if Selfdex reproduces them",
                Hunt::MAX_FINDINGS
            ),
        )
}

pub(super) fn outcome(outcome: &HuntOutcome) -> Page {
    let found = (1..).zip(&outcome.candidates).map(|(number, candidate)| {
        Page::titled(format!("{number}. {} (id {})", candidate.title, &candidate.id[..6]))
            .prose("Why", &candidate.why)
            .field("Evidence", candidate.evidence.iter().flat_map(super::contract::evidence))
            .prose("Review", &candidate.reasons.user_value)
    });
    let dropped = outcome.dropped.iter().map(|found| format!("{}: {}", found.title, found.reason));
    let page = Page::default().sections(found).gap().list("Dropped", dropped);
    if outcome.candidates.is_empty() { page } else { Page::default().gap().append(page) }
}

/// The boundary, which says of a finding's tests that they are not the worker's.
pub(super) fn boundary(contract: &Contract) -> Vec<Line> {
    let line = |entry: &String| match &contract.reproduction {
        Some(tests) if *entry == tests.test => {
            Line::Prose(format!("{entry}, added as it is, and closed to the agent"))
        }
        Some(tests) if *entry == tests.holdout => {
            Line::Prose(format!("{entry}, a second test that the agent never sees"))
        }
        _ => Line::code(entry),
    };
    contract.write.entries().iter().map(line).collect()
}

/// The test that an approval binds.
pub(super) fn test_in_full(contract: &Contract) -> Page {
    let tests = contract.reproduction.iter();
    Page::default()
        .field("Test", tests.flat_map(|tests| Line::code(&tests.test).quoting(&tests.test_text)))
}
