//! What CI said of a commit.

use super::page::{Line, Page};
use crate::github::{Ci, Outcome};

const MAX_LISTED: usize = 30;

/// On its own, with each check and the logs of what failed.
pub fn ci(repository: &str, ci: &Ci) -> Page {
    let mut page = Page::default();
    page.title(format!("{repository} at {}", ci.commit.short())).append(standing(ci));
    for check in ci.failures() {
        let log = check.excerpt.iter().flat_map(|excerpt| excerpt.lines());
        page.gap()
            .field("Failed", [Line::Alert(check.name.clone())])
            .code("", &check.url)
            .field("", log.map(|line| Line::Quote(line.to_owned())));
    }
    page
}

/// The state, and the checks with the worst first.
pub(super) fn standing(ci: &Ci) -> Page {
    let is_fine = |outcome| matches!(outcome, Outcome::Passed | Outcome::Skipped);
    let mut checks = Vec::from_iter(&ci.checks);
    checks.sort_by_key(|check| (is_fine(check.outcome), check.outcome));
    let listed = checks.iter().take(MAX_LISTED).map(|check| {
        let line = format!("{}: {}", check.name, check.conclusion.replace('_', " "));
        if is_fine(check.outcome) { Line::Prose(line) } else { Line::Alert(line) }
    });
    let more = (checks.len() > MAX_LISTED)
        .then(|| Line::Prose(format!("and {} more", checks.len() - MAX_LISTED)));
    let mut page = Page::default();
    page.prose("CI", format!("{}. {}", ci.state, ci.summary)).field("", listed.chain(more));
    page
}

/// The answer about a commit that is no run's.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Looked<'a> {
    pub repository: &'a str,
    #[serde(flatten)]
    pub ci: &'a Ci,
}
