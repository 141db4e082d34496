//! What the explorer is told.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::claims::{Proposals, Scoping};
use super::split::Split;
use crate::contract::{Material, secret};
use crate::plan::Candidate;
use crate::plan::direction::{self, Direction};
use crate::plan::sources::ProjectIndex;
use crate::sys::template;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Tasks,
    Boundary,
    Milestones,
    Slices,
    /// Asks for milestones from a chat model that has only the prompt, and cannot read the project.
    Chat,
}

#[derive(Serialize)]
pub struct Brief<'a> {
    mode: Mode,
    project: &'a str,
    direction: &'a Direction,
    /// Top-level entries, with the number of files in each.
    layout: Vec<(String, usize)>,
    readme: Option<String>,
    known: Vec<&'a str>,
    task: Option<&'a Candidate>,
    schema: String,
}

impl<'a> Brief<'a> {
    pub fn new(
        mode: Mode,
        index: &'a ProjectIndex<'_>,
        direction: &'a Direction,
        known: &'a [Candidate],
    ) -> Self {
        let mut layout: BTreeMap<String, usize> = BTreeMap::new();
        for file in index.files.paths().filter(|file| !file.starts_with('.')) {
            let top = file.split_inclusive('/').next().unwrap_or(file);
            *layout.entry(top.to_owned()).or_default() += 1;
        }
        let readme = direction::readme(index.files).filter(|_| mode == Mode::Chat);
        let known = known.iter().filter(|candidate| candidate.verdict.is_worth_doing());
        Self {
            mode,
            project: &index.project.identity.id,
            direction,
            layout: layout.into_iter().take(40).collect(),
            readme: readme
                .and_then(|path| Some(Material::new(path, &index.files.text(path)?).text)),
            known: known.take(10).map(|candidate| candidate.title.as_str()).collect(),
            task: None,
            schema: match mode {
                Mode::Boundary => Scoping::schema().to_string(),
                Mode::Slices => Split::schema().to_string(),
                _ => Proposals::schema().to_string(),
            },
        }
    }

    pub fn about(self, task: &'a Candidate) -> Self {
        let task = Some(task);
        Self { task, ..self }
    }

    pub fn render(&self) -> Result<String> {
        Ok(secret::mask(&template::render(include_str!("brief.md.j2"), self)?))
    }
}
