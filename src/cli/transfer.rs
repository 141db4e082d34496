//! `selfdex transfer`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Session;
use crate::agent::Transfer;
use crate::run::Answer;
use crate::sys::{fs, text};
use crate::view::Page;

/// Turn a Claude Code conversation into a Codex thread. No model is called
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex transfer\n  selfdex transfer --source conversation.jsonl"
)]
pub struct Args {
    /// The transcript [default: the conversation this runs in, else this folder's latest]
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let (context, here) = (&session.context, fs::resolve(Path::new("."))?);
        let transfer = Transfer::make(self.source, &here, &context.env, &context.stop)?;
        let page = Page::titled("The conversation is now a Codex thread")
            .code("From", [transfer.source.display()])
            .prose("Holds", text::count(transfer.messages, "message"))
            .code("Resume", [&transfer.resume_command]);
        session.out.done(&transfer, &page)
    }
}
