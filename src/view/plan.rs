//! The plan, on about one screen.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::contract;
use super::page::{Line, Page};
use crate::contract::{Basis, Frozen};
use crate::plan::{Candidate, Direction, Plan, Reading, State};
use crate::store::StoredContract;
use crate::sys::ObjectId;
use crate::sys::text::clip;

#[derive(Serialize, JsonSchema)]
pub struct PlanJson<'a> {
    project_id: &'a str,
    project_root: &'a Path,
    base: Option<&'a ObjectId>,
    direction: &'a Direction,
    github: Option<&'a Reading>,
    questions: &'a [String],
    candidates: &'a [Candidate],
    /// The frozen candidate's place in `candidates`, from 1.
    candidate_index: Option<usize>,
    contract: Option<&'a Frozen>,
    prompt: Option<&'a str>,
    saved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks_file: Option<&'a str>,
    record: Option<&'a PathBuf>,
    notes: Vec<String>,
    next: Option<String>,
}

impl<'a> PlanJson<'a> {
    pub fn new(plan: &'a Plan, prompt: Option<&'a str>, record: Option<&'a PathBuf>) -> Self {
        Self {
            project_id: &plan.project_id,
            project_root: &plan.project_dir,
            base: plan.base.as_ref(),
            direction: &plan.direction,
            github: plan.github.as_ref(),
            questions: &plan.questions,
            candidates: &plan.candidates,
            candidate_index: plan.selected.map(|at| at + 1),
            contract: plan.stored.as_ref().map(|stored| &stored.contract),
            prompt,
            saved: plan.stored.is_some() && plan.not_saved.is_none(),
            record,
            tasks_file: plan.proposal.as_deref(),
            notes: plan.notes.iter().cloned().chain(not_saved(plan)).collect(),
            next: next_command(plan),
        }
    }
}

/// `next` is left out when the person is about to be asked anyway.
pub fn plan(plan: &Plan, with_next: bool) -> Page {
    let mut page = Page::default();
    match &plan.stored {
        Some(stored) => chosen(&mut page, plan, stored),
        None if !plan.questions.is_empty() => {
            page.title("The task is not clear enough yet")
                .append(project(plan))
                .field("Questions", plan.questions.iter().cloned().map(Line::Prose));
        }
        None => {
            page.title("Nothing worth doing").append(project(plan)).prose("Why", match plan.candidates.len() {
                0 => "Nothing that was read gives a task to offer, and the campaign queue is empty.",
                _ => "No candidate scored as usable. `--candidate-index N` takes one all the same.",
            });
        }
    }
    let others = plan.candidates.iter().enumerate().filter(|(at, _)| Some(*at) != plan.selected);
    let row = |(at, candidate): (usize, &Candidate)| {
        let project = candidate.project_id.as_ref().map(|id| format!("{id}: ")).unwrap_or_default();
        let held_back =
            candidate.held_back.as_ref().map(|why| format!("; {why}")).unwrap_or_default();
        Line::Prose(format!(
            "{}. {project}{} ({}, {}, id {}{held_back})",
            at + 1,
            candidate.title,
            candidate.total,
            candidate.verdict,
            &candidate.id[..6]
        ))
    };
    page.gap()
        .field(if plan.stored.is_some() { "Runners-up" } else { "Passed over" }, others.map(row));
    page.field(
        "Note",
        plan.notes.iter().cloned().map(Line::Prose).chain(not_saved(plan).map(Line::Alert)),
    );
    page.code("Next", next_command(plan).filter(|_| with_next));
    page
}

fn chosen(page: &mut Page, plan: &Plan, stored: &StoredContract) {
    let (terms, candidate) =
        (&stored.contract, plan.selected.and_then(|at| plan.candidates.get(at)));
    page.title(&terms.task.title).append(project(plan));
    if let Some(candidate) = candidate.filter(|candidate| !candidate.evidence.is_empty()) {
        page.prose("Why", &candidate.why);
    }
    page.append(contract::task(terms)).gap().append(contract::terms(terms));
    // The user's own task needs no grade.
    if let Some(candidate) = candidate.filter(|candidate| candidate.basis != Basis::Requested) {
        page.prose(
            "Risk",
            format!(
                "{}; {} scoring {} of 15 ({})",
                candidate.risk, terms.task.work_type, candidate.total, candidate.verdict
            ),
        );
    }
    page.field(
        "Beware",
        candidate.and_then(|candidate| candidate.held_back.clone()).map(Line::Alert),
    );
    let zones: Vec<&str> = terms.allow.iter().map(|zone| zone.as_str()).collect();
    let naming =
        if zones.is_empty() { String::new() } else { format!(", naming {}", zones.join(" and ")) };
    page.prose(
        "Approval",
        format!("yours, for contract {}{naming}; again to commit", terms.id().short()),
    );
}

fn project(plan: &Plan) -> Page {
    let mut page = Page::default();
    let base = plan.base.as_ref().map(|base| format!(" at {}", base.short())).unwrap_or_default();
    page.prose("Project", format!("{}{base}", plan.project_id))
        .field(
            "Purpose",
            plan.direction
                .purpose
                .iter()
                .map(|purpose| Line::Prose(clip(&purpose.text, 95).into_owned())),
        )
        .field("Goal", plan.direction.goal.clone().map(Line::Prose));
    if let Some(Reading { repository, ci, issues }) = &plan.github {
        let parts = [("CI", ci), ("issues", issues)].map(|(name, part)| match part.state {
            State::Read => Line::Prose(format!("{repository} {name}: {}", part.detail)),
            State::Unknown => Line::Alert(format!("{repository} {name} unknown: {}", part.detail)),
        });
        page.field("GitHub", parts);
    }
    page
}

fn not_saved(plan: &Plan) -> Option<String> {
    let cause = plan.not_saved.as_ref()?;
    Some(format!(
        "The contract was not saved ({cause}). Plan again from your own terminal to approve it."
    ))
}

fn next_command(plan: &Plan) -> Option<String> {
    match &plan.stored {
        None if !plan.questions.is_empty() => {
            Some("selfdex plan --explore --task \"… with the answers\"".to_owned())
        }
        None => Some("selfdex plan --task \"…\" --write PATH".to_owned()),
        Some(stored) => (plan.not_saved.is_none() && plan.base.is_some())
            .then(|| stored.contract.approve_command()),
    }
}
