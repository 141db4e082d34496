//! `selfdex show`

use std::io::IsTerminal;

use anyhow::Result;
use serde::Serialize;

use super::Session;
use super::output::Format;
use crate::contract::{Frozen, secret};
use crate::run::{Answer, Report, Round};
use crate::sys::fs;
use crate::view::{self, Page};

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

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    report: Report,
    contract: &'a Frozen,
    rounds: &'a [Round],
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.find(&self.id)?;
        let mut shown = Shown {
            report: run.report(),
            contract: &run.filed.contract,
            rounds: &run.state.rounds,
            diff: None,
            log: None,
        };
        let mut page = Page::default();
        if self.diff {
            let diff = run
                .state
                .saved
                .as_ref()
                .map(|saved| run.diff_to(&saved.tree))
                .transpose()?;
            let patch = shown.diff.insert(secret::mask(
                &diff.map(|diff| diff.patch()).unwrap_or_default(),
            ));
            if session.out.format == Format::Text && !std::io::stdout().is_terminal() {
                // Line endings and all, so that it can be applied.
                return session.out.raw(patch).map(|()| Answer::Yes);
            }
            page.patch(if patch.is_empty() {
                "No change has been read from the workspace."
            } else {
                patch
            });
        } else if self.log {
            page.verbatim(
                shown
                    .log
                    .insert(fs::read_text(&run.log_file())?.unwrap_or_default())
                    .trim_start(),
            );
        } else {
            page = view::details(&run);
        }
        session.out.answer(&shown, &page)?;
        Ok(Answer::Yes)
    }
}
