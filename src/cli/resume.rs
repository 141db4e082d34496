//! `selfdex resume`

use anyhow::Result;

use super::{Session, attend, revise};
use crate::job::Found;
use crate::run::{Answer, Move, NextStep, Run, Status};

/// Go on with a run that is blocked, interrupted or red in CI, or do such a job again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex resume 3fa9\n  selfdex resume 3fa9 --note \"keep the old name as an alias\""
)]
pub struct Args {
    /// The id of the contract or job, or the start of it [default: the only run here that waits for it]
    id: Option<String>,
    /// Words for the worker, as with `revise`, or for the job. Slices that have passed are not redone for them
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
            let job = match &self.note {
                Some(note) => job.with_note(note)?,
                None => *job,
            };
            return session.after_job(if self.background {
                job.detach(&session.context)?
            } else {
                job.resume(&session.context, &session.meter)?
            });
        }
        let mut run = session.open_run(self.id, |run| {
            run.status() == Status::Blocked
                || matches!(run.report().next_step, Some(NextStep::Resume | NextStep::Run))
        })?;
        if let Some(note) = &self.note {
            let read = revise::in_words(session, &run, note);
            if let refusal @ Err(_) = read.and_then(|read| revise::send(session, &run, read)) {
                let revision = revise::Args::of_note(&run, note, self.background);
                return revision.refuse(session, &run, refusal);
            } else if run.is_moving() {
                return revise::queued(session, &run);
            }
        } else if let Some(channel) = attend::someone_to_ask(session)
            && run.status() == Status::Blocked
            && (!run.needs().is_empty() || run.question().is_some())
        {
            let (answered, can_go_on) = attend::answer(session, session.take(&run)?, channel)?;
            if !can_go_on {
                return session.conclude(&answered, Ok(()));
            }
            run = Run::clone(&answered);
        }
        if self.background {
            return session.detach(&run, Move::Resume);
        }
        attend::go_on(session, &run, crate::gate::resume, None)
    }
}
