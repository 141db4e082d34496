//! Asking a model what to do. It only proposes: Selfdex checks each citation and gives the scores.

mod brief;
mod claims;
mod split;
mod turn;

use anyhow::Result;
use serde::Serialize;

pub use turn::Watch;

use super::detect::excerpt;
use super::direction::Direction;
use super::project::Project;
use super::sources::{Draft, ProjectIndex};
use super::{Candidate, Request, gather, rank};
use crate::contract::Evidence;
use crate::store::{Context, Tasks};
use brief::{Brief, Mode};
use claims::{Proposals, Scoping};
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
}

/// What the explorer made of a given task.
pub(super) enum Scoped {
    Boundary { write: Vec<String>, evidence: Vec<Evidence> },
    Questions(Vec<String>),
}

/// Asks the explorer for candidates that the scan did not find.
pub(super) fn propose(
    context: &Context,
    index: &ProjectIndex<'_>,
    direction: &Direction,
    known: &[Candidate],
    notes: &mut Vec<String>,
    watch: Watch<'_>,
) -> Result<Vec<Candidate>> {
    let prompt = Brief::new(Mode::Tasks, index, direction, known).render()?;
    let answer: Proposals = ask(context, index, &prompt, &Proposals::schema(), notes, watch)?;
    Ok(confirmed(&answer, index, notes))
}

pub(super) fn scope(
    context: &Context,
    index: &ProjectIndex<'_>,
    direction: &Direction,
    task: &Candidate,
    notes: &mut Vec<String>,
    watch: Watch<'_>,
) -> Result<Scoped> {
    let prompt = Brief::new(Mode::Boundary, index, direction, &[]).about(task).render()?;
    let answer: Scoping = ask(context, index, &prompt, &Scoping::schema(), notes, watch)?;
    let questions = questions(&answer.questions);
    if !questions.is_empty() {
        return Ok(Scoped::Questions(questions));
    }
    let (write, evidence) = answer.confirm(index, notes)?;
    Ok(Scoped::Boundary { write, evidence })
}

/// The slices of a given task, or what a person has to settle first.
pub(super) fn split(
    context: &Context,
    index: &ProjectIndex<'_>,
    direction: &Direction,
    task: &Candidate,
    notes: &mut Vec<String>,
    watch: Watch<'_>,
) -> Result<Result<Tasks, Vec<String>>> {
    let prompt = Brief::new(Mode::Slices, index, direction, &[]).about(task).render()?;
    let answer: Split = ask(context, index, &prompt, &Split::schema(), notes, watch)?;
    let questions = questions(&answer.questions);
    if !questions.is_empty() {
        return Ok(Err(questions));
    }
    answer.confirm(&task.instructions, index).map(Ok)
}

/// The brief for `direction`, to be pasted into a chat that cannot read the project.
pub fn direction_prompt(context: &Context, request: &Request) -> Result<String> {
    with_brief(context, request, Mode::Chat, |_, _, prompt| Ok(prompt))
}

pub fn outlook(context: &Context, request: &Request, watch: Watch<'_>) -> Result<DirectionReport> {
    with_brief(context, request, Mode::Milestones, |index, direction, prompt| {
        let mut notes = Vec::new();
        let answer: Proposals =
            ask(context, index, &prompt, &Proposals::schema(), &mut notes, watch)?;
        let mut milestones = confirmed(&answer, index, &mut notes);
        direction.raise(&mut milestones);
        Ok(DirectionReport {
            project_id: index.project.identity.id.clone(),
            direction,
            summary: excerpt(&answer.summary, 1500),
            milestones,
            questions: questions(&answer.questions),
            notes,
        })
    })
}

fn with_brief<T>(
    context: &Context,
    request: &Request,
    mode: Mode,
    then: impl FnOnce(&ProjectIndex<'_>, Direction, String) -> Result<T>,
) -> Result<T> {
    let project = Project::load(context, &request.project, None)?;
    let survey = gather::survey(context, &project)?;
    let index = ProjectIndex::new(&project, &request.terms, Some(&survey))?;
    let direction = Direction::read(&project);
    let mut known = gather::in_repository(&index, &survey, &direction)?;
    rank(&mut known);
    let prompt = Brief::new(mode, &index, &direction, &known).render()?;
    then(&index, direction, prompt)
}

fn confirmed(
    answer: &Proposals,
    index: &ProjectIndex<'_>,
    notes: &mut Vec<String>,
) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for proposal in answer.proposals.iter().take(MAX_PROPOSALS) {
        match proposal.confirm(index).map(|draft: Draft| draft.score(index)) {
            Ok(candidate) if candidates.iter().any(|other| other.id == candidate.id) => {}
            Ok(candidate) => candidates.push(candidate),
            Err(why) => notes
                .push(format!("Dropped the proposal \"{}\": {why}.", excerpt(&proposal.title, 60))),
        }
    }
    candidates
}

fn questions(asked: &[String]) -> Vec<String> {
    let asked = asked.iter().filter(|question| !question.trim().is_empty());
    asked.take(MAX_QUESTIONS).map(|question| excerpt(question, 400)).collect()
}
