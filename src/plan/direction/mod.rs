//! Where the project says it is going: its purpose, its roadmap and the campaign's goal.

mod archive_notice;
mod purpose;
mod roadmap;
mod tasks;
mod words;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

pub use purpose::Statement;
pub(super) use purpose::readme;
pub use roadmap::Item;
pub(super) use tasks::candidates;

use super::project::Project;
use super::{Candidate, Verdict};
use crate::contract::Basis;
use crate::sys::path;

/// The `detector` of a roadmap item.
pub(super) const ROADMAP: &str = "roadmap";

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Direction {
    pub purpose: Option<Statement>,
    pub audience: Option<Statement>,
    /// The campaign's goal.
    pub goal: Option<String>,
    /// The priorities that AGENTS.md lists.
    pub priorities: Vec<Statement>,
    pub roadmap: Vec<Item>,
    /// The README's notice that the repository has moved or is archived.
    #[serde(skip)]
    pub archive_notice: Option<Statement>,
    /// The project's name. It is ignored when topics are compared, since it would match everything.
    #[serde(skip)]
    name: String,
}

impl Direction {
    pub(super) fn read(project: &Project) -> Self {
        let files = &project.files;
        let (purpose, audience) = purpose::read(files);
        Self {
            purpose,
            audience,
            goal: project.campaign.goal().map(str::to_owned),
            priorities: roadmap::priorities(files),
            roadmap: roadmap::open_items(files),
            archive_notice: archive_notice::read(files),
            name: project.identity.id.clone(),
        }
    }

    /// Marks the candidates that are listed only on request: roadmap items that are not ready, and
    /// all that was found in a repository that has moved or is archived.
    pub(super) fn set_aside(&self, candidates: &mut [Candidate]) {
        for candidate in candidates {
            let is_unasked = candidate.basis == Basis::Detected || candidate.detector == ROADMAP;
            if is_unasked && self.archive_notice.is_some() {
                candidate.verdict = Verdict::Defer;
                candidate.held_back = Some("the repository has moved or is archived".to_owned());
                candidate.is_set_aside = true;
            } else if candidate.detector == ROADMAP {
                candidate.is_set_aside = !candidate.verdict.is_worth_doing();
            }
        }
    }

    pub(super) fn archive_note(&self) -> Option<String> {
        let Statement { text, path } = self.archive_notice.as_ref()?;
        Some(format!(
            "{path} says that the repository has moved or is archived (\"{text}\"), so no task is offered from it. \
         `--limit N` lists what was found, and `--candidate-index N` takes one."
        ))
    }

    /// Adds a point of `user_value` to each candidate that shares words with the project's goal,
    /// priorities or purpose.
    pub(super) fn raise(&self, candidates: &mut [Candidate]) {
        let own_name = words::of(&self.name);
        let topic = |text: &str| &words::of(text) - &own_name;
        let stated = |statement: &Statement| topic(&statement.text);
        let identity: BTreeSet<String> =
            self.purpose.iter().chain(&self.audience).flat_map(stated).collect();
        // One shared word is enough for a short goal. A purpose is prose, where one may be chance,
        // so it takes two.
        let aims = [
            ("the campaign's goal", topic(self.goal.as_deref().unwrap_or_default()), 1),
            ("a priority in AGENTS.md", self.priorities.iter().flat_map(stated).collect(), 1),
            ("the project's purpose", identity, 2),
        ];
        for candidate in candidates {
            let files = candidate.evidence.iter().filter(|evidence| match candidate.basis {
                Basis::Stated => !evidence.path.ends_with(".md"),
                _ => true,
            });
            let stems: Vec<&str> =
                files.map(|evidence| path::stem_and_extension(&evidence.path).0).collect();
            let about = words::of(&format!("{} {}", candidate.title, stems.join(" ")));
            let served =
                aims.iter().find(|(_, aim, least)| aim.intersection(&about).count() >= *least);
            if let Some((aim, ..)) = served {
                candidate.raise_user_value(&format!("It serves {aim}."));
            }
        }
    }
}
