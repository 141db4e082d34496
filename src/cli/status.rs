//! `selfdex status`

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::Session;
use crate::center::{Campaign, LatestRun};
use crate::run::{Answer, Report, Run};
use crate::view;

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

#[derive(Serialize)]
struct Overview {
    runs: Vec<Report>,
    latest_run: Option<LatestRun>,
    unreadable: Vec<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let Some(id) = self.id else {
            return overview(session);
        };
        let mut run = session.find(&id)?;
        while self.wait && run.is_moving() {
            session.center.stop.check()?;
            std::thread::sleep(Duration::from_millis(100));
            run = session.find(run.id().as_str())?;
        }
        let answer = session.out.report(&run.report())?;
        Ok(if self.wait { answer } else { Answer::Yes })
    }
}

fn overview(session: &Session) -> Result<Answer> {
    let (runs, unreadable) = Run::all_open(&session.center.home)?;
    let overview = Overview {
        runs: runs.iter().map(Run::report).collect(),
        latest_run: Campaign::load(&session.center.root())?.latest_run,
        unreadable: unreadable
            .iter()
            .map(|error| format!("{error:#}"))
            .collect(),
    };
    session.out.answer(
        &overview,
        &view::overview(
            &overview.runs,
            overview.latest_run.as_ref(),
            &overview.unreadable,
        ),
    )?;
    Ok(Answer::Yes)
}
