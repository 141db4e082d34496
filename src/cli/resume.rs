//! `selfdex resume`

use anyhow::Result;

use super::Session;
use crate::job::Found;
use crate::run::{Answer, Move, NextStep, drive};

/// Go on with a run that is blocked, interrupted or red in CI, or do such a job again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex resume 3fa9\n  selfdex resume 3fa9 --note \"keep the old name as an alias\""
)]
pub struct Args {
    /// The id of the contract or job, or the start of it [default: the only run here that waits for it]
    id: Option<String>,
    /// A correction for the worker. Slices that have passed are not redone for it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Return once it has started, and go on in the background
    #[arg(long)]
    background: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        if let Some(id) = &self.id
            && let Found::Job(job) = session.find_any(id)?
        {
            return session.after_job(if self.background {
                job.detach(&session.context)?
            } else {
                job.resume(&session.context, &session.meter)?
            });
        }
        let run = session.open_run(self.id, |run| {
            matches!(run.report().next_step, Some(NextStep::Resume | NextStep::Run))
        })?;
        if let Some(note) = &self.note {
            let mut run = session.take(&run)?;
            if let Err(refusal) = drive::note(&mut run, note) {
                return session.conclude(&run, Err(refusal));
            }
        }
        if self.background {
            return session.detach(&run, Move::Resume);
        }
        let mut run = session.take(&run)?;
        let attempt = crate::gate::resume(&mut run);
        super::run::hand_back(session, &run, attempt)
    }
}
