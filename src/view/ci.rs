//! What CI said of a commit.

use super::page::{Line, Page, capped, quoted};
use crate::github::{Ci, Outcome};

const MAX_LISTED: usize = 30;

/// On its own, with each check and the logs of what failed.
pub fn ci(repository: &str, ci: &Ci) -> Page {
    let failures = ci.failures().map(|check| {
        let log = quoted(check.excerpt.as_deref().unwrap_or_default());
        Page::default().alerts("Failed", [&check.name]).code("", &check.url).field("", log)
    });
    Page::titled(format!("{repository} at {}", ci.commit.short()))
        .append(standing(ci))
        .sections(failures)
}

/// The state, and the checks with the worst first.
pub(super) fn standing(ci: &Ci) -> Page {
    let is_fine = |outcome| matches!(outcome, Outcome::Passed | Outcome::Skipped);
    let mut checks = Vec::from_iter(&ci.checks);
    checks.sort_by_key(|check| (is_fine(check.outcome), check.outcome));
    let lines = checks.iter().map(|check| {
        let line = format!("{}: {}", check.name, check.conclusion.replace('_', " "));
        Line::alert_if(!is_fine(check.outcome), line)
    });
    Page::default()
        .prose("CI", format!("{}. {}", ci.state, ci.summary))
        .field("", capped(lines, MAX_LISTED))
}

/// The answer about a commit that is no run's.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Looked<'a> {
    pub repository: &'a str,
    #[serde(flatten)]
    pub ci: &'a Ci,
}
