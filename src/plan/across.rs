//! One ranking across every project of the registry.

use anyhow::Result;

use super::rank::shortlist;
use super::{Candidate, Plan, ProjectChoice, Request, Source, plan, rank};
use crate::store::{Context, Registry};
use crate::sys::{Problem, Stopped, text};

/// The plan of the project that holds the chosen candidate, with all projects' candidates in it.
/// A project that cannot be read is a note, and does not hide the others.
pub fn plan_all(context: &Context, request: &Request) -> Result<Plan> {
    let request_for = |id: &str, source: Source| Request {
        project: ProjectChoice::Registered(id.to_owned()),
        source,
        limit: usize::MAX,
        lists_all: true,
        ..request.clone()
    };
    let (mut plans, mut notes): (Vec<Plan>, Vec<String>) = Default::default();
    for project in Registry::load(&context.root())?.projects {
        match plan(context, &request_for(&project.project_id, Source::Best)) {
            Ok(plan) => plans.push(Plan { project_id: project.project_id, ..plan }),
            Err(error) if error.is::<Stopped>() => return Err(error),
            Err(error) => notes.push(format!("{} was not planned: {error:#}", project.project_id)),
        }
    }
    notes.extend(plans.iter().filter_map(|plan| {
        Some(format!("{}: {}", plan.project_id, plan.direction.archive_note()?))
    }));
    let tagged = |plan: &Plan| -> Vec<Candidate> {
        let tag = |candidate: &Candidate| Candidate {
            project_id: Some(plan.project_id.clone()),
            ..candidate.clone()
        };
        plan.candidates.iter().map(tag).collect()
    };
    let mut candidates: Vec<Candidate> = plans.iter().flat_map(tagged).collect();
    rank(&mut candidates);
    let selected = request.source.choose_from(&candidates)?;

    let place = selected.and_then(|at| {
        let Candidate { project_id, id, .. } = &candidates[at];
        let home = plans.iter().find(|plan| Some(&plan.project_id) == project_id.as_ref())?;
        Some((&home.project_id, home.candidates.iter().position(|other| other.id == *id)?))
    });
    let mut chosen = match (place, plans.first()) {
        (Some((project, at)), _) => plan(context, &request_for(project, Source::Ranked(at + 1)))?,
        (None, Some(first)) => Plan {
            project_id: text::count(plans.len(), "registered project"),
            base: None,
            direction: Default::default(),
            notes: Vec::new(),
            ..first.clone()
        },
        (None, None) => {
            let cause = notes.first().map_or("no project is registered", String::as_str);
            return Err(Problem::new(cause, "Add one with `selfdex projects add DIR`.").into());
        }
    };
    notes.extend(shortlist(&mut candidates, selected, request));
    chosen.notes.extend(notes);
    Ok(Plan { candidates, selected, ..chosen })
}
