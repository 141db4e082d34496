//! `selfdex status`

use std::time::Duration;

use anyhow::Result;

use super::Session;
use crate::run::Answer;
use crate::view::Overview;

/// Say where one run stands, or list the open ones
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex status\n  selfdex status 3fa9 --wait")]
pub struct Args {
    /// The contract's id, or the start of it
    id: Option<String>,
    /// Wait until the run needs a person, and exit as the run itself would
    #[arg(long, requires = "id")]
    wait: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let Some(id) = self.id else {
            return overview(session);
        };
        let mut run = session.find(&id)?;
        if self.wait {
            run = run.wait(&session.center, Duration::MAX)?;
        }
        let answer = session.out.report(&run.report())?;
        Ok(if self.wait { answer } else { Answer::Yes })
    }
}

fn overview(session: &Session) -> Result<Answer> {
    let overview = Overview::load(&session.center, |_| true)?;
    session.out.answer(&overview, &overview.page())?;
    Ok(Answer::Yes)
}
