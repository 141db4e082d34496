//! `selfdex try`

use std::ffi::OsString;

use anyhow::{Result, bail};
use rustix::process::Signal;
use serde_json::json;

use super::output::Format;
use super::{Session, terminal};
use crate::contract::{Attempt, Channel, Via};
use crate::run::{Answer, Run, Tryout};
use crate::sys::{Exit, Hint, Problem, Stop, Stopped, Stream};
use crate::view::{self, Page};

/// Run a command or a shell, as you, in a throwaway copy of a run's change
#[derive(clap::Args)]
#[command(
    after_help = "The copy has the change's dependencies and your .env files. This runs an agent's code outside the sandbox.\n\n\
    Examples:\n  selfdex try 3fa9\n  selfdex try 3fa9 -- npm run dev"
)]
pub struct Args {
    /// The contract's id, or the start of it [default: the only run here that has a change]
    id: Option<String>,
    /// The command and its arguments [default: your shell]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Answer> {
        let run = session.open_run(self.id, |run| Tryout::tree_of(run).is_ok())?;
        let exit = match try_out(session, &run, &self.command, &session.context.stop) {
            Ok(exit) => exit,
            Err(error) => return session.conclude(&run, Err(error)),
        };
        // A shell reports a command that a signal ended as 128 and that signal's number.
        let ctrl_c = Signal::INT.as_raw();
        if [Exit::Signal(ctrl_c), Exit::Code(128 + ctrl_c)].contains(&exit) {
            return Err(Stopped::Interrupted.into());
        }
        if session.out.format == Format::Json {
            session.out.answer(&json!({"id": run.id(), "exit": exit}), &Page::default())?;
        }
        Ok(if exit.success() { Answer::Yes } else { Answer::No })
    }
}

/// Makes the copy, runs the command or else a shell in it, and removes it. The person has asked for
/// exactly that. A Ctrl-C while the command runs is the command's, and does not trigger `stop`.
pub fn try_out(session: &Session, run: &Run, command: &[OsString], stop: &Stop) -> Attempt<Exit> {
    let context = &session.context;
    let consent = Channel::open(Via::Flag, &context.env)?.ask(|| anyhow::Ok(()))?;
    run.require_approval()?;
    require_something_to_try(run, command)?;
    session.out.show(&view::tryout::caution(run));
    let copy = Tryout::prepare(run, context, stop, &session.meter, consent);
    session.meter.finish();
    let copy = copy?;
    session.out.show(&view::tryout::ready(&copy, command.is_empty()));

    let stream = if session.out.format == Format::Json { Stream::Stderr } else { Stream::Stdout };
    let exit = (copy.command(command)?.stop(stop).attached(stream))
        .hint("Give a program and its arguments as separate words, or `sh -c 'COMMAND'`.")?;
    drop(copy);
    session.out.show(&view::tryout::ended(exit));
    Ok(exit)
}

fn require_something_to_try(run: &Run, command: &[OsString]) -> Result<()> {
    Tryout::tree_of(run)?;
    if command.is_empty() && !terminal::has_terminal() {
        let next_step = format!("Name a command: `selfdex try {} -- CMD`.", run.id().short());
        bail!(Problem::new("there is no terminal for a shell", next_step));
    }
    Ok(())
}
