//! From a request to the frozen contract of a hunt. It only reads the project.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::leads::{self, Aim, Coverage, Leads};
use crate::analysis::Files;
use crate::contract::{Agent, Boundary, Frozen, Hunt, Origin, Proof, WorkType};
use crate::lang::Class;
use crate::lang::api::runners::one_file;
use crate::plan::{self, Candidate, Project, ProjectChoice, Terms};
use crate::run::{Run, Status, listing};
use crate::store::{Config, Context, Memory, StoredContract};
use crate::sys::Problem;
use crate::sys::text::count;

/// About as much as a model reads with care in one turn.
const LINES_PER_AGENT: u32 = 3000;
const MAX_AGENTS: usize = 8;
/// How many of the latest runs, of all projects, are searched for earlier hunts.
const MAX_RUNS: usize = 200;
const MAX_KNOWN: usize = 30;
/// The guard refuses other edits early. Only the test files that a finding names are ever taken.
const TEST_PLACES: [&str; 4] =
    ["**/*{test,Test,spec,Spec}*", "**/*{test,Test,spec,Spec}*/", "**/t/", Hunt::ANSWER_FILE];

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub project: ProjectChoice,
    /// Files, folders or globs, relative to the project root. None means everywhere.
    pub paths: Vec<String>,
    pub since: Option<String>,
    /// Whether to try the open bug reports.
    pub github: bool,
    pub issues: Vec<u64>,
    /// Those who share the leads with the agent of `terms`.
    pub other_agents: Vec<String>,
    pub terms: Terms,
}

/// A hunt that waits for approval.
pub struct Prepared {
    pub run: Run,
    pub notes: Vec<String>,
}

/// Where a hunt would read.
pub fn aim(context: &Context, request: &Request) -> Result<Leads> {
    aim_at(context, &Project::load(context, &request.project, None)?, request)
}

/// Freezes the contract and saves it.
pub fn prepare(context: &Context, request: &Request) -> Result<Prepared> {
    let project = Project::load(context, &request.project, None)?;
    let Leads { leads, mut notes } = aim_at(context, &project, request)?;
    let next_step =
        "Name other paths or an earlier `--since`, or give a task with `selfdex plan --task`.";
    ensure!(!leads.is_empty(), Problem::new("there is no source code to hunt in", next_step));
    if !project.target.uncommitted(&context.env)?.is_empty() {
        notes.push("The hunt reads the latest commit, without your uncommitted edits.".to_owned());
    }

    // The files of the leads decide which setup and checks are detected.
    let files = Vec::from_iter(leads.iter().map(|lead| lead.path.clone()).unique());
    let place = if request.paths.is_empty() {
        project.identity.id.clone()
    } else {
        request.paths.join(", ")
    };
    let mut task = Candidate::requested(
        &format!("Hunt for bugs in {place}"),
        WorkType::Hardening,
        &files,
        true,
        false,
    );
    (task.detector, task.proof, task.non_goals) =
        (Origin::HUNT.to_owned(), Proof::Checks, Vec::new());
    let terms = Terms { repairs: Some(1), ..request.terms.clone() };
    let mut stored = plan::freeze(context, &project, &task, None, &terms)?;
    let mut contract = (*stored.contract).clone();
    require_runner(&contract.checks, &project.files)?;

    let reports = if request.github || !request.issues.is_empty() {
        plan::bug_reports(context, &project.target, &request.issues, request.github)?
    } else {
        Vec::new()
    };
    let bugs = Memory::of(&context.home, &project.identity.location).bugs()?;
    contract.hunt = Some(Hunt {
        other_agents: other_agents(context, request, &contract.agent, files.len())?,
        leads,
        reports,
        known: bugs.into_iter().map(|bug| bug.title).tail(MAX_KNOWN).collect(),
        has_given_setup: !terms.setup.is_empty(),
        has_given_checks: !terms.checks.is_empty(),
    });
    contract.write = Boundary::new(TEST_PLACES)?;
    contract.non_goals.clear();
    stored.contract = Frozen::new(&contract)?;
    stored.selection = task.title;
    stored.save(&context.home)?;
    Ok(Prepared { run: Run::latest(&context.home, stored)?, notes })
}

fn aim_at(context: &Context, project: &Project, request: &Request) -> Result<Leads> {
    let agents = request.other_agents.len() + 1;
    let cause = format!("a hunt has at most {MAX_AGENTS} agents");
    ensure!(agents <= MAX_AGENTS, Problem::new(cause, "Name fewer, and hunt again afterwards."));
    let aim = Aim {
        paths: request.paths.clone(),
        since: request.since.clone(),
        max_lines: LINES_PER_AGENT * agents as u32,
        already_read: already_read(context, project)?,
    };
    leads::find(context, project, &aim)
}

/// The leads of the project's finished hunts. One whose commit is gone has read nothing that is left.
fn already_read(context: &Context, project: &Project) -> Result<Coverage> {
    let mut coverage = Coverage::default();
    for run in listing::recent(&context.home)?.take(MAX_RUNS) {
        let StoredContract { contract, project_dir, .. } = &run.stored;
        if let Some((hunt, base)) = contract.hunt.as_ref().zip(contract.base.as_ref())
            && *project_dir == project.target.dir
            && run.status() == Status::Completed
            && let Ok(files) = Files::at_tree(&project.target, base)
        {
            coverage.add(&files, &hunt.leads);
        }
    }
    Ok(coverage)
}

fn other_agents(
    context: &Context,
    request: &Request,
    first: &Agent,
    files: usize,
) -> Result<Vec<Agent>> {
    let config = Config::load(context)?;
    let others: Vec<Agent> =
        request.other_agents.iter().map(|name| config.agent(name)).try_collect()?;
    if !others.is_empty() && others.iter().chain([first]).contains(&Agent::Manual) {
        bail!(Problem::new("`manual` cannot share a hunt", "Give it as the only `--agent`."));
    }
    let cause = format!(
        "the leads are in {}, too few for {} agents",
        count(files, "file"),
        others.len() + 1
    );
    ensure!(others.len() < files, Problem::new(cause, "Name fewer agents."));
    Ok(others)
}

/// Without a command that runs tests, no finding could be reproduced.
fn require_runner(checks: &[String], files: &Files) -> Result<(), Problem> {
    let has_tests = files.paths().any(|file| Class::of(Path::new(file)) == Class::Test);
    if checks.iter().any(|check| has_tests || one_file::starts_a_runner(check)) {
        return Ok(());
    }
    Err(Problem::new(
        "the project has no test runner, so no finding could be reproduced",
        "Name one with `--check CMD`, or make setting one up the task: `selfdex run --task \"Set up a test runner, with one first test\" --write . --allow dependencies tests`.",
    ))
}
