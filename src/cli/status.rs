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
        if self.id.is_none() && !self.wait {
            return overview(session, self.all);
        }
        let id = session.under_way(self.id)?;
        let (context, out) = (&session.context, session.out);
        let answer = match session.find_any(&id)? {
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

fn overview(session: &Session, all: bool) -> Result<Answer> {
    let overview = Overview::load(&session.context, |_| true)?.with_jobs(&session.context, all)?;
    session.out.answer(&overview, &overview.page())?;
    Ok(Answer::Yes)
}
