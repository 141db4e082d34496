//! `selfdex reject`

use anyhow::Result;

use super::Session;
use crate::run::{self, Answer, Rejected};
use crate::view;

/// Turn a contract or a candidate down, so that later plans leave it out
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex reject 3fa9 --why \"that code is about to be replaced\"\n  selfdex reject 3fa9 --undo"
)]
pub struct Args {
    /// A contract's or a candidate's id, or the start of it [default: the only plan that waits here]
    id: Option<String>,
    /// The reason, for the record
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,
    /// Have it offered again
    #[arg(long, conflicts_with = "why", requires = "id")]
    undo: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let id = session.waiting_plan(self.id, false)?;
        let subject = if self.undo {
            run::undo_rejection(&session.context, &id)?
        } else {
            run::reject(&session.context, &id, self.why.as_deref())?
        };
        match subject {
            Rejected::Contract(run) => session.out.report(&run.report()).map(|_| Answer::Yes),
            Rejected::Candidate(decision) => {
                session.out.done(&decision, &view::decision(&decision))
            }
        }
    }
}
