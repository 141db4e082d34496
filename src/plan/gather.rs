//! The candidates of a plan, from every source that was asked for.

use std::path::Path;

use anyhow::{Context as _, Result};

use super::detect::{self, Survey};
use super::explore::{self, Watch};
use super::project::Project;
use super::request::{Request, Source};
use super::signals::Signals;
use super::sliced::{self, Sliced};
use super::sources::{Draft, ProjectIndex, github};
use super::{Candidate, Direction, Plan, direction, findings, proof};
use crate::contract::WorkType;
use crate::store::{Config, Context, Memory, Tasks};

/// Adds the candidates to the plan, not yet ranked. Returns the slices of a task that has any.
pub fn gather(
    context: &Context,
    project: &Project,
    request: &Request,
    plan: &mut Plan,
    watch: Watch<'_>,
) -> Result<Option<Sliced>> {
    let terms = &request.terms;
    let index = ProjectIndex::new(project, terms, None)?;
    let add_slices = |tasks: &Tasks, plan: &mut Plan| -> Result<Option<Sliced>> {
        let slices = Sliced::new(tasks, project, &Config::load(context)?)?;
        plan.candidates.push(sliced::candidate(tasks, &index)?);
        Ok(Some(slices))
    };
    match &request.source {
        Source::Tasks(tasks) => return add_slices(tasks, plan),
        Source::Task(text) if request.split => {
            let task = Candidate::requested(text, WorkType::Capability, &terms.write, true, false);
            if let Some(tasks) = explore::split(context, &index, plan, &task, watch)? {
                plan.proposal = Some(toml::to_string(&tasks)?);
                return add_slices(&tasks, plan).context("the explorer's slices cannot be used");
            }
        }
        Source::Task(text) => {
            let within = |write: &[String]| {
                let work_type = terms.work_type.unwrap_or_else(|| proof::kind_of_work(text, write));
                let task =
                    Candidate::requested(text, work_type, write, index.has_checks(write), false);
                proof::with_default(task, &index)
            };
            if terms.write.is_empty() && !request.explore {
                plan.candidates.push(within(&index.boundary_for(text)));
            } else {
                add_given(context, &index, request, within, plan, watch)?;
            }
        }
        Source::Issue(number) => {
            let client = github::connect(context, &project.target)?;
            let draft = github::chosen_issue(&client, &index, *number)?;
            let within = |write: &[String]| {
                let write = if write.is_empty() { &draft.write } else { write }.to_vec();
                Draft { write, ..draft.clone() }.score(&index)
            };
            add_given(context, &index, request, within, plan, watch)?;
        }
        _ => search(context, project, request, plan, watch)?,
    }
    Ok(None)
}

fn search(
    context: &Context,
    project: &Project,
    request: &Request,
    plan: &mut Plan,
    watch: Watch<'_>,
) -> Result<()> {
    // The steps that can fail on bad input come before the slow scan.
    let signals = Signals::read(&request.signals)?;
    let client = request.github.then(|| github::connect(context, &project.target)).transpose()?;
    // The project remembers its commands, which would otherwise be looked for after the scan.
    let (survey, _) =
        rayon::join(|| Survey::of(project, context), || project.commands(&request.terms.write));
    let survey = survey?;
    let index = ProjectIndex::new(project, &request.terms, Some(&survey))?;
    plan.notes.extend(survey.notes());
    plan.candidates = in_repository(&index, &survey, &plan.direction)?;

    let memory = Memory::of(&context.home, &project.identity.location);
    plan.candidates.extend(findings::candidates(&memory, &project.files)?);

    let (reported, account) = signals.candidates(&index);
    plan.candidates.extend(reported);
    plan.notes.extend(account);
    if let Some(client) = client {
        let (reported, reading) = github::read(&client, &index)?;
        plan.candidates.extend(reported);
        plan.github = Some(reading);
    }
    plan.candidates.extend(explore::recall(context, &index)?);
    if request.explore {
        explore::propose(context, &index, plan, watch)?;
    }
    plan.direction.raise(&mut plan.candidates);
    plan.direction.set_aside(&mut plan.candidates);
    plan.notes.extend(plan.direction.archive_note());
    Ok(())
}

/// Adds the one task that a person gave. `within` builds it for a boundary, which may be empty.
fn add_given(
    context: &Context,
    index: &ProjectIndex<'_>,
    request: &Request,
    within: impl Fn(&[String]) -> Candidate,
    plan: &mut Plan,
    watch: Watch<'_>,
) -> Result<()> {
    let mut task = within(&request.terms.write);
    if request.explore {
        let Some((write, evidence)) = explore::scope(context, index, plan, &task, watch)? else {
            return Ok(());
        };
        if request.terms.write.is_empty() {
            task = within(&write);
            plan.notes.push("A model proposed the boundary. `--write` replaces it.".to_owned());
        }
        task.evidence.extend(evidence);
    }
    plan.candidates.push(task);
    Ok(())
}

/// What the detectors find, what the roadmap lists and what people have queued.
pub fn in_repository(
    index: &ProjectIndex<'_>,
    survey: &Survey<'_>,
    direction: &Direction,
) -> Result<Vec<Candidate>> {
    let project = index.project;
    let has_checks = index.has_checks(&index.terms.write);
    let mut candidates = detect::candidates(survey, has_checks);
    if let Some(protected) = project.protected()? {
        candidates.retain(|candidate| {
            !candidate.write.iter().any(|path| protected.contains_in_any_case(Path::new(path)))
        });
    }
    candidates.extend(direction::candidates(direction, index));
    for task in project.campaign.queue_for(&project.identity.id) {
        let text = Vec::from_iter([task.title].into_iter().chain(task.instructions)).join("\n\n");
        let work_type = task.work_type.unwrap_or(WorkType::Improvement);
        let queued = Candidate::requested(&text, work_type, &task.write, has_checks, true);
        candidates.push(proof::with_default(queued, index));
    }
    Ok(candidates)
}
