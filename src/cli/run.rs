//! `selfdex run`

use anyhow::Result;

use super::{Session, approve, attend, gate, hunt, plan, terminal};
use crate::contract::{Attempt, Channel, Via};
use crate::plan::{Plan, Request, Source, Terms};
use crate::run::{Answer, Move, NextStep, Run, Shipping, Stage, drive, preflight};
use crate::sys::Problem;
use crate::view;

/// Run an approved contract up to the gate. With no id: plan, approve, run and commit, step by step
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex run\n  selfdex run 3fa9\n  selfdex run --agent manual --task \"Reword the intro\" --write README.md"
)]
pub struct Args {
    /// The contract's id, or the start of it
    #[arg(conflicts_with_all = plan::Flags::ids())]
    id: Option<String>,
    /// Return once it has started, and go on in the background
    #[arg(long, requires = "id")]
    background: bool,
    /// Start although another run's CI is red or pending
    #[arg(long)]
    despite_ci: bool,
    #[command(flatten)]
    flags: plan::Flags,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let Some(id) = self.id else {
            return lead_through(session, self.flags, self.despite_ci);
        };
        let run = session.find(&id)?;
        if self.despite_ci
            && let Err(refusal) = waive_ci(session, &run)
        {
            return session.conclude(&run, Err(refusal));
        }
        if self.background {
            return session.detach(&run, Move::Run);
        }
        if let Err(unapproved) = run.require_approval() {
            return session.conclude(&run, Err(unapproved.into()));
        }
        attend::go_on(session, &run, drive::start, None)
    }
}

fn waive_ci(session: &Session, run: &Run) -> Attempt<()> {
    Channel::open(Via::Flag, &session.context.env)?;
    if run.state.stage == Stage::Approved {
        session.take(run)?.ship(Shipping::DespiteCi(Via::Flag))?;
    }
    Ok(())
}

fn lead_through(session: &Session, flags: plan::Flags, despite_ci: bool) -> Result<Answer> {
    let is_across_projects = flags.is_across_projects();
    let request = flags.request(session)?;
    let mut plan = plan::make(session, &request, is_across_projects)?;
    let may_hunt = plan.calls_for_a_hunt()
        && matches!(request.source, Source::Best)
        && !is_across_projects
        && terminal::channel(false, &session.context.env).is_ok();
    if may_hunt && wants_a_hunt(session, &plan)? {
        let Request { project, terms, .. } = request.clone();
        let terms = Terms { write: Vec::new(), proof: None, allow: Vec::new(), ..terms };
        let hunt = crate::hunt::Request { project, terms, ..Default::default() };
        let (run, approval) = hunt::approved(session, &hunt, false, Vec::new())?;
        if approval.is_err() {
            return session.conclude(&run, approval);
        }
        let answer = hunt::go_on(session, &run)?;
        if session.find(run.id().as_str())?.report().next_step != Some(NextStep::Plan) {
            return Ok(answer);
        }
        terminal::forget_typeahead();
        plan = plan::make(session, &request, false)?;
    }
    let Some(stored) = plan.stored.clone() else {
        return plan::print(session, &plan, None);
    };
    session.meter.finish();
    session.out.show(&view::plan(&plan, false));
    let mut run = Run::latest(&session.context.home, stored)?;
    let approval = (|| {
        let channel = terminal::channel(false, &session.context.env)?;
        if let Some(cause) = &plan.not_saved {
            let next_step = "Point SELFDEX_HOME at a folder that you can write.";
            return Err(Problem::new(cause, next_step).into());
        }
        if !run.state.is_open() {
            preflight::check(&run, &session.context)?;
            run = approve::obtain(session, &run, channel, Vec::new())?;
        }
        if despite_ci {
            waive_ci(session, &run)?;
        }
        Ok(())
    })();
    if approval.is_err() {
        return session.conclude(&run, approval);
    }
    attend::go_on(session, &run, drive::start, Some(&gate::Options::default()))
}

fn wants_a_hunt(session: &Session, plan: &Plan) -> Result<bool> {
    session.meter.finish();
    let found = if plan.stored.is_some() { "only tidying to do" } else { "nothing worth doing" };
    let question = format!("Reading found {found}. See the terms of a hunt for bugs?");
    terminal::confirm(&question, &session.context.stop)
}
