//! `selfdex plan`

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use super::Session;
use super::output::Format;
use super::terms::TermFlags;
use crate::contract::{Proof, WorkType, Zone};
use crate::plan::{self, Candidate, Plan, ProjectChoice, Request, Source, Terms};
use crate::run::{self, Answer};
use crate::store::Tasks;
use crate::sys::Problem;
use crate::view::{self, PlanJson};

/// The flags that do not go with a task that is given as a bare sentence.
pub const OTHER_SOURCES: [&str; 7] =
    ["task", "tasks", "issue", "candidate_index", "all", "signals", "github"];

/// Rank what is worth doing and freeze a contract for one task. Changes nothing in the project
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex plan\n  selfdex plan --task \"Accept an empty config file\"\n  selfdex plan --task \"Add a --quiet flag\" --on 3fa9 --write src/cli.rs tests"
)]
pub struct Args {
    /// A task in quotes, as for `--task`
    #[arg(value_name = "TASK", conflicts_with_all = OTHER_SOURCES)]
    sentence: Option<String>,
    #[command(flatten)]
    flags: Flags,
    /// Also write a record of the plan under the root
    #[arg(long)]
    record_run: bool,
    /// Show the reason for each score of one candidate
    #[arg(long, value_name = "ID", conflicts_with_all = ["record_run", "limit"])]
    explain: Option<String>,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
pub struct Flags {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with_all = ["project_id", "from"])]
    project_root: Option<PathBuf>,
    /// A project from the registry
    #[arg(long, value_name = "ID", conflicts_with = "from")]
    project_id: Option<String>,
    /// Rank across every project of the registry
    #[arg(long, conflicts_with_all = ["project_root", "project_id", "project_name", "task", "from", "write", "signals", "github", "issue", "explore"])]
    all: bool,
    /// The name under which its records are kept
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    project_name: Option<String>,
    /// How many candidates to list [default: 5]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Freeze the Nth candidate, counted from 1
    #[arg(long, value_name = "N", conflicts_with_all = ["task", "from"])]
    candidate_index: Option<usize>,
    /// Freeze a task of your own. Without `--write`, Selfdex proposes the boundary
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
    /// Freeze a file of slices, to be worked on side by side
    #[arg(long, value_name = "FILE", conflicts_with_all = ["task", "from", "candidate_index", "write", "all", "signals", "github", "issue", "explore"])]
    tasks: Option<PathBuf>,
    /// Start from an earlier contract and its edits; `--write` then widens its boundary
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// Start on another run's commit, or on a branch, tag or commit [default: HEAD]
    #[arg(long, value_name = "ID|REF", conflicts_with = "all")]
    on: Option<String>,
    /// Start from your uncommitted edits too, except secrets and ignored files
    #[arg(long, conflicts_with_all = ["on", "from", "all", "tasks", "split"])]
    with_changes: bool,

    /// Also read these reports: SARIF, JUnit XML, LCOV, Cobertura, or captured commands
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["task", "from", "issue"], help_heading = "Sources")]
    signals: Vec<PathBuf>,
    /// Also ask GitHub for red CI on the default branch, and for open bugs
    #[arg(long, conflicts_with_all = ["task", "from", "issue"], help_heading = "Sources")]
    github: bool,
    /// Freeze this GitHub issue as the task
    #[arg(long, value_name = "N", conflicts_with_all = ["task", "from", "candidate_index"], help_heading = "Sources")]
    issue: Option<u64>,
    /// Pay the agent to propose tasks, or with `--task` or `--issue`, the boundary
    #[arg(long, conflicts_with_all = ["from"], help_heading = "Sources")]
    explore: bool,
    /// With `--task` and `--explore`: have it propose slices
    #[arg(long, requires_all = ["task", "explore"], conflicts_with = "write", help_heading = "Sources")]
    split: bool,

    /// A file, folder or glob that may be changed, relative to the project root
    #[arg(long, value_name = "PATH", num_args = 1.., help_heading = "Contract")]
    write: Vec<String>,
    /// repair, hardening, improvement, capability, automation or direction
    #[arg(long = "type", value_name = "TYPE", help_heading = "Contract")]
    work_type: Option<WorkType>,
    /// Open a zone: secrets, deploy, database, dependencies, tests, agent-config or unconfined
    #[arg(long, value_name = "ZONE", num_args = 1.., help_heading = "Contract")]
    allow: Vec<Zone>,
    /// checks, red-green, finding-gone or mutation
    #[arg(long, help_heading = "Contract")]
    proof: Option<Proof>,
    /// Who works: codex, claude, gemini, manual, or an agent from config.toml [default: its route there, else codex]
    #[arg(long, help_heading = "Contract")]
    agent: Option<String>,
    /// Who reviews [default: its route in config.toml, else codex, or manual when the agent is manual]
    #[arg(long = "reviewer", value_name = "AGENT", help_heading = "Contract")]
    reviewers: Vec<String>,
    /// How often findings may go back to the worker [default: 2]
    #[arg(long, value_name = "N", help_heading = "Contract")]
    repairs: Option<u32>,
    #[command(flatten)]
    terms: TermFlags,
}

