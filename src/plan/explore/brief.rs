//! What the explorer is told.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::claims::{Proposals, Scoping};
use super::split::Split;
use crate::contract::{Material, secret};
use crate::plan::sources::ProjectIndex;
use crate::plan::{Candidate, Plan, direction};
use crate::sys::template;

/// What the explorer is asked for.
#[derive(Clone, Copy)]
pub enum Mode<'a> {
    Tasks,
    Boundary(&'a Candidate),
    Milestones,
    Slices(&'a Candidate),
    /// Asks for milestones from a chat model that has only the prompt, and cannot read the project.
    Chat,
}

impl Mode<'_> {
    /// The JSON Schema of the answer.
    pub fn schema(self) -> Value {
        match self {
            Self::Boundary(_) => Scoping::schema(),
            Self::Slices(_) => Split::schema(),
            _ => Proposals::schema(),
        }
    }
}

pub fn render(mode: Mode<'_>, index: &ProjectIndex<'_>, plan: &Plan) -> Result<String> {
    let (name, task, readme) = match mode {
        Mode::Tasks => ("tasks", None, None),
        Mode::Boundary(task) => ("boundary", Some(task), None),
        Mode::Milestones => ("milestones", None, None),
        Mode::Slices(task) => ("slices", Some(task), None),
        Mode::Chat => ("chat", None, direction::readme(index.files)),
    };
    // The layout gives each top-level entry with the number of files in it.
    let mut layout: BTreeMap<&str, usize> = BTreeMap::new();
    for file in index.files.paths().filter(|file| !file.starts_with('.')) {
        *layout.entry(file.split_inclusive('/').next().unwrap_or(file)).or_default() += 1;
    }
    let known = plan.candidates.iter().filter(|candidate| candidate.verdict.is_worth_doing());
    let values = json!({
        "mode": name,
        "project": plan.project_id,
        "direction": plan.direction,
        "layout": Vec::from_iter(layout.into_iter().take(40)),
        "readme": readme.and_then(|path| Some(Material::new(path, &index.files.text(path)?).text)),
        "known": Vec::from_iter(known.take(10).map(|candidate| &candidate.title)),
        "task": task,
        "schema": mode.schema().to_string(),
    });
    Ok(secret::mask(&template::render(include_str!("brief.md.j2"), &values)?))
}
