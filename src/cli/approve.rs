//! `selfdex approve`

use anyhow::Result;
use itertools::Itertools;

use super::{Session, terminal};
use crate::contract::{Approval, Attempt, Channel, Code, Finding, Zone};
use crate::plan;
use crate::run::{Answer, Failure, Run, preflight, queue};
use crate::view::{self, Page, Several};

/// Read a contract and approve it for one run
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex approve 3fa9\n  selfdex approve 3fa9 b71c\n  selfdex approve 3fa9 --yes --allow dependencies"
)]
pub struct Args {
    /// Each contract's id, or the start of it [default: the latest plan here; with --yes, the only one]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Approve without being asked, from a script of your own
    #[arg(long)]
    yes: bool,
    /// Confirm a hard approval zone that the contract opens
    #[arg(long, value_name = "ZONE", num_args = 1..)]
    allow: Vec<Zone>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        if self.ids.len() < 2 {
            let id = session.waiting_plan(self.ids.first().cloned(), !self.yes)?;
            let mut run = session.find(&id)?;
            let attempt = self.approve(session, &mut run);
            return session.conclude(&run, attempt);
        }
        let runs: Vec<Run> = self.ids.iter().map(|id| session.find(id)).try_collect()?;
        let mut reports = Vec::new();
        for mut run in runs {
            let attempt = self.approve(session, &mut run);
            session.context.stop.check()?;
            let report = queue::report(&session.context, &run, attempt);
            reports.push(session.in_chosen_root(&run, report));
        }
        session.out.several(&Several { runs: reports })
    }

    fn approve(&self, session: &Session, run: &mut Run) -> Attempt<()> {
        preflight::require_base(run)?;
        session.out.show(&view::approval(&run.stored));
        let channel = terminal::channel(self.yes, &session.context.env)?;
        if run.state.is_open() { Ok(()) } else { obtain(session, run, channel, self.allow.clone()) }
    }
}

/// Asks, unless the flag has answered already. The contract must be on the screen. If the person
/// edits its boundary, `run` becomes that of the new contract.
pub fn obtain(
    session: &Session,
    run: &mut Run,
    channel: Channel,
    mut zones: Vec<Zone>,
) -> Attempt<()> {
    let consent = channel.ask(|| -> Attempt<()> {
        let declined = Finding::new(Code::NotApproved, "You did not approve it.");
        if !agrees(session, run)? {
            return Err(declined.into());
        }
        let opened = run.stored.contract.allow.iter();
        for zone in opened.filter(|zone| !zones.contains(zone)).collect::<Vec<_>>() {
            let question = format!("Type \"{zone}\" to open that zone:");
            if terminal::line(&question, &session.context.stop)? != zone.as_str() {
                return Err(declined.into());
            }
            zones.push(*zone);
        }
        Ok(())
    })?;
    let approval = Approval::grant(&run.stored.contract, consent, &zones)?;
    let mut locked = session.take(run)?;
    locked.approve(approval)?;
    *run = locked.clone();
    Ok(())
}

fn agrees(session: &Session, run: &mut Run) -> Result<bool> {
    let may_edit = plan::has_editable_boundary(&run.stored.contract);
    let offer = if may_edit { " Type e to edit the boundary." } else { "" };
    loop {
        let question = format!("Approve contract {}?{offer} [y/N]", run.id().short());
        match terminal::line(&question, &session.context.stop)?.as_str() {
            "e" | "edit" if may_edit => edit_boundary(session, run)?,
            answer => return Ok(matches!(answer, "y" | "yes")),
        }
    }
}

/// An edit that cannot be used is explained, and leaves the contract as it was.
fn edit_boundary(session: &Session, run: &mut Run) -> Result<()> {
    let context = &session.context;
    let edit =
        terminal::words("+PATH adds, -PATH removes, plain paths replace all:", &context.stop)?;
    session.out.show(&match plan::rebound(context, &run.stored, &edit) {
        Ok((stored, notes)) => {
            *run = Run::latest(&context.home, stored)?;
            view::approval(&run.stored).list("Note", notes)
        }
        Err(error) => Page::default().alerts("Unchanged", view::failure(&Failure::from(&error))),
    });
    Ok(())
}
