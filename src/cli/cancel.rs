//! `selfdex cancel`

use anyhow::Result;

use super::Session;
use crate::run::{Answer, LockedRun};

/// End a run or a job, with its agents and checks. A run's edits are kept
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex cancel 3fa9")]
pub struct Args {
    /// The id of the contract or job, or the start of it [default: the one that is under way here]
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let id = session.under_way(self.id)?;
        if let Some(job) = session.find_job(&id)? {
            session.out.job(&job.cancel(&session.context)?.report())?;
            return Ok(Answer::Yes);
        }
        let run = LockedRun::cancel(&session.context, &session.find(&id)?)?;
        session.out.report(&run.report())?;
        Ok(Answer::Yes)
    }
}
