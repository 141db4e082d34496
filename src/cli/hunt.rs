//! `selfdex hunt`

use std::path::PathBuf;

use anyhow::Result;

use super::terms::TermFlags;
use super::{Session, approve, scanning, terminal};
use crate::contract::{Attempt, Zone};
use crate::hunt::{self, Prepared, Request};
use crate::plan::{ProjectChoice, Terms};
use crate::run::{Answer, Move, Run, Stage, drive, preflight};
use crate::view::{self, AimJson};

/// Pay an agent to look for bugs, and keep those that Selfdex reproduces. Changes nothing in the project
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex hunt\n  selfdex hunt --dry-run\n  selfdex hunt src/export --agent claude --reviewer codex\n  selfdex hunt --since v1.4.0"
)]
pub struct Args {
    /// Hunt only in these files, folders or globs, relative to the project root
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// List the leads, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Start without being asked, from a script of your own
    #[arg(long)]
    yes: bool,
    /// Return once it has started, and go on in the background
    #[arg(long, conflicts_with = "dry_run")]
    background: bool,
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with = "project_id")]
    project_root: Option<PathBuf>,
    /// A project from the registry
    #[arg(long, value_name = "ID")]
    project_id: Option<String>,

    /// Hunt only in what has changed since this commit, tag or branch
    #[arg(long, value_name = "REF", help_heading = "Sources")]
    since: Option<String>,
    /// Also try to reproduce the open bug reports on GitHub
    #[arg(long, help_heading = "Sources")]
    github: bool,
    /// Also try to reproduce this GitHub issue
    #[arg(long = "issue", value_name = "N", help_heading = "Sources")]
    issues: Vec<u64>,

    /// Who hunts: codex, claude, gemini, manual, or an agent from config.toml. Several share the leads
    #[arg(long = "agent", value_name = "AGENT", help_heading = "Contract")]
    agents: Vec<String>,
    /// Who argues the maintainer's side [default: as for `plan`]
    #[arg(long = "reviewer", value_name = "AGENT", help_heading = "Contract")]
    reviewers: Vec<String>,
    /// Confirm `unconfined`, where no full sandbox starts
    #[arg(long, value_name = "ZONE", help_heading = "Contract")]
    allow: Vec<Zone>,
    #[command(flatten)]
    terms: TermFlags,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let mut agents = self.agents.into_iter();
        let terms = Terms { agent: agents.next(), reviewers: self.reviewers, ..self.terms.into() };
        let request = Request {
            project: ProjectChoice::new(self.project_root, self.project_id),
            paths: self.paths,
            since: self.since,
            github: self.github,
            issues: self.issues,
            other_agents: agents.collect(),
            terms,
        };
        let context = &session.context;
        if self.dry_run {
            let aimed = scanning::watch(&context.scanned, || hunt::aim(context, &request))?;
            let json = AimJson { leads: &aimed.leads, notes: &aimed.notes };
            return session.out.done(&json, &view::aim(&json));
        }
        match approved(session, &request, self.yes, self.allow)? {
            (run, Err(refusal)) => session.conclude(&run, Err(refusal)),
            (run, Ok(())) if self.background => session.detach(&run, Move::Run),
            (run, Ok(())) => go_on(session, &run),
        }
    }
}

/// Shows the hunt's terms, and asks for its approval unless it is open already.
pub fn approved(
    session: &Session,
    request: &Request,
    yes: bool,
    zones: Vec<Zone>,
) -> Result<(Run, Attempt<()>)> {
    let context = &session.context;
    let Prepared { mut run, notes } =
        scanning::watch(&context.scanned, || hunt::prepare(context, request))?;
    session.out.show(&view::approval(&run.stored).list("Note", notes));
    let attempt = (|| {
        let channel = terminal::channel(yes, &context.env)?;
        if !run.state.is_open() {
            preflight::check(&run, context)?;
            approve::obtain(session, &mut run, channel, zones)?;
        }
        Ok(())
    })();
    Ok((run, attempt))
}

pub fn go_on(session: &Session, run: &Run) -> Result<Answer> {
    let mut run = session.take(run)?;
    let attempt = match run.state.stage {
        Stage::HandedOver(_) => Ok(()),
        _ => drive::resume(&mut run),
    };
    super::attend::hand_back(session, &run, attempt)
}
