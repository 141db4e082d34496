//! The answer of a command that was given several runs.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::page::Page;
use crate::run::{Answer, NextStep, Report};

#[derive(Serialize, JsonSchema)]
pub struct Several {
    /// In the order in which they were given.
    pub runs: Vec<Report>,
}

impl Several {
    pub fn page(&self) -> Page {
        let can_start = |report: &Report| {
            report.next_step == Some(NextStep::Run)
                && report.findings.is_empty()
                && report.failure.is_none()
        };
        let brief = |report: &Report| {
            let next = report.next.clone().filter(|_| !can_start(report));
            super::outcome(&Report { workspace: None, record: None, next, ..report.clone() })
        };
        let ids = self.runs.iter().filter(|run| can_start(run)).map(|run| run.id.short()).join(" ");
        let start = (!ids.is_empty()).then(|| format!("selfdex run {ids}"));
        Page::default().sections(self.runs.iter().map(brief)).gap().code("Next", start)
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
