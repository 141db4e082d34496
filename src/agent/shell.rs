//! The `bash` that a worker's program is given: a wrapper that calls Selfdex, which runs the real
//! one in the sandbox of the checks. The program keeps its key and its network; its commands get
//! neither. Claude Code and the Gemini CLI use the wrapper as their shell, and Codex gets it as a
//! tool.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::output::Tail;
use super::worktree::Worktree;
use super::{Assignment, Failure, FailureKind, Role, TurnResult};
use crate::contract::secret;
use crate::sys::sandbox::{Sandbox, SandboxKind};
use crate::sys::{ChildEvent, Env, Exit, Lock, Stop, fs, text};

/// The subcommand by which the wrapper calls Selfdex.
pub const SUBCOMMAND: &str = "confined-shell";
/// The subcommand by which Codex starts the MCP server that offers the shell as a tool.
pub const TOOL_SUBCOMMAND: &str = "confined-tool";

/// The file with the [`ShellConfig`]. Each command holds a shared lock on it while it runs.
const CONFIG_FILE: &str = "terms.json";
/// This file is created when the turn is over, and stops the commands that still run.
const STOP_FILE: &str = "over";
/// This file is created when the program first uses the wrapper.
const USED_FILE: &str = "used";
/// The variable that carries granted variables through the program, since they must not be written
/// to a file. The Gemini CLI passes on every variable whose name starts with `GEMINI_CLI_`.
pub(super) const SECRETS: &str = "GEMINI_CLI_SELFDEX_GRANTS";
const MAX_OUTPUT: usize = 32 << 10;

#[derive(Serialize, Deserialize)]
struct ShellConfig {
    bash: PathBuf,
    /// Commands get only this sandbox's variables. Those that the agent's program adds may come
    /// from the project's files, or be a key.
    sandbox: Sandbox,
    deadline: Duration,
}

/// The shell of one turn. Dropping it ends the commands that still run.
pub(super) struct Shell {
    dir: PathBuf,
    /// The value of [`SECRETS`].
    secrets: String,
}

