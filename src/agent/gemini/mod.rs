//! The Gemini CLI, driven headless: one process for each turn.

mod events;
mod home;
mod imports;
mod user;

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::shell::Shell;
use super::worktree::Worktree;
use super::{Activity, Assignment, Failure, Role, TurnResult, Usage, headless};
use crate::sys::{Cmd, Env, Problem};

use home::Home;
use user::User;

pub const SIGN_IN: &str = "gemini";
const SHELL_TOOL: &str = "run_shell_command";

/// `--skip-trust` lets the CLI work in a folder without loading that folder's settings, hooks and
/// servers. Its lists cannot be empty, so they hold a name that matches nothing.
const FLAGS: [&str; 5] = [
    "--skip-trust",
    "--output-format=stream-json",
    "--approval-mode=default",
    "--extensions=none",
    "--allowed-mcp-server-names=none",
];

/// These variables would load the project's settings, or replace the sandbox or the instructions.
const UNSET: [&str; 6] = [
    "GEMINI_CLI_IDE_SERVER_PORT",
    "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
    "GEMINI_CLI_TRUST_WORKSPACE",
    "GEMINI_SANDBOX",
    "GEMINI_SYSTEM_MD",
    "GEMINI_WRITE_SYSTEM_MD",
];

fn program(env: &Env) -> Result<PathBuf, Problem> {
    let install = "Install the Gemini CLI with `npm install -g @google/gemini-cli`.";
    super::find_program("gemini", install, env)
}

pub(super) fn preflight(env: &Env) -> Result<()> {
    program(env)?;
    if !User::load(env)?.has_sign_in() {
        let next_step = format!("Run `{SIGN_IN}` once and sign in, or set GEMINI_API_KEY.");
        bail!(Problem::new("the Gemini CLI is not signed in", next_step));
    }
    Ok(())
}

pub(super) fn take_turn(
    assignment: &Assignment<'_>,
    usage: &mut Usage,
    watch: &mut dyn FnMut(Activity),
) -> TurnResult<String> {
    let program = program(assignment.env).map_err(Failure::not_started)?;
    let user = User::load(assignment.env).map_err(Failure::not_started)?;
    let worktree = Worktree::of(assignment)?;
    let shell = Shell::open(assignment, &worktree, &[])?;
    let tools = tools(assignment, shell.is_some());
    let home = Home::prepare(assignment, &worktree, &user, &tools)?;

    let mut env = (user.env.without(|name, _| UNSET.contains(&name)))
        .with("GEMINI_CLI_HOME", home.dir())
        .with("GEMINI_CLI_NO_RELAUNCH", "true")
        .with("NO_BROWSER", "true")
        // This disables git, which the CLI runs outside the sandbox, among files that the worker
        // wrote.
        .with("GIT_DIR", "/dev/null");
    if let Some(shell) = &shell {
        env = shell.first_on_path(env)?;
    }
    let command = Cmd::new(program, &worktree.dir, &env)
        .args(FLAGS)
        .args(assignment.model.map(|model| format!("--model={model}")))
        .args(["--prompt", &home.command_for(&prompt(assignment))?]);
    headless::take_turn("the Gemini CLI", command, &env, assignment, usage, watch, |turn| {
        events::follow(turn, &tools, shell.as_ref())
    })
}

/// The Gemini CLI has no read-only approval mode, so the policy denies every tool but these.
fn tools(assignment: &Assignment<'_>, has_shell: bool) -> Vec<&'static str> {
    let mut tools = vec!["read_file", "list_directory", "glob"];
    match assignment.role {
        Role::Worker => tools.extend(["write_file", "replace"]),
        // A worker gets no `grep_search`: without ripgrep it searches ignored files too, and a
        // workspace may hold secrets.
        _ => tools.push("grep_search"),
    }
    tools.extend(has_shell.then_some(SHELL_TOOL));
    if assignment.sandbox.access.network {
        tools.extend(["web_fetch", "google_web_search"]);
    }
    tools
}

/// The Gemini CLI has no flag for a schema, so the schema goes into the prompt.
fn prompt(assignment: &Assignment<'_>) -> String {
    let (prompt, schema) = (assignment.prompt_as_text(), assignment.answer_schema);
    if schema.is_object() {
        format!(
            "{prompt}\n\nEnd with one JSON object, and no words after it. Its schema:\n{schema}\n"
        )
    } else {
        prompt
    }
}
