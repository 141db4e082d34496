//! The candidates of a plan, from every source that was asked for.

use std::path::Path;

use anyhow::{Context as _, Result};

use super::detect::{self, Survey};
use super::direction::{self, Direction};
use super::explore::{self, Scoped, Watch};
use super::project::Project;
use super::request::{Request, Source};
use super::signals::Signals;
use super::sliced::{self, Sliced};
use super::sources::{ProjectIndex, github};
use super::{Candidate, Reading};
use crate::contract::WorkType;
use crate::store::{Config, Context, Tasks};

#[derive(Default)]
pub struct Gathered {
    /// The candidates, not yet ranked.
    pub candidates: Vec<Candidate>,
    pub direction: Direction,
    pub github: Option<Reading>,
    /// What a person has to settle before their task can be frozen.
    pub questions: Vec<String>,
    pub notes: Vec<String>,
    pub sliced: Option<Sliced>,
    /// The tasks file that the explorer proposed.
    pub proposal: Option<String>,
}

pub fn gather(
    context: &Context,
    project: &Project,
    request: &Request,
    watch: Watch<'_>,
) -> Result<Gathered> {
    let mut found = Gathered { direction: Direction::read(project), ..Gathered::default() };
    let terms = &request.terms;
    let index = ProjectIndex::new(project, terms, None)?;
    match &request.source {
        Source::Tasks(tasks) => found.take_slices(context, &index, tasks)?,
        Source::Task(text) if request.split => {
            let task = Candidate::requested(text, WorkType::Capability, &terms.write, true, false);
            match explore::split(context, &index, &found.direction, &task, &mut found.notes, watch)?
            {
                Err(questions) => found.questions = questions,
                Ok(tasks) => {
                    found
                        .take_slices(context, &index, &tasks)
                        .context("the explorer's slices cannot be used")?;
                    found.proposal = Some(toml::to_string(&tasks)?);
                }
            }
        }
        Source::Task(text) => {
            let within = |write: Option<Vec<String>>| {
                let write = write.unwrap_or_default();
                let work_type =
                    terms.work_type.unwrap_or_else(|| super::proof::kind_of_work(text, &write));
                let task =
                    Candidate::requested(text, work_type, &write, index.has_checks(&write), false);
                super::proof::with_default(task, &index)
            };
            found.take_given(context, &index, request, within, watch)?;
        }
        Source::Issue(number) => {
            let client = github::connect(context, &project.target)?;
            let draft = github::chosen_issue(&client, &index, *number)?;
            let within = |write| draft.clone().within(write).score(&index);
            found.take_given(context, &index, request, within, watch)?;
        }
        _ => found.search(context, project, request, watch)?,
    }
    Ok(found)
}

impl Gathered {
    fn search(
        &mut self,
        context: &Context,
        project: &Project,
        request: &Request,
        watch: Watch<'_>,
    ) -> Result<()> {
        // The steps that can fail on bad input come before the slow scan.
        let signals = Signals::read(&request.signals)?;
        let client =
            request.github.then(|| github::connect(context, &project.target)).transpose()?;
        let survey = survey(context, project)?;
        let index = ProjectIndex::new(project, &request.terms, Some(&survey))?;
        self.notes.extend(survey.notes());
        self.candidates = in_repository(&index, &survey, &self.direction)?;

        let (reported, account) = signals.candidates(&index);
        self.candidates.extend(reported);
        self.notes.extend(account);
        if let Some(client) = client {
            let (reported, reading) = github::read(&client, &index)?;
            self.candidates.extend(reported);
            self.github = Some(reading);
        }
        if request.explore {
            let proposed = explore::propose(
                context,
                &index,
                &self.direction,
                &self.candidates,
                &mut self.notes,
                watch,
            )?;
            self.candidates.extend(proposed);
        }
        self.direction.raise(&mut self.candidates);
        self.direction.set_aside(&mut self.candidates);
        self.notes.extend(self.direction.archive_note());
        Ok(())
    }

    fn take_slices(
        &mut self,
        context: &Context,
        index: &ProjectIndex<'_>,
        tasks: &Tasks,
    ) -> Result<()> {
        self.sliced = Some(Sliced::new(tasks, &Config::load(context)?)?);
        self.candidates.push(sliced::candidate(tasks, index)?);
        Ok(())
    }

    /// Adds the one task that a person gave. `within` builds it, with a boundary if one is known.
    fn take_given(
        &mut self,
        context: &Context,
        index: &ProjectIndex<'_>,
        request: &Request,
        within: impl Fn(Option<Vec<String>>) -> Candidate,
        watch: Watch<'_>,
    ) -> Result<()> {
        let given = Some(request.terms.write.clone()).filter(|write| !write.is_empty());
        let mut task = within(given.clone());
        if request.explore {
            match explore::scope(context, index, &self.direction, &task, &mut self.notes, watch)? {
                Scoped::Questions(questions) => {
                    self.questions = questions;
                    return Ok(());
                }
                Scoped::Boundary { write, evidence } => {
                    if given.is_none() {
                        task = within(Some(write));
                        self.notes.push(
                            "A model proposed the boundary. `--write` replaces it.".to_owned(),
                        );
                    }
                    task.evidence.extend(evidence);
                }
            }
        }
        self.candidates.push(task);
        Ok(())
    }
}

pub fn survey<'a>(context: &Context, project: &'a Project) -> Result<Survey<'a>> {
    Survey::cached(&project.target, &project.files, project.ignored()?.as_ref(), context)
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
            !candidate.write.iter().any(|path| protected.contains(Path::new(path)))
        });
    }
    candidates.extend(direction::candidates(direction, index));
    for task in project.campaign.queue_for(&project.identity.id) {
        let text = Vec::from_iter([task.title].into_iter().chain(task.instructions)).join("\n\n");
        let work_type = task.work_type.unwrap_or(WorkType::Improvement);
        let queued = Candidate::requested(&text, work_type, &task.write, has_checks, true);
        candidates.push(super::proof::with_default(queued, index));
    }
    Ok(candidates)
}
