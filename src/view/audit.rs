//! What an audit found.

use super::page::Page;
use crate::gate::{Audit, Audited, Standing};
use crate::sys::text;

pub fn audit(audit: &Audit) -> Page {
    let with = |standing| audit.commits.iter().filter(move |commit| commit.standing == standing);
    let tally: Vec<String> = (Standing::ALL.iter())
        .map(|standing| format!("{} {standing}", with(*standing).count()))
        .collect();
    let range = match audit.commits.len() {
        0 => "It holds no commit.".to_owned(),
        all => format!("{}: {}", text::count(all, "commit"), tally.join(", ")),
    };
    let supervised =
        audit.commits.iter().filter(|commit| commit.standing != Standing::Unsupervised);
    let unsupervised = Vec::from_iter(with(Standing::Unsupervised).map(heading));
    let title = if !audit.passed {
        "The audit failed"
    } else if supervised.clone().next().is_none() {
        "The audit had nothing to check"
    } else {
        "The audit passed"
    };
    Page::titled(title)
        .prose("Range", range)
        .sections(supervised.map(details))
        .sections(
            (!unsupervised.is_empty())
                .then(|| Page::titled("Unsupervised").code("Commits", unsupervised)),
        )
        .alerts("Not checked", audit.not_checked)
}

fn details(commit: &Audited) -> Page {
    let label = if commit.standing == Standing::Broken { "Broken" } else { "Consistent" };
    Page::default()
        .code(label, [heading(commit)])
        .code("Contract", commit.contract.iter().map(|id| id.short()))
        .code("Write", &commit.write)
        .alerts("Opens", &commit.allow)
        .alerts("Waived", &commit.waived)
        .alerts("Findings", &commit.findings)
}

fn heading(commit: &Audited) -> String {
    format!("{} {}", commit.commit.short(), text::clip(&commit.subject, 100))
}
