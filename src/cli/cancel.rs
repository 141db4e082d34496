//! `selfdex cancel`

use anyhow::Result;

use super::Session;
use crate::run::{Answer, Live};

/// End a run, with its agent and checks. Its edits are kept
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex cancel 3fa9")]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = Live::stop_run(
            &session.center,
            &session.find(&self.id)?,
            "Cancelled by the user.",
        )?;
        session.out.report(&run.report())?;
        Ok(Answer::Yes)
    }
}
