//! Claude Code, driven as `claude --print`: one process for each turn.

mod events;
mod launch;
mod loaded;
mod transcript;
mod user;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::shell::Shell;
use super::worktree::Worktree;
use super::{Activity, Assignment, TurnResult, Usage, headless};
use crate::sys::{Cmd, Env, Output, Problem, Stop};

use launch::Launch;
pub use loaded::{Loaded, loaded};
pub(super) use transcript::Transcript;
use user::UserSettings;
pub use user::config_dir;

pub const INSTALL: &str = "Install Claude Code with `npm install -g @anthropic-ai/claude-code`.";
pub const SIGN_IN: &str = "claude auth login";

fn program(env: &Env) -> Result<PathBuf, Problem> {
    super::find_program("claude", INSTALL, env)
}

fn ask(args: &[&str], env: &Env, stop: &Stop) -> Result<Output> {
    let command = Cmd::new(program(env)?, Path::new("/"), env).args(args);
    command.deadline(Duration::from_secs(60)).stop(stop).output()
}

/// Fails unless its help lists each flag that a turn is started with.
pub fn abilities(env: &Env, stop: &Stop) -> Result<()> {
    let help = String::from_utf8_lossy(&ask(&["--help"], env, stop)?.stdout).into_owned();
    let mut flags = launch::FLAGS.iter().filter_map(|flag| flag.split('=').next());
    if let Some(flag) = flags.find(|flag| !help.contains(flag)) {
        let upgrade = "Upgrade it with `npm install -g @anthropic-ai/claude-code`.";
        bail!(Problem::new(format!("this Claude Code lacks `{flag}`"), upgrade));
    }
    Ok(())
}

pub fn preflight(env: &Env, stop: &Stop) -> Result<()> {
    UserSettings::load(env)?;
    abilities(env, stop)?;
    if !ask(&["auth", "status"], env, stop)?.exit.success() {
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
    let shell = Shell::open(assignment, &worktree, &[])?;
    let Launch { command, env, tools, settings: _kept_until_the_end } =
        Launch::prepare(assignment, &worktree, shell.as_ref())?;
    headless::take_turn("Claude Code", command, &env, assignment, usage, watch, |turn| {
        events::follow(turn, &tools, shell.as_ref())
    })
}
