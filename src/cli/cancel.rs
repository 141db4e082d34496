//! `selfdex cancel`

use anyhow::Result;

use super::Session;
use crate::job::Found;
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
        match session.find_any(&id)? {
            Found::Job(job) => session.out.job(&job.cancel(&session.context)?.report())?,
            Found::Run(run) => {
                session.out.report(&LockedRun::cancel(&session.context, &run)?.report())?
            }
        };
        Ok(Answer::Yes)
    }
}