impl Shell {
    /// Returns `None` unless the agent is a worker, and the machine has a sandbox and `bash`.
    pub fn open(
        assignment: &Assignment<'_>,
        worktree: &Worktree,
        read_only: &[PathBuf],
    ) -> Result<Option<Self>> {
        let confined = !matches!(assignment.sandbox.sandbox, SandboxKind::Unavailable);
        let wanted = assignment.role == Role::Worker && confined;
        let Some(bash) = assignment.env.find_program("bash").filter(|_| wanted) else {
            return Ok(None);
        };
        let dir = assignment.scratch.join("shell");
        // A Selfdex that was killed may have left commands behind.
        end_commands(&dir)?;
        fs::remove(&dir)?;

        let mut sandbox = assignment.sandbox.clone();
        sandbox.access.hidden.extend(worktree.set_dotenv_files_aside()?);
        sandbox.access.readable.extend_from_slice(read_only);
        let secrets = hex::encode(serde_json::to_vec(&sandbox.secrets)?);
        let config = ShellConfig { bash, sandbox, deadline: assignment.deadline };
        fs::replace(&dir.join(CONFIG_FILE), serde_json::to_vec(&config)?)?;

        let shell = Self { dir, secrets };
        let script = format!(
            "#!/bin/sh\nexec {} {SUBCOMMAND} {} \"$@\"\n",
            text::shell_word(&assignment.selfdex.to_string_lossy()),
            text::shell_word(&shell.dir.to_string_lossy()),
        );
        fs::replace(&shell.program(), script)?;
        std::fs::set_permissions(shell.program(), Permissions::from_mode(0o700))?;
        Ok(Some(shell))
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn program(&self) -> PathBuf {
        self.dir.join("bash")
    }

    /// Adds to the program's environment what the wrapper needs.
    pub fn added_to(&self, env: Env) -> Env {
        env.with(SECRETS, &self.secrets)
    }

    /// Like [`Self::added_to`], and puts the wrapper first on `PATH`.
    pub fn first_on_path(&self, env: Env) -> Result<Env> {
        let folders = [self.dir.clone()].into_iter().chain(env.search_path());
        let path = std::env::join_paths(folders).context("the home cannot be put on PATH")?;
        Ok(self.added_to(env).with("PATH", path))
    }

    /// Call this after a command has succeeded. It fails if the wrapper was bypassed, as it could
    /// be by another version of the agent's program.
    pub fn require_used(&self) -> TurnResult<()> {
        if !self.dir.join(USED_FILE).exists() {
            let message = "it ran a command outside Selfdex's sandbox, and was ended";
            return Err(Failure::new(FailureKind::Sandbox, message).into());
        }
        Ok(())
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = end_commands(&self.dir);
    }
}

fn end_commands(dir: &Path) -> Result<()> {
    fs::replace(&dir.join(STOP_FILE), "")?;
    Lock::wait(&dir.join(CONFIG_FILE)).map(drop)
}

/// What the wrapper calls: runs `bash` with these arguments, in the sandbox that `dir` describes.
pub fn run(
    dir: &Path,
    args: &[OsString],
    env: &Env,
    stop: &Stop,
    print: &mut dyn FnMut(ChildEvent),
) -> Result<Exit> {
    let file = File::open(dir.join(CONFIG_FILE))?;
    file.lock_shared()?;
    let mut config: ShellConfig = serde_json::from_reader(std::io::BufReader::new(&file))?;
    File::create(dir.join(USED_FILE))?;

    if let Some(secrets) = env.get(SECRETS) {
        config.sandbox.secrets = serde_json::from_slice(&hex::decode(secrets.as_encoded_bytes())?)?;
    }
    for (name, value) in config.sandbox.secrets.iter() {
        secret::remember(&name.to_string_lossy(), &value.to_string_lossy());
    }

    let mut child = (config.sandbox.command(config.bash, &std::env::current_dir()?))
        // A login shell would put back the PATH and the tokens of the user's profile.
        .args(args.iter().filter(|arg| *arg != "-l"))
        .deadline(config.deadline)
        .stop(&stop.or_when_exists(dir.join(STOP_FILE)))
        .spawn()?;
    child.close_stdin();
    let (mut stdout, mut stderr) = (MaskedLines::default(), MaskedLines::default());
    loop {
        match child.tick()? {
            ChildEvent::Stdout(bytes) => print(ChildEvent::Stdout(stdout.push(&bytes))),
            ChildEvent::Stderr(bytes) => print(ChildEvent::Stderr(stderr.push(&bytes))),
            ChildEvent::Exit(exit) => {
                print(ChildEvent::Stdout(stdout.finish()));
                print(ChildEvent::Stderr(stderr.finish()));
                return Ok(exit);
            }
        }
    }
}

/// As [`run`], for a program that takes a command's output as one text.
pub fn output_of(dir: &Path, command: &str, env: &Env, stop: &Stop) -> Result<String> {
    let mut output = Tail::new(MAX_OUTPUT);
    let exit = run(dir, &["-c".into(), command.into()], env, stop, &mut |tick| {
        if let ChildEvent::Stdout(bytes) | ChildEvent::Stderr(bytes) = tick {
            output.push(&bytes);
        }
    })?;
    Ok(format!("{}\n[{exit}]", output.text().trim_end()))
}

/// Keeps granted values from the model. A line is held back until it is whole.
#[derive(Default)]
struct MaskedLines(Vec<u8>);

impl MaskedLines {
    const MAX_LINE: usize = 1 << 20;

    fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.0.extend(bytes);
        let rest = match bytes.iter().rposition(|&byte| byte == b'\n') {
            Some(last) => self.0.split_off(self.0.len() - (bytes.len() - last - 1)),
            None if self.0.len() < Self::MAX_LINE => return Vec::new(),
            None => Vec::new(),
        };
        Self(std::mem::replace(&mut self.0, rest)).finish()
    }

    fn finish(self) -> Vec<u8> {
        secret::mask_granted(&String::from_utf8_lossy(&self.0)).into_owned().into_bytes()
    }
}
