//! The answer of a command that was given several runs.

use schemars::JsonSchema;
use serde::Serialize;

use super::page::Page;
use crate::run::{Answer, Report};

#[derive(Serialize, JsonSchema)]
pub struct Several {
    /// In the order in which they were given.
    pub runs: Vec<Report>,
}

impl Several {
    pub fn page(&self) -> Page {
        let brief = |report: &Report| {
            super::outcome(&Report { workspace: None, record: None, ..report.clone() })
        };
        Page::default().sections(self.runs.iter().map(brief))
    }

    /// The worst of the runs' own answers.
    pub fn answer(&self) -> Answer {
        let own =
            |run: &Report| if run.failure.is_some() { Answer::CouldNot } else { run.answer() };
        let is_given = |answer: &Answer| self.runs.iter().any(|run| own(run) == *answer);
        [Answer::CouldNot, Answer::No, Answer::Waiting]
            .into_iter()
            .find(is_given)
            .unwrap_or(Answer::Yes)
    }
}
