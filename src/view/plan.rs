//! The plan, on about one screen.

use std::path::{Path, PathBuf};

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::contract;
use super::page::{Line, Page};
use crate::contract::{Basis, Frozen, Origin};
use crate::plan::{
    Candidate, Direction, Feedback, Plan, Reading, RefutationOutcome, State, handoff,
};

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
    pub prompt: Option<String>,
    saved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks_file: Option<&'a str>,
    record: Option<&'a PathBuf>,
    notes: Vec<String>,
    next: Option<String>,
}

impl<'a> PlanJson<'a> {
    pub fn new(plan: &'a Plan, record: Option<&'a PathBuf>) -> Result<Self> {
        let contract = plan.stored.as_ref().map(|stored| &stored.contract);
        Ok(Self {
            project_id: &plan.project_id,
            project_root: &plan.project_dir,
            base: plan.base.as_ref(),
            direction: &plan.direction,
            github: plan.github.as_ref(),
            questions: &plan.questions,
            candidates: &plan.candidates,
            candidate_index: plan.selected.map(|at| at + 1),
            contract,
            prompt: contract.map(|contract| handoff(contract, &Feedback::default())).transpose()?,
            saved: plan.stored.is_some() && plan.not_saved.is_none(),
            record,
            tasks_file: plan.proposal.as_deref(),
            notes: plan.notes.iter().cloned().chain(not_saved(plan)).collect(),
            next: next_command(plan),
        })
    }
}

/// `next` is left out when the person is about to be asked anyway.
pub fn plan(plan: &Plan, with_next: bool) -> Page {
    let page = match &plan.stored {
        Some(stored) => chosen(plan, &stored.contract),
        None if !plan.questions.is_empty() => {
            heading("The task is not clear enough yet", plan).list("Questions", &plan.questions)
        }
        None => {
            let why = match plan.candidates.len() {
                0 => {
                    "Nothing that was read gives a task to offer, and the campaign queue is empty."
                }
                _ => "No candidate scored as usable. `--candidate-index N` takes one all the same.",
            };
            heading("Nothing worth doing", plan).prose("Why", why)
        }
    };
    let others = plan.candidates.iter().enumerate().filter(|(at, _)| Some(*at) != plan.selected);
    let others = others.map(|(at, candidate)| format!("{}. {}", at + 1, in_brief(candidate)));
    page.gap()
        .list(if plan.stored.is_some() { "Runners-up" } else { "Passed over" }, others)
        .append(notes(plan))
        .code("Next", next_command(plan).filter(|_| with_next))
        .list("Or", alternative(plan).filter(|_| with_next))
}

/// What a person reads before they are asked. A task of their own needs no case made for it.
pub fn offer(plan: &Plan) -> Page {
    let is_their_own =
        plan.candidates.iter().all(|candidate| candidate.detector == Origin::TASK_FLAG);
    match &plan.stored {
        Some(stored) if is_their_own => contract::approval(stored).append(notes(plan)),
        _ => self::plan(plan, false),
    }
}

fn notes(plan: &Plan) -> Page {
    let lines = plan.notes.iter().map(Line::prose).chain(not_saved(plan).map(Line::Alert));
    Page::default().field("Note", lines)
}

fn in_brief(candidate: &Candidate) -> String {
    let Candidate { title, impact, total, verdict, id, .. } = candidate;
    let project = candidate.project_id.as_ref().map(|id| format!("{id}: ")).unwrap_or_default();
    let held_back = candidate.held_back.as_ref().map(|why| format!("; {why}")).unwrap_or_default();
    format!("{project}{title} ({impact}, {total}, {verdict}, id {}{held_back})", &id[..6])
}

fn chosen(plan: &Plan, terms: &Frozen) -> Page {
    let candidate = plan.selected.and_then(|at| plan.candidates.get(at));
    let with_evidence = candidate.filter(|candidate| !candidate.evidence.is_empty());
    // The user's own task needs no grade.
    let graded = candidate.filter(|candidate| candidate.basis != Basis::Requested);
    let risk = graded.map(|Candidate { risk, total, verdict, .. }| {
        format!("{risk}; {} scoring {total} of 15 ({verdict})", terms.task.work_type)
    });
    let doubt = (candidate.and_then(|candidate| candidate.refutation.as_ref()))
        .filter(|attempt| attempt.outcome == RefutationOutcome::Doubted);
    let zones: Vec<&str> = terms.allow.iter().map(|zone| zone.as_str()).collect();
    let naming =
        if zones.is_empty() { String::new() } else { format!(", naming {}", zones.join(" and ")) };
    let approval = format!("yours, for contract {}{naming}; again to commit", terms.id().short());
    let is_quoted = |why: &&String| {
        terms.task.material.as_ref().is_some_and(|quoted| quoted.text.contains(*why))
    };
    heading(&terms.task.title, plan)
        .list("Why", with_evidence.map(|candidate| &candidate.why).filter(|why| !is_quoted(why)))
        .list("Impact", graded.map(|candidate| super::explain::impact(candidate.impact)))
        .append(contract::task(terms))
        .gap()
        .append(contract::terms(terms))
        .list("Risk", risk)
        .list("Doubt", doubt.map(|attempt| &attempt.reason))
        .alerts("Beware", candidate.and_then(|candidate| candidate.held_back.as_ref()))
        .prose("Approval", approval)
}

/// The title, and what is known of the project.
fn heading(title: &str, plan: &Plan) -> Page {
    let base = plan.base.as_ref().map(|base| format!(" at {}", base.short())).unwrap_or_default();
    let github = plan.github.iter().flat_map(|Reading { repository, ci, issues }| {
        [("CI", ci), ("issues", issues)].map(|(name, part)| match part.state {
            State::Read => Line::Prose(format!("{repository} {name}: {}", part.detail)),
            State::Unknown => Line::Alert(format!("{repository} {name} unknown: {}", part.detail)),
        })
    });
    Page::titled(title)
        .prose("Project", format!("{}{base}", plan.project_id))
        .list("Purpose", plan.direction.purpose.iter().map(|purpose| clip(&purpose.text, 95)))
        .list("Goal", &plan.direction.goal)
        .field("GitHub", github)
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
            Some(plan.whereabouts.command("plan") + " --explore --task \"… with the answers\"")
        }
        None => Some(plan.whereabouts.command("hunt")),
        Some(stored) => (plan.not_saved.is_none() && plan.base.is_some())
            .then(|| stored.contract.approve_command()),
    }
}

fn alternative(plan: &Plan) -> Option<&'static str> {
    plan.calls_for_a_hunt().then_some(match plan.stored {
        Some(_) => "`selfdex hunt` pays an agent to look for real bugs.",
        None => "A hunt pays an agent to look for real bugs. If you have a task in mind, say it: `selfdex run \"…\"`.",
    })
}
