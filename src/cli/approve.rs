//! `selfdex approve`

use anyhow::Result;

use super::{Session, terminal};
use crate::contract::{Approval, Attempt, Channel, Code, Finding, Zone};
use crate::run::{Answer, Run, preflight};
use crate::view;

/// Read a contract and approve it for one run
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex approve 3fa9\n  selfdex approve 3fa9 --yes --allow dependencies"
)]
pub struct Args {
    /// The contract's id, or the start of it [default: the latest plan here; with --yes, the only one]
    id: Option<String>,
    /// Approve without being asked, from a script of your own
    #[arg(long)]
    yes: bool,
    /// Confirm a hard approval zone that the contract opens
    #[arg(long, value_name = "ZONE", num_args = 1..)]
    allow: Vec<Zone>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let mut run = session.find(&session.waiting_plan(self.id, !self.yes)?)?;
        let attempt = (|| {
            preflight::require_base(&run)?;
            session.out.show(&view::approval(&run.stored));
            let channel = terminal::channel(self.yes, &session.context.env)?;
            if !run.state.is_open() {
                run = obtain(session, &run, channel, self.allow)?;
            }
            Ok(())
        })();
        session.conclude(&run, attempt)
    }
}

/// Asks, unless the flag has answered already. The contract must be on the screen.
pub fn obtain(
    session: &Session,
    run: &Run,
    channel: Channel,
    mut zones: Vec<Zone>,
) -> Attempt<Run> {
    let (contract, stop) = (&run.stored.contract, &session.context.stop);
    let consent = channel.ask(|| -> Attempt<()> {
        let declined = Finding::new(Code::NotApproved, "You did not approve it.");
        if !terminal::confirm(&format!("Approve contract {}?", contract.id().short()), stop)? {
            return Err(declined.into());
        }
        for zone in contract.allow.iter().filter(|zone| !zones.contains(zone)).collect::<Vec<_>>() {
            if terminal::line(&format!("Type \"{zone}\" to open that zone:"), stop)?
                != zone.as_str()
            {
                return Err(declined.into());
            }
            zones.push(*zone);
        }
        Ok(())
    })?;
    let approval = Approval::grant(contract, consent, &zones)?;
    let mut locked = session.take(run)?;
    locked.approve(approval)?;
    Ok(locked.clone())
}
