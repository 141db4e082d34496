//! Running one of the contract's commands, in bounded memory however much it prints.

use std::io::{BufRead, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::results::{Console, Reports, TestResults};
use super::tail::{self, Tail};
use crate::contract::secret;
use crate::sys::sandbox::{Sandbox, SandboxKind};
use crate::sys::{ChildEvent, Cmd, Env, Exit, Stop};

const MAX_LINE_BYTES: usize = 16 << 10;
const MAX_LOG_BYTES: usize = 16 << 20;

pub struct Runner {
    /// A shell, in the folder and the sandbox where the command is to run.
    shell: Cmd,
    reports: Option<Reports>,
}

/// What Selfdex saw of one command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Execution {
    /// The command, with its passwords masked.
    pub command: String,
    pub exit: Exit,
    pub millis: u64,
    pub tests: TestResults,
    /// The last lines of a command that failed.
    pub tail: String,
}

impl Execution {
    /// The first line of its output that says what went wrong, after a space.
    pub fn cause(&self) -> String {
        tail::cause(&self.tail).map(|line| format!(" It says: {line}")).unwrap_or_default()
    }
}

impl Runner {
    pub fn confined(mut sandbox: Sandbox, dir: &Path, deadline: Duration, stop: &Stop) -> Self {
        if let SandboxKind::Bubblewrap(_) = sandbox.sandbox {
            // The temp folder in the sandbox is private, and its path is short enough for a socket.
            sandbox.env = sandbox.env.with("TMPDIR", "/tmp");
        }
        Self::of(sandbox.command("/bin/sh", dir), deadline, stop)
    }

    /// Runs one check, and asks its test runners to name every test.
    pub fn reporting(
        mut sandbox: Sandbox,
        dir: &Path,
        deadline: Duration,
        stop: &Stop,
        reports: Reports,
    ) -> Self {
        sandbox.env = reports.request.env(sandbox.env);
        Self { reports: Some(reports), ..Self::confined(sandbox, dir, deadline, stop) }
    }

    pub fn unconfined(env: &Env, dir: &Path, deadline: Duration, stop: &Stop) -> Self {
        Self::of(Cmd::new("/bin/sh", dir, env), deadline, stop)
    }

    fn of(shell: Cmd, deadline: Duration, stop: &Stop) -> Self {
        Self {
            shell: shell.env("CI", "true").merge_stderr().deadline(deadline).stop(stop),
            reports: None,
        }
    }

    pub fn run(&self, command: &str, log: &mut dyn Write) -> Result<Execution> {
        secret::remember_passwords_in(command);
        let reports = self.reports.as_ref();
        let script =
            reports.map_or_else(|| command.to_owned(), |reports| reports.request.command(command));
        let cmd = self.shell.clone().args(["-c", &script]);
        let started = Instant::now();
        let mut child = cmd.spawn()?;
        child.close_stdin();
        let mut reader = Reader { reports, ..Reader::default() };
        let exit = loop {
            match child.tick()? {
                ChildEvent::Stdout(bytes) | ChildEvent::Stderr(bytes) => {
                    log.write_all(reader.read(&bytes).as_bytes())?
                }
                ChildEvent::Exit(exit) => break exit,
            }
        };
        if !reader.line.is_empty() {
            log.write_all(reader.read(b"\n").as_bytes())?;
        }
        let tests = reader.console.finish(reports);
        let tail = if exit.success() && tests.failed.is_empty() {
            String::new()
        } else {
            reader.tail.text()
        };
        Ok(Execution {
            command: secret::mask_command(command),
            exit,
            millis: started.elapsed().as_millis().try_into()?,
            tests,
            tail,
        })
    }
}

#[derive(Default)]
struct Reader<'a> {
    reports: Option<&'a Reports>,
    line: Vec<u8>,
    tail: Tail,
    console: Console,
    logged: usize,
    mask: secret::LineMask,
}

impl Reader<'_> {
    /// Takes in a chunk of output, and returns what belongs in the log.
    fn read(&mut self, mut bytes: &[u8]) -> String {
        let mut for_log = String::new();
        while !bytes.is_empty() {
            let rest = bytes;
            let piece = &rest[..bytes.skip_until(b'\n').unwrap_or(rest.len())];
            let room = MAX_LINE_BYTES - self.line.len();
            self.line.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line(&mut for_log);
            }
        }
        for_log
    }

    fn end_line(&mut self, for_log: &mut String) {
        let raw = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
        // Some programs end a colour with a shift-in, which is no escape sequence.
        let plain = console::strip_ansi_codes(raw.trim_end()).replace('\x0f', "");
        // Secrets are masked before the line is cut or taken for a test's name.
        let line = self.mask.apply(&plain);
        self.console.read_line(&line);
        self.reports.inspect(|reports| reports.watch(&line));
        if self.logged < MAX_LOG_BYTES {
            self.logged += line.len() + 1;
            for_log.extend([&line, "\n"]);
            if self.logged >= MAX_LOG_BYTES {
                for_log.push_str("[the rest of this output is not logged]\n");
            }
        }
        self.tail.push(&line);
    }
}
