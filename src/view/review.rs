//! A review's findings, and what it was given.

use super::page::{Line, Page};
use crate::job::Reviewed;
use crate::review::{DeclaredRule, HistoryNote, MergedComment, OmittedFile};
use crate::sys::text;

const MAX_FINDINGS: usize = 60;
const MAX_LISTED: usize = 20;

pub(super) fn reviewed(review: &Reviewed) -> Page {
    let mut page = Page::default();
    let (added, removed) =
        (review.files.iter()).fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
    let size = format!("{}, +{added} -{removed}", text::count(review.files.len(), "file"));
    let has_changes = !review.files.is_empty();
    page.field(
        "Change",
        has_changes.then(|| Line::Prose(format!("{}: {size}", review.change.description))),
    );
    let reviewers = review.reviewers.iter().map(|reviewer| {
        let model = reviewer.usage.model.as_ref().map(|model| format!(" ({model})"));
        let who = format!("{}{}", reviewer.name, model.unwrap_or_default());
        match reviewer.verdict {
            Some(verdict) => Line::Prose(format!("{who}: {verdict}")),
            None => Line::Alert(format!("{who}: no review")),
        }
    });
    page.field("Reviewers", reviewers)
        .field("Summary", review.summary.lines().map(|line| Line::Prose(line.to_owned())))
        .gap()
        .append(findings(review.findings.iter(), MAX_FINDINGS))
        .gap()
        .field("Next steps", review.next_steps.iter().cloned().map(Line::Prose))
        .field(
            "Warnings",
            listed(review.notices.iter().map(|notice| Line::Alert(notice.to_string()))),
        )
        .append(context(&review.memory, &review.unshown))
        .field("Note", review.notes.iter().cloned().map(Line::Alert));
    page
}

pub(super) fn findings<'a>(
    mut points: impl Iterator<Item = &'a MergedComment>,
    limit: usize,
) -> Page {
    let mut page = Page::default();
    for point in points.by_ref().take(limit) {
        let remark = &point.remark;
        let prose =
            |text: &str| (!text.trim().is_empty()).then(|| Line::Prose(text.trim().to_owned()));
        let mut lines = vec![Line::Alert(format!("{} ({})", remark.title, point.credit()))];
        lines.extend(remark.place().map(Line::Code));
        lines.extend(prose(&remark.body));
        let others = point.sources.iter().skip(1).zip(&point.also);
        lines.extend(others.filter_map(|(name, remark)| {
            prose(&format!("{name}: {}. {}", remark.title, remark.body))
        }));
        lines.extend(remark.recommendation.as_deref().and_then(prose));
        page.gap().field(remark.severity.as_str(), lines);
    }
    let rest = points.count();
    page.gap().field(
        "More",
        (rest > 0).then(|| Line::Alert(format!("{rest}, which `--format json` lists"))),
    );
    page
}

/// One line, among a run's evidence.
pub(super) fn in_brief(point: &MergedComment) -> Line {
    let remark = &point.remark;
    let place = remark.place().map(|place| format!(", {place}")).unwrap_or_default();
    let body = text::clip(&remark.body, 400);
    Line::Alert(format!(
        "{}{place}: {} ({}). {body}",
        remark.severity,
        remark.title,
        point.credit()
    ))
}

pub(super) fn context(memory: &[HistoryNote], unshown: &[OmittedFile]) -> Page {
    let unshown =
        unshown.iter().map(|file| Line::Alert(format!("{} ({})", file.path, file.why.meaning())));
    let mut page = Page::default();
    page.field(
        "Related history",
        listed(memory.iter().map(|lesson| Line::Prose(lesson.to_string()))),
    )
    .field("Not shown", listed(unshown));
    page
}

/// What a person reads before they approve rule commands.
pub fn commands(rules: &[DeclaredRule]) -> Page {
    let mut page = Page::default();
    page.title(match rules.len() {
        0 => "No rule command waits for approval".to_owned(),
        count => format!("{} of this repository", text::count(count, "rule command")),
    });
    for rule in rules {
        page.gap()
            .prose("Rule", format!("{}, in {}", rule.id(), rule.file()))
            .code("Command", rule.command());
    }
    page
}

fn listed(lines: impl ExactSizeIterator<Item = Line>) -> impl Iterator<Item = Line> {
    let rest = lines.len().checked_sub(MAX_LISTED).filter(|rest| *rest > 0);
    lines.take(MAX_LISTED).chain(rest.map(|rest| Line::Prose(format!("and {rest} more"))))
}
