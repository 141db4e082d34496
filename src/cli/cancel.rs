//! `selfdex cancel`

use anyhow::Result;

use super::Session;
use crate::job::Job;
use crate::run::{Answer, Live, Run};
use crate::sys::Problem;

/// End a run or a job, with its agents and checks. A run's edits are kept
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex cancel 3fa9")]
pub struct Args {
    /// The id of the contract or job, or the start of it [default: the one that is under way here]
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let id = self.id.map_or_else(|| the_one_under_way(session), Ok)?;
        if let Some(job) = session.find_job(&id)? {
            session.out.job(&job.cancel(&session.center)?.report())?;
            return Ok(Answer::Yes);
        }
        let run = Live::cancel(&session.center, &session.find(&id)?)?;
        session.out.report(&run.report())?;
        Ok(Answer::Yes)
    }
}

fn the_one_under_way(session: &Session) -> Result<String> {
    let (home, checkout) = (&session.center.home, session.checkout()?);
    let jobs = Job::recent_in(home, &checkout)?.filter(Job::is_moving);
    let mut ids: Vec<String> = jobs.map(|job| job.id().to_owned()).collect();
    let runs = Run::all_open(home)?.0.into_iter();
    let runs = runs.filter(|run| run.is_moving() && run.repo().top == checkout.top);
    ids.extend(runs.map(|run| run.id().short().to_owned()));
    let cause = match ids.len() {
        1 => return Ok(ids.remove(0)),
        0 => "nothing is under way in this project".to_owned(),
        _ => format!("several are under way: {}", ids.join(", ")),
    };
    Err(Problem::new(cause, "Give an id. `selfdex status` lists them.").into())
}
