//! Claude Code, driven as `claude --print`: one process for each turn.

mod events;
mod launch;
mod loaded;
mod transcript;
mod user;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::process::Process;
use super::shell::Shell;
use super::worktree::Worktree;
use super::{Activity, Assignment, TurnResult, Usage};
use crate::sys::{Cmd, Env, Problem, Stop};
use events::EventReader;
use launch::Launch;
pub use loaded::{Loaded, loaded};
pub(super) use transcript::Transcript;
use user::UserSettings;
pub use user::config_dir;

pub const INSTALL: &str = "Install Claude Code with `npm install -g @anthropic-ai/claude-code`.";
pub const SIGN_IN: &str = "claude auth login";

pub fn program(env: &Env) -> Result<std::path::PathBuf, Problem> {
    let found = env.find_program("claude");
    found.ok_or_else(|| Problem::new("claude is not on PATH", INSTALL))
}

pub fn preflight(env: &Env, stop: &Stop) -> Result<()> {
    UserSettings::load(env)?;
    let status = Cmd::new(program(env)?, Path::new("/"), env).args(["auth", "status"]);
    let status = status.deadline(Duration::from_secs(60)).stop(stop);
    if !status.output()?.exit.success() {
        let next_step = format!("Run `{SIGN_IN}`, or set ANTHROPIC_API_KEY.");
        bail!(Problem::new("Claude Code is not signed in", next_step));
    }
    Ok(())
}

pub(super) fn take_turn(
    assignment: &Assignment<'_>,
    usage: &mut Usage,
    watch: &mut dyn FnMut(Activity),
) -> TurnResult<String> {
    let worktree = Worktree::of(assignment)?;
    let shell = Shell::open(assignment, &worktree)?;
    let launch = Launch::prepare(assignment, &worktree, shell.as_ref())?;
    let mut resume = assignment.session_to_resume();
    loop {
        let mut process = Process::start("Claude Code", launch.command(resume), &launch.env)?;
        process.child.close_stdin();
        let mut reader = EventReader::new(assignment, &launch, shell.as_ref());
        let answer = reader.follow(&mut process, usage, watch);
        // Claude Code exits at once if it no longer has the session. The loop then starts a new
        // one.
        if answer.is_ok() || reader.started || resume.take().is_none() {
            return answer;
        }
    }
}
