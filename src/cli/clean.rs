//! `selfdex clean`

use anyhow::Result;
use indicatif::HumanBytes;

use super::Session;
use crate::job;
use crate::run::{self, Answer};
use crate::sys::text;
use crate::view::{Line, Page};

/// Remove ended jobs and the worktrees of closed runs. A run's edits, but not ignored files, stay under refs/selfdex/
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex clean")]
pub struct Args {}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let mut cleaned = run::clean(&session.center)?;
        job::clean(&session.center, &mut cleaned)?;
        let mut page = Page::default();
        page.title(format!(
            "Freed {} from {} and {}",
            HumanBytes(cleaned.freed_bytes),
            text::count(cleaned.removed.len(), "closed run"),
            text::count(cleaned.removed_jobs.len(), "ended job")
        ));
        page.field("Kept", cleaned.kept.iter().cloned().map(Line::Prose));
        session.out.answer(&cleaned, &page)?;
        Ok(Answer::Yes)
    }
}
