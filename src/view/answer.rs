//! Answers that more than one front end gives, each as JSON and as a page.

use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::job::Jobs;
use super::page::{Line, Page};
use crate::contract::{Agent, Approval, Frozen, Revision, SCHEMA_VERSION};
use crate::run::{Account, Leftovers, Report, Round, Run, Stage, Step, handoff, listing};
use crate::store::{Campaign, Context, LatestRun, Registered, Registry, Root, Whereabouts};

#[derive(Serialize, JsonSchema)]
pub struct Versioned<'a, T> {
    schema_version: u32,
    #[serde(flatten)]
    answer: &'a T,
}

impl<'a, T> Versioned<'a, T> {
    pub fn new(answer: &'a T) -> Self {
        Self { schema_version: SCHEMA_VERSION, answer }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Shown<'a> {
    /// The agent's own word on its last turn, which Selfdex has not verified.
    account: Option<Account>,
    revisions: &'a [Revision],
    #[serde(flatten)]
    pub report: Report,
    contract: &'a Frozen,
    approval: Option<&'a Approval>,
    pub rounds: &'a [Round],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

impl<'a> Shown<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self {
            account: run.account(),
            revisions: &run.state.revisions,
            report: run.report(),
            contract: &run.stored.contract,
            approval: run.state.approval.as_ref().map(|(approval, _)| approval),
            rounds: &run.state.rounds,
            diff: None,
            log: None,
        }
    }

    pub fn page(&self, run: &Run) -> Page {
        let no_change = "No change has been read from the workspace.";
        diff_or_log(self.diff.as_deref(), self.log.as_deref(), no_change)
            .unwrap_or_else(|| super::details(run))
    }
}

/// `None` if neither was asked for.
pub(super) fn diff_or_log(diff: Option<&str>, log: Option<&str>, no_change: &str) -> Option<Page> {
    match diff {
        Some("") => Some(Page::default().patch(no_change)),
        Some(patch) => Some(Page::default().patch(patch)),
        None => Some(Page::default().verbatim(log?.trim_start())),
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    pub runs: Vec<Report>,
    /// Recent runs here whose commit is only on its own branch, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmerged: Vec<Report>,
    pub latest_run: Option<LatestRun>,
    pub unreadable: Vec<String>,
    /// Present when `selfdex clean` would free a lot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leftovers: Option<Leftovers>,
    #[serde(flatten)]
    pub jobs: Jobs,
    #[serde(skip)]
    pub(super) whereabouts: Whereabouts,
}

impl Overview {
    pub fn load(context: &Context, wanted: impl Fn(&Run) -> bool) -> Result<Self> {
        let (runs, unreadable) = listing::all_open(&context.home)?;
        Ok(Self {
            runs: (runs.iter().filter(|run| wanted(run)).map(Run::report)).collect(),
            unmerged: Vec::new(),
            latest_run: Campaign::load(&context.root())?.latest_run,
            unreadable: (unreadable.iter().map(|error| format!("{error:#}"))).collect(),
            leftovers: Leftovers::if_large(&context.home)?,
            jobs: Jobs::default(),
            whereabouts: context.whereabouts(None),
        })
    }

    pub fn with_unmerged(mut self, context: &Context) -> Result<Self> {
        self.unmerged = listing::unmerged(&context.home)?.iter().rev().map(Run::report).collect();
        Ok(self)
    }

    pub fn with_jobs(mut self, context: &Context, all: bool) -> Result<Self> {
        self.jobs = Jobs::load(context, Path::new("."), all)?;
        self.unreadable.append(&mut self.jobs.unreadable);
        Ok(self)
    }

    pub fn page(&self) -> Page {
        let leftovers =
            self.leftovers.iter().map(|held| format!("{held}. `selfdex clean` frees them."));
        let to_merge = self.unmerged.iter().map(|run| {
            let title = run.title.as_deref().unwrap_or_default();
            format!("selfdex gate {} --merge  # {title}", run.id.short())
        });
        super::run::overview(self)
            .code("To merge", to_merge)
            .gap()
            .append(self.jobs.page())
            .gap()
            .alerts("Disk", leftovers)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Projects {
    pub projects: Vec<Registered>,
}

impl Projects {
    pub fn load(root: &Root) -> Result<Self> {
        let projects = Registry::load(root)?.projects;
        Ok(Self { projects })
    }

    pub fn page(&self, root: &Root) -> Page {
        if self.projects.is_empty() {
            return Page::titled("No project is registered")
                .code("Next", ["selfdex projects add DIR"]);
        }
        Page::default().sections(self.projects.iter().map(|project| {
            let dir = project.dir(root);
            let missing = (!dir.is_dir()).then(|| Line::alert("This folder does not exist."));
            Page::titled(&project.project_id)
                .field("Path", [Line::code(dir.display())].into_iter().chain(missing))
                .list("Role", (!project.role.is_empty()).then_some(&project.role))
                .list("Notes", &project.verification)
        }))
    }
}

#[derive(Serialize)]
pub struct Handoff {
    #[serde(flatten)]
    pub report: Report,
    prompt: String,
}

impl Handoff {
    /// `None` unless the work is now a person's.
    pub fn of(run: &Run) -> Result<Option<Self>> {
        if !matches!(run.state.stage, Stage::HandedOver(_)) {
            return Ok(None);
        }
        let prompt = match run.state.stage.step() {
            Step::Slices => handoff::slice_prompts(run)?.join("\n---\n\n"),
            _ if run.stored.contract.agent == Agent::Manual => handoff::prompt(run)?,
            _ => return Ok(None),
        };
        Ok(Some(Self { report: run.report(), prompt }))
    }

    pub fn page(&self) -> Page {
        let prompt = Page::default().verbatim(&self.prompt);
        Page::titled("Handoff prompt").sections([prompt, super::outcome(&self.report)])
    }
}
