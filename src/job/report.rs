//! Where a job stands and what it found, in the shape that scripts rely on.

use std::path::PathBuf;

use chrono::{DateTime, FixedOffset, Local};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Answered, Job, Request, Reviewed};
use crate::contract::{keywords, secret};
use crate::review::Verdict;
use crate::run::{Answer, Failure, Status};
use crate::sys::{fs, text};

const PROGRESS_LINES: usize = 4;

keywords! {
    pub enum Kind {
        Review = "review",
        Ask = "ask",
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Report {
    /// `None` for a review by the rules alone, which is not kept.
    pub id: Option<String>,
    pub kind: Kind,
    pub status: Status,
    #[serde(flatten)]
    pub reviewed: Option<Reviewed>,
    #[serde(flatten)]
    pub answered: Option<Answered>,
    #[serde(flatten)]
    pub failure: Option<Failure>,
    pub title: String,
    pub project: PathBuf,
    pub agents: Vec<String>,
    pub created: DateTime<FixedOffset>,
    pub seconds: u64,
    pub tokens: u64,
    /// The last things that an open job did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub progress: Vec<String>,
    /// The command that goes on from here.
    pub next: Option<String>,
}

impl Job {
    pub fn report(&self) -> Report {
        let (record, status, id) = (&self.record, self.status(), self.id());
        let (kind, label) = match &record.request {
            Request::Review(review) if review.by_stop_gate => (Kind::Review, "Review at a stop"),
            Request::Review(review) if review.adversarial => (Kind::Review, "Adversarial review"),
            Request::Review(_) => (Kind::Review, "Review"),
            Request::Ask(_) => (Kind::Ask, "Question"),
        };
        let words = secret::mask(record.request.words());
        let title = match words.trim().lines().next() {
            Some(line) => format!("{label}: {}", text::clip(line, 70)),
            None => label.to_owned(),
        };
        let log = self.is_moving().then(|| fs::read_text(&self.lifecycle().log_file()).ok()?);
        let progress = text::tail(&log.flatten().unwrap_or_default(), PROGRESS_LINES);
        let until = if self.is_moving() { Local::now().fixed_offset() } else { self.updated() };
        Report {
            id: Some(id.to_owned()),
            kind,
            status,
            reviewed: record.reviewed.clone(),
            answered: record.answered.clone(),
            failure: record.failure.clone(),
            title,
            project: record.checkout.clone(),
            agents: (record.request.routes().iter())
                .map(|route| route.agent.name().to_owned())
                .collect(),
            created: record.created,
            seconds: u64::try_from((until - record.created).num_seconds()).unwrap_or(0),
            tokens: record.tokens,
            progress: (progress.lines().filter_map(|line| line.get("-- ".len()..)))
                .map(str::to_owned)
                .collect(),
            next: match status {
                Status::Open => Some(format!("selfdex status {id} --wait")),
                Status::Failed | Status::Interrupted => Some(format!("selfdex resume {id}")),
                _ => None,
            },
        }
    }
}

impl Report {
    pub fn unkept(project: PathBuf, reviewed: Reviewed) -> Self {
        Self {
            id: None,
            kind: Kind::Review,
            status: Status::Completed,
            reviewed: Some(reviewed),
            answered: None,
            failure: None,
            title: "Review by the rules".to_owned(),
            project,
            agents: Vec::new(),
            created: Local::now().fixed_offset(),
            seconds: 0,
            tokens: 0,
            progress: Vec::new(),
            next: None,
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.reviewed.as_ref()?.verdict
    }

    /// A review that was cut short has not approved.
    pub fn answer(&self) -> Answer {
        match (self.status, self.verdict()) {
            (Status::Completed, Some(Verdict::NeedsAttention)) => Answer::No,
            (Status::Completed, _) => Answer::Yes,
            (Status::Open, _) => Answer::Waiting,
            _ => Answer::CouldNot,
        }
    }
}
