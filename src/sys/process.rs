//! The one door for child processes.
//!
//! A child never inherits stdin or the environment, always has a deadline, and runs in its own
//! process group, which is ended with it. The one exception is a Selfdex that is detached.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};
use serde::{Deserialize, Serialize};

use super::sandbox::Jail;
use super::{Detached, Env, Stop};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(50);
/// How long a child gets to end politely, and a stray descendant to release the pipes.
const GRACE: Duration = Duration::from_secs(2);
const MAX_CAPTURE: usize = 256 << 20;

#[derive(Clone)]
pub struct Cmd {
    program: OsString,
    args: Vec<OsString>,
    env: Env,
    dir: PathBuf,
    input: Vec<u8>,
    deadline: Duration,
    stop: Stop,
    jail: Option<Jail>,
    merge_stderr: bool,
    foreground: bool,
}

impl Cmd {
    pub fn new(program: impl AsRef<OsStr>, dir: &Path, env: &Env) -> Self {
        Self {
            program: program.as_ref().to_owned(),
            args: Vec::new(),
            env: env.clone(),
            dir: dir.to_owned(),
            input: Vec::new(),
            deadline: DEFAULT_DEADLINE,
            stop: Stop::default(),
            jail: None,
            merge_stderr: false,
            foreground: false,
        }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env = self.env.with(name, value);
        self
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    pub fn stop(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
        self
    }

    pub fn jail(mut self, jail: Jail) -> Self {
        self.jail = Some(jail);
        self
    }

    /// Delivers stderr as stdout, in the order in which the two were written.
    pub fn merge_stderr(mut self) -> Self {
        self.merge_stderr = true;
        self
    }

    /// Stays in our process group, so that it may ask for a passphrase at the terminal.
    pub fn foreground(mut self) -> Self {
        self.foreground = true;
        self
    }

    /// Starts the child and leaves its stdin open for [`Child::send`].
    pub fn spawn(self) -> Result<Child> {
        self.stop.check()?;
        let name = self.program.to_string_lossy().into_owned();
        self.start().with_context(|| format!("cannot run {name}"))
    }

    /// Runs to the end and keeps what was printed.
    pub fn output(self) -> Result<Output> {
        let name = self.program.to_string_lossy().into_owned();
        let mut child = self.spawn()?;
        child.close_stdin();
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        loop {
            match child.tick()? {
                Tick::Stdout(bytes) => stdout.extend(bytes),
                Tick::Stderr(bytes) => stderr.extend(bytes),
                Tick::Exit(exit) => {
                    return Ok(Output {
                        exit,
                        stdout,
                        stderr,
                    });
                }
            }
            if stdout.len() + stderr.len() > MAX_CAPTURE {
                bail!("{name} printed more than {} MiB", MAX_CAPTURE >> 20);
            }
        }
    }

    /// For a child that bounds its own work, and that calls [`Detached::leave_session`] first.
    pub fn detach(self, stdout: File, stderr: File) -> Result<Detached> {
        let mut command = self.command();
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        let child = (command.spawn())
            .with_context(|| format!("cannot run {}", self.program.to_string_lossy()))?;
        Ok(Detached(Some(child)))
    }

    fn command(&self) -> Command {
        let mut argv: Vec<OsString> = [&self.program]
            .into_iter()
            .chain(&self.args)
            .cloned()
            .collect();
        if let Some(jail) = &self.jail {
            argv = jail.wrap(argv, &self.dir, &self.env);
        }
        #[expect(clippy::disallowed_methods, reason = "this is the one door")]
        let mut command = Command::new(&argv[0]);
        command
            .args(&argv[1..])
            .current_dir(&self.dir)
            .env_clear()
            .envs(self.env.iter())
            .env("PWD", &self.dir);
        command
    }

    fn start(self) -> Result<Child> {
        let mut command = self.command();
        command.stdin(Stdio::piped());
        if !self.foreground {
            command.process_group(0);
        }
        let (stdout, stdout_end) = std::io::pipe()?;
        let (stderr, mut stderr_end) = std::io::pipe()?;
        if self.merge_stderr {
            stderr_end = stdout_end.try_clone()?;
        }
        command.stdout(stdout_end).stderr(stderr_end);
        let mut process = match &self.jail {
            Some(jail) => jail.spawn(command)?,
            None => { command }.spawn()?,
        };

        // Bounded, so that a noisy child waits for us instead of filling memory.
        let (sender, events) = mpsc::sync_channel(16);
        forward(stdout, Tick::Stdout, sender.clone());
        forward(stderr, Tick::Stderr, sender.clone());
        let pid = Pid::from_child(&process);
        thread::spawn(move || {
            // Not reaped here: while the child is a zombie, its id cannot be reused.
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ =
                rustix::io::retry_on_intr(|| rustix::process::waitid(WaitId::Pid(pid), options));
            let _ = sender.send(Event::Ended);
        });
        let (stdin, queued) = mpsc::channel::<Vec<u8>>();
        if let Some(mut pipe) = process.stdin.take() {
            thread::spawn(move || queued.iter().try_for_each(|bytes| pipe.write_all(&bytes)));
        }
        let child = Child {
            process,
            events,
            stdin: Some(stdin),
            started: Instant::now(),
            deadline: self.deadline,
            stop: self.stop,
            own_group: !self.foreground,
            ended: None,
        };
        child.send(self.input);
        Ok(child)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

impl Exit {
    pub fn success(self) -> bool {
        self == Self::Code(0)
    }
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        match status.code() {
            Some(code) => Self::Code(code),
            None => Self::Signal(status.signal().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit status {code}"),
            Self::Signal(signal) => write!(f, "ended by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
        }
    }
}

pub struct Output {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// The next thing a child did. `Exit` comes last, after all output.
pub enum Tick {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(Exit),
}

enum Event {
    Printed(Tick),
    Ended,
}

/// A running child. Dropping it ends the child and its process group.
pub struct Child {
    process: std::process::Child,
    events: Receiver<Event>,
    stdin: Option<Sender<Vec<u8>>>,
    started: Instant,
    deadline: Duration,
    stop: Stop,
    own_group: bool,
    ended: Option<(Exit, Instant)>,
}

impl Child {
    /// Never blocks. A child that has stopped reading shows that by how it exits.
    pub fn send(&self, bytes: Vec<u8>) {
        if let Some(stdin) = &self.stdin {
            let _ = stdin.send(bytes);
        }
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Closes stdin and gives the child a moment to end by itself. Its last output is dropped.
    pub fn finish(mut self) {
        self.close_stdin();
        self.deadline = self.started.elapsed() + GRACE;
        while let Ok(Tick::Stdout(_) | Tick::Stderr(_)) = self.tick() {}
    }

    /// Fails with [`Stopped`](super::Stopped) when the user asks to stop.
    pub fn tick(&mut self) -> Result<Tick> {
        loop {
            self.stop.check()?;
            match self.ended {
                Some((exit, at)) if at.elapsed() > GRACE => return Ok(Tick::Exit(exit)),
                None if self.started.elapsed() > self.deadline => {
                    self.terminate();
                    self.ended = Some((Exit::TimedOut, Instant::now()));
                }
                _ => {}
            }
            match (self.events.recv_timeout(POLL), self.ended) {
                (Ok(Event::Printed(tick)), _) => return Ok(tick),
                (Ok(Event::Ended), None) => self.ended = Some((self.reap()?, Instant::now())),
                (Err(mpsc::RecvTimeoutError::Disconnected), Some((exit, _))) => {
                    return Ok(Tick::Exit(exit));
                }
                _ => {}
            }
        }
    }

    fn signal(&self, signal: Signal) {
        let pid = Pid::from_child(&self.process);
        let _ = if self.own_group {
            rustix::process::kill_process_group(pid, signal)
        } else {
            rustix::process::kill_process(pid, signal)
        };
    }

    /// Asks first, so that git can remove its lock files and an agent can end its own children.
    fn terminate(&mut self) {
        self.close_stdin();
        self.signal(Signal::TERM);
        let asked = Instant::now();
        while asked.elapsed() < GRACE {
            if let Ok(Event::Ended) = self.events.recv_timeout(POLL) {
                break;
            }
        }
        let _ = self.reap();
    }

    fn reap(&mut self) -> Result<Exit> {
        self.signal(Signal::KILL);
        Ok(self.process.wait()?.into())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.ended.is_none() {
            self.terminate();
        }
    }
}

fn forward(mut pipe: std::io::PipeReader, tick: fn(Vec<u8>) -> Tick, to: SyncSender<Event>) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            if to
                .send(Event::Printed(tick(buffer[..count].to_vec())))
                .is_err()
            {
                break;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::Stopped;

    fn sh(script: &str) -> Cmd {
        let env = Env::default().with("PATH", "/usr/bin:/bin");
        Cmd::new("sh", Path::new("/"), &env).args(["-c", script])
    }

    fn is_running(pid: &[u8]) -> bool {
        let pid = String::from_utf8_lossy(pid);
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
        stat.is_ok_and(|stat| !stat.contains(") Z "))
    }

    #[test]
    fn large_input_and_output_do_not_deadlock() {
        let output = sh("cat").input(vec![b'x'; 4 << 20]).output().unwrap();
        assert_eq!((output.exit, output.stdout.len()), (Exit::Code(0), 4 << 20));
    }

    #[test]
    fn merged_output_keeps_its_order() {
        let output = sh("echo 1; echo 2 >&2; echo 3")
            .merge_stderr()
            .output()
            .unwrap();
        assert_eq!(output.stdout, b"1\n2\n3\n");
    }

    #[test]
    fn a_deadline_ends_the_grandchild_too() {
        let output = sh("sleep 600 & echo $!; wait")
            .deadline(Duration::from_secs(1))
            .output()
            .unwrap();
        assert_eq!(output.exit, Exit::TimedOut);
        assert!(!output.stdout.is_empty() && !is_running(&output.stdout));
    }

    #[test]
    fn a_cancel_file_stops_the_wait() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("cancel");
        let stop = Stop::default().or_when_exists(file.clone());
        let result = sh("touch \"$0\"; sleep 600")
            .arg(&file)
            .stop(&stop)
            .output();
        assert_eq!(
            result.err().unwrap().downcast_ref(),
            Some(&Stopped::Cancelled)
        );
    }
}
