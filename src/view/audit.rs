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
    Page::titled(if audit.passed { "The audit passed" } else { "The audit failed" })
        .prose("Range", range)
        .sections(supervised.map(details))
        .sections(
            (!unsupervised.is_empty())
                .then(|| Page::titled("Unsupervised").code("Commits", unsupervised)),
        )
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
