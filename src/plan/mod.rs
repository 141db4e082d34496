//! From a project to one frozen contract.

mod across;
mod agents;
mod bundle;
mod candidate;
mod changes;
pub mod detect;
mod direction;
mod explore;
pub mod findings;
mod freeze;
mod gather;
mod handoff;
mod hold_back;
mod included;
mod notes;
mod project;
mod proof;
mod rank;
mod rebound;
mod refutation;
mod request;
mod rubric;
mod signals;
mod sliced;
mod sources;

use std::path::PathBuf;

use anyhow::Result;

use crate::analysis::{Cache, Files, Selection, Target};
use crate::contract::Basis;
pub use crate::contract::Impact;
use crate::contract::Origin;
use crate::store::{Context, Memory, StoredContract, Whereabouts};
use crate::sys::{ObjectId, beside, fs};
pub use across::plan_all;
pub use candidate::Candidate;
use detect::Survey;
pub use direction::Direction;
pub use explore::{DirectionReport, Watch, direction_prompt, outlook};
pub use freeze::candidate as freeze;
pub use handoff::{Feedback, FinishedSlice, SliceBrief, handoff};
pub use included::included;
pub use project::Project;
pub use rank::rank;
pub use rebound::{has_editable_boundary, rebound};
pub use refutation::{Refutation, RefutationOutcome};
pub use request::{Earlier, ProjectChoice, Request, Source, Terms};
pub use rubric::{Dimensions, Reasons, Risk, Scores, Verdict};
pub use sources::github::{Reading, State, bug_reports};

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub project_id: String,
    pub project_dir: PathBuf,
    pub whereabouts: Whereabouts,
    pub base: Option<ObjectId>,
    pub direction: Direction,
    pub github: Option<Reading>,
    /// What a person has to settle before their task can be frozen.
    pub questions: Vec<String>,
    /// The candidates, best first.
    pub candidates: Vec<Candidate>,
    /// The place in `candidates` of the one that was frozen.
    pub selected: Option<usize>,
    /// The frozen contract, or `None` when nothing is worth doing.
    pub stored: Option<StoredContract>,
    /// Why the contract could not be saved. An unsaved contract cannot be approved.
    pub not_saved: Option<String>,
    /// The tasks file that the explorer proposed.
    pub proposal: Option<String>,
    pub notes: Vec<String>,
}

impl Plan {
    /// Whether reading has found nothing, or nothing better than tidying.
    pub fn calls_for_a_hunt(&self) -> bool {
        match self.selected.and_then(|at| self.candidates.get(at)) {
            Some(chosen) => chosen.impact == Impact::Tidy && chosen.basis == Basis::Detected,
            None => self.stored.is_none() && self.questions.is_empty(),
        }
    }

    /// A plan that has no candidates yet.
    fn for_project(project: &Project) -> Self {
        Self {
            project_id: project.identity.id.clone(),
            project_dir: project.target.dir.clone(),
            base: project.target.base.clone(),
            direction: Direction::read(project),
            ..Self::default()
        }
    }
}

/// Reads the project and writes nothing but the contract, into the home.
pub fn plan(context: &Context, request: &Request) -> Result<Plan> {
    plan_watched(context, request, &mut |_| {})
}

/// As [`plan`], and tells what the explorer is doing.
pub fn plan_watched(context: &Context, request: &Request, watch: Watch<'_>) -> Result<Plan> {
    let mut plan = compose(context, request, watch)?;
    let listed = plan.candidates.iter().flat_map(Candidate::with_items);
    let titles = listed.map(|candidate| (candidate.id.clone(), candidate.title.clone()));
    // An error is ignored here, since saving the contract reports an unwritable home.
    let _ = Memory::of(&context.home, &StoredContract::location_of(&plan.project_dir))
        .offer(titles.collect());
    if let Some(Err(error)) = plan.stored.as_ref().map(|stored| stored.save(&context.home)) {
        plan.not_saved = Some(format!("{error:#}"));
    } else if let Some((stored, tasks)) = plan.stored.as_ref().zip(plan.proposal.as_ref()) {
        let file = context.home.proposed_tasks(stored.contract.id());
        fs::replace(&file, tasks)?;
        plan.notes.push(format!("A model proposed the slices and their checks. To change them, edit {} and give it to `--tasks`.", file.display()));
    }
    Ok(plan)
}

