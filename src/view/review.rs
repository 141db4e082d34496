//! A review's findings, and what it was given.

use super::page::{Line, Page, capped};
use crate::job::Reviewed;
use crate::review::{DeclaredRule, HistoryNote, MergedComment, OmittedFile};
use crate::sys::text;

const MAX_FINDINGS: usize = 60;
const MAX_LISTED: usize = 20;

pub(super) fn reviewed(review: &Reviewed) -> Page {
    let (added, removed) =
        (review.files.iter()).fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
    let files = text::count(review.files.len(), "file");
    let change = format!("{}: {files}, +{added} -{removed}", review.change.description);
    let reviewers = review.reviewers.iter().map(|reviewer| {
        let model = reviewer.usage.model.as_ref().map(|model| format!(" ({model})"));
        let who = format!("{}{}", reviewer.name, model.unwrap_or_default());
        match reviewer.verdict {
            Some(verdict) => Line::Prose(format!("{who}: {verdict}")),
            None => Line::Alert(format!("{who}: no review")),
        }
    });
    Page::default()
        .list("Change", (!review.files.is_empty()).then_some(change))
        .field("Reviewers", reviewers)
        .list("Summary", review.summary.lines())
        .gap()
        .append(findings(review.findings.iter(), MAX_FINDINGS))
        .gap()
        .list("Next steps", &review.next_steps)
        .field("Warnings", capped(review.notices.iter().map(Line::alert), MAX_LISTED))
        .append(context(&review.memory, &review.unshown))
        .alerts("Note", &review.notes)
}

pub(super) fn findings<'a>(mut all: impl Iterator<Item = &'a MergedComment>, limit: usize) -> Page {
    let page = Page::default().sections(all.by_ref().take(limit).map(in_full));
    let rest = all.count();
    page.gap().alerts("More", (rest > 0).then(|| format!("{rest}, which `--format json` lists")))
}

fn in_full(comment: &MergedComment) -> Page {
    let remark = &comment.remark;
    let prose = |text: &str| (!text.trim().is_empty()).then(|| Line::prose(text.trim()));
    let mut lines = vec![Line::Alert(format!("{} ({})", remark.title, comment.credit()))];
    lines.extend(remark.place().map(Line::Code));
    lines.extend(prose(&remark.body));
    for (name, other) in comment.sources.iter().skip(1).zip(&comment.also) {
        lines.extend(prose(&format!("{name}: {}. {}", other.title, other.body)));
    }
    lines.extend(remark.recommendation.as_deref().and_then(prose));
    Page::default().field(remark.severity.as_str(), lines)
}

/// One line, among a run's evidence.
pub(super) fn in_brief(comment: &MergedComment) -> Line {
    let (remark, credit) = (&comment.remark, comment.credit());
    let place = remark.place().map(|place| format!(", {place}")).unwrap_or_default();
    let body = text::clip(&remark.body, 400);
    Line::Alert(format!("{}{place}: {} ({credit}). {body}", remark.severity, remark.title))
}

pub(super) fn context(memory: &[HistoryNote], unshown: &[OmittedFile]) -> Page {
    let unshown =
        unshown.iter().map(|file| Line::Alert(format!("{} ({})", file.path, file.why.meaning())));
    Page::default()
        .field("Related history", capped(memory.iter().map(Line::prose), MAX_LISTED))
        .field("Not shown", capped(unshown, MAX_LISTED))
}

/// What a person reads before they approve rule commands.
pub fn commands(rules: &[DeclaredRule]) -> Page {
    let title = match rules.len() {
        0 => "No rule command waits for approval".to_owned(),
        count => format!("{} of this repository", text::count(count, "rule command")),
    };
    Page::titled(title).sections(rules.iter().map(|rule| {
        Page::default()
            .prose("Rule", format!("{}, in {}", rule.id(), rule.file()))
            .code("Command", rule.command())
    }))
}
