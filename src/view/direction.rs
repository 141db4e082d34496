//! Where a project could go: its own words first, then a model's.

use super::page::Page;
use crate::plan::{Candidate, Direction, DirectionReport};
use crate::sys::text::{count, shell_word};

pub fn outlook(outlook: &DirectionReport) -> Page {
    let caution = "A model proposed these. Selfdex checked the lines that it cites, and not its reasoning. `selfdex plan` now ranks them too.";
    let plan = outlook.whereabouts.command("plan");
    Page::titled(format!("Direction of {}", outlook.project_id))
        .append(stated(&outlook.direction))
        .gap()
        .list("Model says", (!outlook.summary.is_empty()).then_some(&outlook.summary))
        .sections(
            (1..).zip(&outlook.milestones).map(|(place, step)| first_step(place, step, &plan)),
        )
        .gap()
        .list("Questions", &outlook.questions)
        .list("Note", outlook.notes.iter().map(String::as_str).chain([caution]))
}

fn stated(direction: &Direction) -> Page {
    let purpose =
        direction.purpose.as_ref().map(|purpose| format!("{} ({})", purpose.text, purpose.path));
    let open = count(direction.roadmap.len(), "open item");
    let first = direction.roadmap.first();
    let roadmap = first.map(|first| format!("{open}, from {}:{}", first.path, first.line));
    Page::default()
        .prose("Purpose", purpose.as_deref().unwrap_or("none stated"))
        .list("Audience", direction.audience.iter().map(|audience| &audience.text))
        .list("Goal", &direction.goal)
        .list("Priorities", direction.priorities.iter().map(|priority| &priority.text))
        .list("Roadmap", roadmap)
}

fn first_step(place: usize, step: &Candidate, plan: &str) -> Page {
    let write: Vec<_> =
        step.write.iter().map(|path| format!("--write={}", shell_word(path))).collect();
    let (work_type, task, write) = (step.work_type, shell_word(&step.title), write.join(" "));
    Page::titled(format!("{place}. {} ({}, {})", step.title, step.total, step.verdict))
        .prose("Why", &step.why)
        .field("Evidence", step.evidence.iter().flat_map(super::contract::evidence))
        .code("Plan it", [format!("{plan} --type {work_type} --task {task} {write}")])
}