/// As [`plan`], and writes nothing at all.
pub fn draft(context: &Context, request: &Request) -> Result<Plan> {
    let context = Context { keeps_scans: false, ..context.clone() };
    compose(&context, request, &mut |_| {})
}

fn compose(context: &Context, request: &Request, watch: Watch<'_>) -> Result<Plan> {
    request.require_one_start()?;
    let mut plan = match &request.source {
        Source::Earlier(earlier) => {
            let stored = freeze::again(context, earlier, request.start.as_ref(), &request.terms)?;
            Plan {
                project_id: stored.contract.project.id.clone(),
                project_dir: stored.project_dir.clone(),
                base: stored.contract.base.clone(),
                stored: Some(stored),
                ..Plan::default()
            }
        }
        _ => choose(context, request, watch)?,
    };
    plan.whereabouts = context.whereabouts(Some(&plan.project_dir));
    if let Some(stored) = &plan.stored {
        plan.notes.extend(notes::about_boundary(stored));
        plan.notes.extend(proof::note(&stored.contract));
        plan.notes.extend(notes::about_network(stored));
    }
    Ok(plan)
}

fn choose(context: &Context, request: &Request, watch: Watch<'_>) -> Result<Plan> {
    let commit = request.start.as_ref().map(|start| &start.commit);
    let mut project =
        Project::load_at(context, &request.project, request.project_name.clone(), commit)?;
    project.start.clone_from(&request.start);
    let mut plan = Plan::for_project(&project);
    if request.with_changes {
        let uncommitted = project.target.uncommitted(&context.env)?;
        project.changes = changes::take(context, &project, &uncommitted, &mut plan.notes)?;
    }
    let notes_so_far = plan.notes.len();
    let (uncommitted, sliced) = beside(
        || project.target.uncommitted(&context.env),
        || gather::gather(context, &project, request, &mut plan, watch),
    );
    let (uncommitted, sliced) = (uncommitted?, sliced?);
    if !request.with_changes && request.start.is_none() {
        let about_checkout = notes::about_checkout(&project.target, &uncommitted);
        plan.notes.splice(notes_so_far..notes_so_far, about_checkout);
    }
    if !request.source.is_given() {
        plan.notes.extend(hold_back::apply(&mut plan.candidates, &project.fates, &uncommitted));
        rank(&mut plan.candidates);
        let waiting = bundle::apply(&mut plan.candidates);
        plan.notes.extend(notes::about_tidying(&plan.candidates).into_iter().chain(waiting));
    }
    plan.notes.extend(project.notes_for_people.iter().cloned());

    plan.selected = request.source.choose_from(&plan.candidates)?;
    if let Some(selected) = plan.selected {
        let chosen = &plan.candidates[selected];
        let stored = freeze::candidate(context, &project, chosen, sliced.as_ref(), &request.terms)?;
        let next_candidate = (plan.candidates.iter().enumerate())
            .find(|(at, other)| *at != selected && other.verdict.is_worth_doing())
            .map(|(_, other)| other.title.clone());
        plan.stored = Some(StoredContract { next_candidate, ..stored });
    }
    plan.notes.extend(rank::shortlist(&mut plan.candidates, plan.selected, request));
    Ok(plan)
}

/// All that the detectors of a task find in `files`, which are those of `base` or a change to them.
pub fn find_again(
    context: &Context,
    origin: &Origin,
    target: &Target,
    base: &Files,
    files: &Files,
) -> Result<Vec<Candidate>> {
    detect::require(origin)?;
    // Only `base` says which files are generated or vendored.
    let selection = Selection::for_change_to(base);
    let survey = Survey::new(target, files, &selection, Cache::default(), context)?;
    let mut found = detect::candidates(&survey, true);
    found.retain(|candidate| {
        origin.resolves().iter().any(|item| item.detector == candidate.detector)
    });
    Ok(found)
}
