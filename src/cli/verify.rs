//! `selfdex verify`

use anyhow::Result;

use super::Session;
use crate::run::{Answer, Step};

/// Judge, check and review the workspace as it is now
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex verify 3fa9")]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let mut run = session.take(&session.find(&self.id)?)?;
        let attempt = run.verify();
        match run.state.next {
            // Slices that were waiting may now be a person's to do.
            Step::Slices => super::run::hand_back(session, &run, attempt),
            _ => session.conclude(&run, attempt),
        }
    }
}
