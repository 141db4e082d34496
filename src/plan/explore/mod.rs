//! Asking a model what to do. It only proposes: Selfdex checks each citation and gives the scores.

mod brief;
mod claims;
mod kept;
mod split;
mod turn;

use anyhow::Result;
use serde::Serialize;

pub use turn::Watch;

use super::detect::{Survey, excerpt};
use super::direction::Direction;
use super::project::Project;
use super::sources::ProjectIndex;
use super::{Candidate, Plan, Request, gather, rank};
use crate::contract::Evidence;
use crate::store::{Context, Tasks, Whereabouts};
use brief::Mode;
use claims::{Proposals, Scoping};
use kept::Confirmed;
use split::Split;
use turn::ask;

const MAX_PROPOSALS: usize = 8;
const MAX_QUESTIONS: usize = 5;

/// A model's view of where a project should go, with what Selfdex could confirm of it.
#[derive(Debug, Clone, Serialize)]
pub struct DirectionReport {
    pub project_id: String,
    #[serde(flatten)]
    pub direction: Direction,
    /// The model's words, unchecked.
    pub summary: String,
    /// The first step of each milestone, in the model's order.
    pub milestones: Vec<Candidate>,
    pub questions: Vec<String>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub whereabouts: Whereabouts,
}

/// What the explorer proposed earlier, as far as it still holds. No model is called.
pub(super) fn recall(context: &Context, index: &ProjectIndex<'_>) -> Result<Vec<Candidate>> {
    Ok(kept::load(context, index)?.into_iter().map(|(_, candidate)| candidate).collect())
}

/// Adds the explorer's candidates to those that the scan found.
pub(super) fn propose(
    context: &Context,
    index: &ProjectIndex<'_>,
    plan: &mut Plan,
    watch: Watch<'_>,
) -> Result<()> {
    let answer = ask(context, index, plan, Mode::Tasks, watch)?;
    let proposed = confirm_and_keep(context, &answer, index, &mut plan.notes);
    plan.candidates.retain(|earlier| proposed.iter().all(|new| new.id != earlier.id));
    plan.candidates.extend(proposed);
    Ok(())
}

/// The boundary and the evidence of a given task. With `None`, the plan has questions instead.
pub(super) fn scope(
    context: &Context,
    index: &ProjectIndex<'_>,
    plan: &mut Plan,
    task: &Candidate,
    watch: Watch<'_>,
) -> Result<Option<(Vec<String>, Vec<Evidence>)>> {
    let answer: Scoping = ask(context, index, plan, Mode::Boundary(task), watch)?;
    plan.questions = questions(&answer.questions);
    plan.questions.is_empty().then(|| answer.confirm(index, &mut plan.notes)).transpose()
}

/// The slices of a given task. With `None`, the plan has questions instead.
pub(super) fn split(
    context: &Context,
    index: &ProjectIndex<'_>,
    plan: &mut Plan,
    task: &Candidate,
    watch: Watch<'_>,
) -> Result<Option<Tasks>> {
    let answer: Split = ask(context, index, plan, Mode::Slices(task), watch)?;
    plan.questions = questions(&answer.questions);
    plan.questions.is_empty().then(|| answer.confirm(&task.instructions, index)).transpose()
}

/// The brief for `direction`, to be pasted into a chat that cannot read the project.
pub fn direction_prompt(context: &Context, request: &Request) -> Result<String> {
    after_scan(context, request, |index, plan| brief::render(Mode::Chat, index, &plan))
}

pub fn outlook(context: &Context, request: &Request, watch: Watch<'_>) -> Result<DirectionReport> {
    after_scan(context, request, |index, mut plan| {
        let answer: Proposals = ask(context, index, &mut plan, Mode::Milestones, watch)?;
        let mut milestones = confirm_and_keep(context, &answer, index, &mut plan.notes);
        plan.direction.raise(&mut milestones);
        Ok(DirectionReport {
            project_id: plan.project_id,
            direction: plan.direction,
            summary: excerpt(&answer.summary, 1500),
            milestones,
            questions: questions(&answer.questions),
            notes: plan.notes,
            whereabouts: context.whereabouts(Some(&plan.project_dir)),
        })
    })
}

/// Calls `then` with a plan that has the project's own candidates, ranked.
fn after_scan<T>(
    context: &Context,
    request: &Request,
    then: impl FnOnce(&ProjectIndex<'_>, Plan) -> Result<T>,
) -> Result<T> {
    let project = Project::load(context, &request.project, None)?;
    let survey = Survey::of(&project, context)?;
    let index = ProjectIndex::new(&project, &request.terms, Some(&survey))?;
    let mut plan = Plan::for_project(&project);
    plan.candidates = gather::in_repository(&index, &survey, &plan.direction)?;
    rank(&mut plan.candidates);
    then(&index, plan)
}

fn confirm_and_keep(
    context: &Context,
    answer: &Proposals,
    index: &ProjectIndex<'_>,
    notes: &mut Vec<String>,
) -> Vec<Candidate> {
    let mut confirmed: Vec<Confirmed> = Vec::new();
    for proposal in answer.proposals.iter().take(MAX_PROPOSALS) {
        match proposal.confirm(index) {
            Ok(candidate) if confirmed.iter().any(|(_, other)| other.id == candidate.id) => {}
            Ok(candidate) => confirmed.push((proposal.clone(), candidate)),
            Err(why) => notes
                .push(format!("Dropped the proposal \"{}\": {why}.", excerpt(&proposal.title, 60))),
        }
    }
    // The answer is paid for, so it is shown even if it cannot be stored.
    if let Err(error) = kept::save(context, index, &confirmed) {
        notes.push(format!("The proposals were not kept for later plans ({error:#})."));
    }
    confirmed.into_iter().map(|(_, candidate)| candidate).collect()
}

fn questions(asked: &[String]) -> Vec<String> {
    let asked = asked.iter().filter(|question| !question.trim().is_empty());
    asked.take(MAX_QUESTIONS).map(|question| excerpt(question, 400)).collect()
}
