//! `selfdex audit`

use std::path::Path;

use anyhow::Result;

use super::output::Output;
use crate::run::Answer;
use crate::sys::{Problem, Repo, Stop};
use crate::{gate, view};

/// Check commits against the contracts in their trailers. Works in any clone, with no Selfdex home
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex audit origin/main..HEAD\n  selfdex audit HEAD --require"
)]
pub struct Args {
    /// A range of commits, or a single one
    range: String,
    /// Also fail on a commit that has no Selfdex trailers
    #[arg(long)]
    require: bool,
}

impl Args {
    pub fn run(&self, out: Output) -> Result<Answer> {
        let repo = Repo::discover(Path::new("."))?
            .ok_or_else(|| Problem::new("this folder is not under git", "Run it in a clone."))?;
        let audit = gate::audit(&repo, &self.range, self.require, &Stop::on_signals()?)?;
        out.answer(&audit, &view::audit(&audit))?;
        Ok(if audit.passed { Answer::Yes } else { Answer::No })
    }
}
