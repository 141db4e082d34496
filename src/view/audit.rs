//! What an audit found.

use super::page::{Line, Page};
use crate::gate::{Audit, Audited, Standing};
use crate::sys::text;

pub fn audit(audit: &Audit) -> Page {
    let with = |standing| audit.commits.iter().filter(move |commit| commit.standing == standing);
    let tally: Vec<String> = (Standing::ALL.iter())
        .map(|standing| format!("{} {standing}", with(*standing).count()))
        .collect();
    let mut page = Page::default();
    page.title(if audit.passed { "The audit passed" } else { "The audit failed" });
    page.prose(
        "Range",
        match audit.commits.len() {
            0 => "It holds no commit.".to_owned(),
            all => format!("{}: {}", text::count(all, "commit"), tally.join(", ")),
        },
    );
    for commit in audit.commits.iter().filter(|commit| commit.standing != Standing::Unsupervised) {
        let label = if commit.standing == Standing::Broken { "Broken" } else { "Consistent" };
        page.gap()
            .code(label, [heading(commit)])
            .code("Contract", commit.contract.iter().map(|id| id.short()))
            .code("Write", &commit.write)
            .field("Opens", commit.allow.iter().map(|zone| Line::Alert(zone.to_string())))
            .field("Waived", commit.waived.clone().map(Line::Alert))
            .field(
                "Findings",
                commit.findings.iter().map(|finding| Line::Alert(finding.to_string())),
            );
    }
    if with(Standing::Unsupervised).next().is_some() {
        page.gap().title("Unsupervised").code("Commits", with(Standing::Unsupervised).map(heading));
    }
    page
}

fn heading(commit: &Audited) -> String {
    format!("{} {}", commit.commit.short(), text::clip(&commit.subject, 100))
}
