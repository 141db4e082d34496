//! `selfdex reject`

use anyhow::Result;

use super::Session;
use crate::run::{Answer, Live};

/// Turn a contract down, on the record
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  selfdex reject 3fa9 --why \"that code is about to be replaced\""
)]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
    /// The reason, for the record
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let reason = self
            .why
            .map_or("Rejected.".to_owned(), |why| format!("Rejected: {why}"));
        let run = Live::stop_run(&session.center, &session.find(&self.id)?, &reason)?;
        session.out.report(&run.report())?;
        Ok(Answer::Yes)
    }
}
