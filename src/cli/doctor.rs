//! `selfdex doctor`

use anyhow::Result;

use super::Session;
use super::install::Hosts;
use crate::run::Answer;
use crate::{install, view};

/// Ask git, Codex and Claude Code whether Selfdex really works here, and say how to fix what does not
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex doctor --format json")]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let diagnosis = install::doctor(&session.context, &self.hosts.or_found(session))?;
        session.out.answer(&diagnosis, &view::diagnosis(&diagnosis))?;
        Ok(if diagnosis.is_sound() { Answer::Yes } else { Answer::No })
    }
}
