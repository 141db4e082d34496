//! `selfdex status`

use std::time::Duration;

use anyhow::Result;

use super::Session;
use crate::job::Found;
use crate::run::{Answer, background};
use crate::view::Overview;

/// Say where one run or job stands, or list the open runs and the latest jobs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex status\n  selfdex status 3fa9 --wait")]
pub struct Args {
    /// The id of the contract or job, or the start of it
    id: Option<String>,
    /// Wait until it ends or needs a person, and exit as it would itself
    #[arg(long)]
    wait: bool,
    /// List every job of every project
    #[arg(long, conflicts_with_all = ["id", "wait"])]
    all: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let (context, out) = (&session.context, session.out);
        if self.id.is_none() && !self.wait {
            let overview = Overview::load(context, |_| true)?.with_jobs(context, self.all)?;
            let overview = overview.with_unmerged(context)?;
            return out.done(&overview, &overview.page());
        }
        let answer = match session.find_any(&session.under_way(self.id)?)? {
            Found::Job(job) if self.wait => out.job(&job.wait(context, Duration::MAX)?.report())?,
            Found::Job(job) => out.job(&job.report())?,
            Found::Run(run) if self.wait => {
                out.report(&background::wait(&run, context, Duration::MAX)?.report())?
            }
            Found::Run(run) => out.report(&run.report())?,
        };
        Ok(if self.wait { answer } else { Answer::Yes })
    }
}
