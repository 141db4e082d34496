//! Where a project could go: its own words first, then a model's.

use super::page::{Line, Page};
use crate::plan::{Candidate, Direction, DirectionReport};
use crate::sys::text::{count, shell_word};

pub fn outlook(outlook: &DirectionReport) -> Page {
    let mut page = Page::default();
    page.title(format!("Direction of {}", outlook.project_id))
        .append(stated(&outlook.direction))
        .gap();
    let summary = Some(&outlook.summary).filter(|summary| !summary.is_empty());
    page.field("Model says", summary.cloned().map(Line::Prose));
    for (place, milestone) in (1..).zip(&outlook.milestones) {
        page.gap().append(first_step(place, milestone));
    }
    let notes = outlook.notes.iter().cloned().chain([
        "A model proposed these. Selfdex checked the lines that it cites, and not its reasoning."
            .to_owned(),
    ]);
    page.gap()
        .field("Questions", outlook.questions.iter().cloned().map(Line::Prose))
        .field("Note", notes.map(Line::Prose));
    page
}

fn stated(direction: &Direction) -> Page {
    let mut page = Page::default();
    let purpose = direction.purpose.as_ref();
    page.prose(
        "Purpose",
        purpose.map_or("none stated".to_owned(), |purpose| {
            format!("{} ({})", purpose.text, purpose.path)
        }),
    )
    .field("Audience", direction.audience.iter().map(|audience| Line::Prose(audience.text.clone())))
    .field("Goal", direction.goal.clone().map(Line::Prose))
    .field(
        "Priorities",
        direction.priorities.iter().map(|priority| Line::Prose(priority.text.clone())),
    );
    if let Some(first) = direction.roadmap.first() {
        let open = count(direction.roadmap.len(), "open item");
        page.prose("Roadmap", format!("{open}, from {}:{}", first.path, first.line));
    }
    page
}

fn first_step(place: usize, step: &Candidate) -> Page {
    let mut page = Page::default();
    page.title(format!("{place}. {} ({}, {})", step.title, step.total, step.verdict))
        .prose("Why", &step.why)
        .append(super::contract::evidence(&step.evidence));
    let write: Vec<_> =
        step.write.iter().map(|path| format!("--write={}", shell_word(path))).collect();
    let command = format!(
        "selfdex plan --type {} --task {} {}",
        step.work_type,
        shell_word(&step.title),
        write.join(" ")
    );
    page.code("Plan it", [command]);
    page
}
