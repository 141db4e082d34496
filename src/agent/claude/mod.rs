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
use crate::sys::{Cmd, Env, Problem, Stop};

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
    let Launch { command, env, tools, settings: _kept_until_the_end } =
        Launch::prepare(assignment, &worktree, shell.as_ref())?;
    headless::take_turn("Claude Code", command, &env, assignment, usage, watch, |turn| {
        events::follow(turn, &tools, shell.as_ref())
    })
}
