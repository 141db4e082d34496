//! `selfdex completions`, `man` and `schema`: what is generated from the program's own definitions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::{Cli, Session};
use crate::run::Answer;
use crate::sys::Hint;
use crate::view::SCHEMAS;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  source <(selfdex completions bash)\n  selfdex completions fish > ~/.config/fish/completions/selfdex.fish"
)]
pub struct Completions {
    /// The shell to complete in
    shell: Shell,
}

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  selfdex man | man -l -\n  selfdex man ~/.local/share/man/man1"
)]
pub struct Man {
    /// The folder to write them to
    dir: Option<PathBuf>,
}

/// Print the JSON Schema of an answer, or of a file that you edit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  selfdex schema plan")]
pub struct Schema {
    /// Which one
    #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| *name)))]
    name: String,
}

impl Completions {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "selfdex", &mut script);
        session.out.text("text", &String::from_utf8(script)?)
    }
}

impl Man {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let Some(dir) = self.dir else {
            let mut roff = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut roff)?;
            return session.out.text("text", &String::from_utf8(roff)?);
        };
        (std::fs::create_dir_all(&dir)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &dir)))
        .with_context(|| format!("cannot write to {}", dir.display()))
        .hint("Name a folder that you can write.")?;
        session.out.text("text", &format!("The manual pages are in {}.\n", dir.display()))
    }
}

impl Schema {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let found = SCHEMAS.iter().find(|(name, _)| *name == self.name);
        let (_, schema) = found.context("there is no such schema")?;
        session.out.raw(&(serde_json::to_string_pretty(&schema())? + "\n"))?;
        Ok(Answer::Yes)
    }
}
