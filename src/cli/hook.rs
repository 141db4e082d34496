//! `selfdex hook`

use std::ffi::OsString;
use std::path::PathBuf;

use super::output::{Format, Output};
use crate::hook;
use crate::run::Answer;
use crate::sys::Env;

/// Judge an agent program's tool call or stop: its event on stdin, any refusal on stdout
#[derive(clap::Args)]
#[command(
    after_help = "It prints nothing to let a call pass, and exits 0 either way.\n\nExample:\n  selfdex hook < event.json"
)]
pub struct Args {
    /// Guard a run's worker, by the limits in this file
    #[arg(long, value_name = "FILE", hide = true)]
    fence: Option<PathBuf>,
}

impl Args {
    /// The two forms that agent programs use. They come before every tool call, so they skip the
    /// parser, and everything else that could fail: exit status 2 would block the call.
    pub fn shortcut(args: &[OsString]) -> Option<Self> {
        let fence = match args {
            [_, hook] if hook == "hook" => None,
            [_, hook, flag, file] if hook == "hook" && flag == "--fence" => Some(file.into()),
            _ => return None,
        };
        Some(Self { fence })
    }

    /// Yes, whatever the verdict: that is on stdout.
    pub fn run(self) -> Answer {
        if let Some(answer) = hook::answer(std::io::stdin(), self.fence, Env::capture()) {
            let _ = Output::new(Format::Json).raw(&format!("{answer}\n"));
        }
        Answer::Yes
    }
}
