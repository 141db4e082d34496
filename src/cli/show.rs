//! `selfdex show`

use std::io::IsTerminal;

use anyhow::Result;

use super::Session;
use super::output::Format;
use crate::run::Answer;
use crate::sys::fs;
use crate::view::Shown;

/// Show a run's contract and evidence, its diff, or its log
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  selfdex show 3fa9\n  selfdex show 3fa9 --diff")]
pub struct Args {
    /// The contract's id, or the start of it
    id: String,
    /// The change, as of the last turn or verification
    #[arg(long, conflicts_with = "log")]
    diff: bool,
    /// What the agent did, and what setup and the checks printed
    #[arg(long)]
    log: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.find(&self.id)?;
        let mut shown = Shown::new(&run);
        if self.diff {
            let patch = shown.diff.insert(run.patch()?);
            if session.out.format == Format::Text && !std::io::stdout().is_terminal() {
                // Line endings and all, so that it can be applied.
                return session.out.raw(patch).map(|()| Answer::Yes);
            }
        } else if self.log {
            shown.log = Some(fs::read_text(&run.log_file())?.unwrap_or_default());
        }
        session.out.answer(&shown, &shown.page(&run))?;
        Ok(Answer::Yes)
    }
}
