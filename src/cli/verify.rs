//! `selfdex verify`

use anyhow::Result;

use super::Session;
use crate::run::{Answer, NextStep, Step, drive};

/// Judge, check and review the workspace as it is now
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex verify 3fa9")]
pub struct Args {
    /// The contract's id, or the start of it [default: the only run here that waits for edits]
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run =
            session.open_run(self.id, |run| run.report().next_step == Some(NextStep::Verify))?;
        let mut run = session.take(&run)?;
        let attempt = drive::verify(&mut run);
        match run.state.stage.step() {
            // Slices that were waiting may now be a person's to do.
            Step::Slices => super::attend::hand_back(session, &run, attempt),
            _ => session.conclude(&run, attempt),
        }
    }
}