impl Args {
    pub fn run(mut self, session: &Session) -> Result<Answer> {
        self.flags.task = self.flags.task.or(self.sentence);
        if let Some(id) = self.explain {
            return explain(session, Flags { limit: Some(usize::MAX), ..self.flags }, &id);
        }
        let plan = self.flags.plan(session)?;
        let recorded = plan.stored.as_ref().filter(|_| self.record_run);
        let record =
            recorded.map(|stored| run::record_plan(&session.context, stored)).transpose()?;
        print(session, &plan, record)
    }
}

fn explain(session: &Session, flags: Flags, id: &str) -> Result<Answer> {
    #[derive(Serialize)]
    struct Explained<'a> {
        candidates: [&'a Candidate; 1],
        rank: usize,
    }
    let plan = flags.plan(session)?;
    let of_contract =
        session.find(id).ok().map(|run| run.stored.contract.task.origin.candidate.clone());
    let is_meant = |candidate: &Candidate| {
        candidate.id.starts_with(id) || Some(&candidate.id) == of_contract.as_ref()
    };
    let ranked = (1..).zip(&plan.candidates);
    let listed =
        ranked.flat_map(|(rank, listed)| listed.with_items().map(move |item| (rank, item)));
    let meant: Vec<(usize, &Candidate)> =
        listed.filter(|(_, candidate)| is_meant(candidate)).collect();
    let [(rank, candidate)] = meant[..] else {
        let cause =
            format!("{} of this plan's candidates have an id that starts with {id:?}", meant.len());
        bail!(Problem::new(cause, "Give one id from `selfdex plan`, with the same flags."));
    };
    session.out.done(&Explained { candidates: [candidate], rank }, &view::explain(candidate, rank))
}

pub fn print(session: &Session, plan: &Plan, record: Option<PathBuf>) -> Result<Answer> {
    session.meter.finish();
    let json = PlanJson::new(plan, record.as_ref())?;
    let mut page = view::plan(plan, true).code("Record", record.iter().map(|file| file.display()));
    if let (Format::Markdown, Some(prompt)) = (session.out.format, &json.prompt) {
        page = page.title("Handoff prompt").verbatim(prompt);
    }
    session.out.answer(&json, &page)?;
    Ok(if plan.questions.is_empty() { Answer::Yes } else { Answer::Waiting })
}

impl Flags {
    pub fn with_task(self, task: String) -> Self {
        Self { task: Some(task), ..self }
    }

    pub fn plan(self, session: &Session) -> Result<Plan> {
        let all = self.all;
        make(session, &self.request(session)?, all)
    }

    pub fn is_across_projects(&self) -> bool {
        self.all
    }

    pub fn request(self, session: &Session) -> Result<Request> {
        let source = match (self.from, self.task, self.candidate_index) {
            (Some(id), task, _) => run::carry_on(&session.context, &id, task)?,
            (None, Some(task), _) => Source::Task(task),
            (None, None, Some(place)) => Source::Ranked(place),
            (None, None, None) => match self.tasks {
                Some(file) => Source::Tasks(Tasks::read(&file)?),
                None => self.issue.map(Source::Issue).unwrap_or_default(),
            },
        };
        let project = ProjectChoice::new(self.project_root, self.project_id);
        let start = self.on.map(|name| run::start_on(&session.context, &project, &source, &name));
        Ok(Request {
            project,
            start: start.transpose()?,
            with_changes: self.with_changes,
            project_name: self.project_name,
            source,
            signals: self.signals,
            github: self.github,
            explore: self.explore,
            split: self.split,
            limit: self.limit.unwrap_or(5),
            lists_all: self.limit.is_some(),
            terms: Terms {
                work_type: self.work_type,
                write: self.write,
                allow: self.allow,
                agent: self.agent,
                reviewers: self.reviewers,
                proof: self.proof,
                repairs: self.repairs,
                ..self.terms.into()
            },
        })
    }
}

pub fn make(session: &Session, request: &Request, is_across_projects: bool) -> Result<Plan> {
    let (context, mut follow) = (&session.context, |activity| session.meter.follow(activity));
    super::scanning::watch(&context.scanned, || {
        if is_across_projects {
            plan::plan_all(context, request)
        } else {
            plan::plan_watched(context, request, &mut follow)
        }
    })
}
