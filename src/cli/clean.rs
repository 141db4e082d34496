//! `selfdex clean`

use anyhow::Result;
use indicatif::HumanBytes;

use super::{Session, terminal};
use crate::job;
use crate::run::{self, Answer};
use crate::sys::text;
use crate::view::Page;

/// Free the trees, caches and merged branches of closed runs, and remove ended jobs. A run's last edits are kept
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex clean")]
pub struct Args {
    /// Also remove a workspace that holds ignored files, which no commit can keep
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let mut cleaned = run::clean(&session.context, &mut |run, files| {
            if self.force || !terminal::has_terminal() {
                return Ok(self.force);
            }
            let title = format!("The workspace of run {run} holds ignored files");
            session.out.show(&Page::titled(title).code("Files", files));
            terminal::confirm("No commit can keep them. Delete them?", &session.context.stop)
        })?;
        job::clean(&session.context, &mut cleaned)?;
        let runs = text::count(cleaned.removed.len(), "closed run");
        let jobs = text::count(cleaned.removed_jobs.len(), "ended job");
        let title = format!("Freed {} from {runs} and {jobs}", HumanBytes(cleaned.freed_bytes));
        let page = Page::titled(title)
            .code("Branches deleted", &cleaned.removed_branches)
            .list("Kept", &cleaned.kept);
        session.out.done(&cleaned, &page)
    }
}
