//! A review or a question as a job, and the list of them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::answer::diff_or_log;
use super::page::{Line, Page};
use super::review;
use super::stop_gate::GateState;
use crate::contract::Route;
use crate::job::{Answered, Job, Kind, Report};
use crate::review::Verdict;
use crate::run::Status;
use crate::store::Context;
use crate::sys::Repo;

const RECENT: usize = 8;
/// An open job has changed lately, so it is among these.
const LOOKED_AT: usize = 200;

pub fn job(report: &Report) -> Page {
    let verdict =
        |verdict: Verdict| Line::alert_if(verdict != Verdict::Approve, verdict.to_string());
    Page::titled(&report.title)
        .field("Verdict", report.verdict().map(verdict))
        .append(report.reviewed.as_ref().map(review::reviewed).unwrap_or_default())
        .append(report.answered.as_ref().map(answer).unwrap_or_default())
        .alerts("Error", report.failure.iter().flat_map(super::run::failure))
        .gap()
        .list("Job", report.id.is_some().then(|| standing(report)))
        .field("Progress", report.progress.iter().cloned().map(Line::Quote))
        .code("Next", &report.next)
}

fn answer(answered: &Answered) -> Page {
    let evidence = answered.evidence.iter().map(|evidence| {
        let line = evidence.line.map(|line| format!(":{line}")).unwrap_or_default();
        if evidence.place_exists {
            Line::Prose(format!("{}{line}: {}", evidence.file, evidence.note))
        } else {
            Line::Alert(format!("{}{line}, which does not exist: {}", evidence.file, evidence.note))
        }
    });
    Page::default().verbatim(&answered.answer).gap().field("Evidence", evidence)
}

fn standing(report: &Report) -> String {
    let state = match report.status {
        Status::Open => "is running",
        Status::Interrupted => "was interrupted",
        Status::Stopped => "was cancelled",
        Status::Completed => "is completed",
        Status::Failed | Status::Blocked => "has failed",
    };
    let mut facts = vec![format!("{} {state}", report.id.as_deref().unwrap_or_default())];
    facts.extend((!report.agents.is_empty()).then(|| report.agents.join(" and ")));
    let took = humantime::format_duration(Duration::from_secs(report.seconds));
    facts.extend((report.seconds > 0).then(|| took.to_string()));
    facts.extend((report.tokens > 0).then(|| format!("{} tokens", report.tokens)));
    facts.join(", ")
}

/// Who is about to be paid and sent the code, for a person's consent.
pub fn routes(project: &Path, routes: &[Route]) -> Page {
    let route = |route: &Route| {
        let mut facts = vec![route.agent.name().to_owned()];
        facts.extend(route.model.as_ref().map(|model| format!("model {model}")));
        facts.extend(route.effort.map(|effort| format!("effort {effort}")));
        facts.join(", ")
    };
    let cost = "Your account with each agent pays. It reads the project with its secrets masked, and changes nothing.";
    Page::default()
        .code("Project", [project.display()])
        .list("Agent", routes.iter().map(route))
        .prose("Cost", cost)
}

/// The open jobs, and the latest ones of the checkout at hand.
#[derive(Default, Serialize, JsonSchema)]
pub struct Jobs {
    pub jobs: Vec<Listed>,
    /// `None` while it is off.
    pub stop_gate: Option<GateState>,
    #[serde(skip)]
    pub unreadable: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Listed {
    id: Option<String>,
    kind: Kind,
    status: Status,
    verdict: Option<Verdict>,
    title: String,
    project: PathBuf,
    #[serde(skip)]
    standing: String,
}

impl Jobs {
    pub fn load(context: &Context, here: &Path, all: bool) -> Result<Self> {
        let (home, mut listing) = (&context.home, Self::default());
        if !home.jobs().exists() && !home.reviews().exists() {
            return Ok(listing);
        }
        let checkout = Repo::discover(here).ok().flatten();
        let mut room = RECENT;
        for job in Job::recent(home)?.take(if all { usize::MAX } else { LOOKED_AT }) {
            match job {
                Ok(job) if all || job.is_moving() => listing.jobs.push(Listed::of(job.report())),
                Ok(job)
                    if room > 0 && checkout.as_ref().is_none_or(|checkout| job.is_in(checkout)) =>
                {
                    room -= 1;
                    listing.jobs.push(Listed::of(job.report()));
                }
                Ok(_) => {}
                Err(error) => listing.unreadable.push(format!("{error:#}")),
            }
        }
        match checkout.map(|checkout| GateState::load(context, &checkout)) {
            Some(Ok(state)) => listing.stop_gate = state.on.then_some(state),
            Some(Err(error)) => listing.unreadable.push(format!("{error:#}")),
            None => {}
        }
        Ok(listing)
    }

    pub fn page(&self) -> Page {
        let jobs = self.jobs.iter().map(|job| {
            let verdict = job.verdict.map(|verdict| format!(": {verdict}")).unwrap_or_default();
            Page::titled(&job.title).prose("Job", format!("{}{verdict}", job.standing))
        });
        Page::default().sections(jobs).gap().list("Stop gate", &self.stop_gate)
    }
}

impl Listed {
    fn of(report: Report) -> Self {
        Self {
            standing: standing(&report),
            verdict: report.verdict(),
            id: report.id,
            kind: report.kind,
            status: report.status,
            title: report.title,
            project: report.project,
        }
    }
}

/// A job with its diff or its log, if one was asked for.
#[derive(Serialize)]
pub struct ShownJob {
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

impl ShownJob {
    pub fn page(&self) -> Page {
        let no_change = "This job has shown no change to a reviewer.";
        diff_or_log(self.diff.as_deref(), self.log.as_deref(), no_change)
            .unwrap_or_else(|| job(&self.report))
    }
}
