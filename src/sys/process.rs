//! The only place that starts child processes.
//!
//! A child never inherits stdin or the environment, always has a deadline, and runs in its own
//! process group, which is ended with it. The exceptions are a Selfdex that is detached, and a
//! program that is attached to the person's terminal.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::child::Tapped;
use super::sandbox::{PortForwarder, Sandbox};
use super::{Child, ChildEvent, Detached, Env, Exit, Stop, Stream, attached};

const DEFAULT_DEADLINE: Duration = Duration::from_secs(600);

const BRIEF: Duration = Duration::from_secs(10);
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
    sandbox: Option<Sandbox>,
    merge_stderr: bool,
    foreground: bool,
    /// Whether the child has a long deadline. Such a child gets a watchdog, so that it does not
    /// outlive a Selfdex that is killed.
    is_long_running: bool,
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
            sandbox: None,
            merge_stderr: false,
            foreground: false,
            is_long_running: false,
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
        (self.deadline, self.is_long_running) = (deadline, deadline > BRIEF);
        self
    }

    pub fn stop(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
        self
    }

    pub(super) fn sandbox(mut self, sandbox: Sandbox) -> Self {
        self.sandbox = Some(sandbox);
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

    /// Makes reading the terminal fail in the child. Otherwise a read would suspend it until its
    /// deadline.
    pub fn without_terminal(mut self) -> Self {
        let program = std::mem::replace(&mut self.program, "/bin/sh".into());
        let script = r#"trap '' TTIN TTOU; exec "$0" "$@""#;
        self.args.splice(..0, ["-c".into(), script.into(), program]);
        self
    }

    /// Starts the child and leaves its stdin open for [`Child::send`].
    pub fn spawn(self) -> Result<Child> {
        self.spawn_tapped(|_| {})
    }

    /// Like [`Self::spawn`]. `tap` sees stdout before it is queued for [`Child::tick`], and so
    /// waits for that caller only when the queue is full.
    pub fn spawn_tapped(self, tap: impl FnMut(&[u8]) + Send + 'static) -> Result<Child> {
        self.stop.check()?;
        let name = self.program.to_string_lossy().into_owned();
        self.start(tap).with_context(|| format!("cannot run {name}"))
    }

    /// Runs to the end and keeps what was printed.
    pub fn output(self) -> Result<Output> {
        let name = self.program.to_string_lossy().into_owned();
        let mut child = self.spawn()?;
        child.close_stdin();
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        loop {
            match child.tick()? {
                ChildEvent::Stdout(bytes) => stdout.extend(bytes),
                ChildEvent::Stderr(bytes) => stderr.extend(bytes),
                ChildEvent::Exit(exit) => {
                    return Ok(Output { exit, stdout, stderr });
                }
            }
            if stdout.len() + stderr.len() > MAX_CAPTURE {
                bail!("{name} printed more than {} MiB", MAX_CAPTURE >> 20);
            }
        }
    }

    /// Starts a child that outlives Selfdex. It must limit its own work, and call
    /// [`Detached::leave_session`] first.
    pub fn detach(self, stdout: File, stderr: File) -> Result<Detached> {
        let mut command = self.command(None)?;
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        let _starting = one_start_at_a_time();
        let child = (command.spawn())
            .with_context(|| format!("cannot run {}", self.program.to_string_lossy()))?;
        Ok(Detached(Some(child)))
    }

    /// Runs to the end with Selfdex's own stdin, unless it was given input, and prints to `stream`.
    /// It has no deadline, since the person ends it.
    pub fn attached(self, stream: Stream) -> Result<Exit> {
        self.stop.check()?;
        let mut command = self.command(None)?;
        if !self.input.is_empty() {
            command.stdin(Stdio::piped());
        }
        if matches!(stream, Stream::Stderr) {
            command.stdout(std::io::stderr());
        }
        let starting = one_start_at_a_time();
        let child = (command.spawn())
            .with_context(|| format!("cannot run {}", self.program.to_string_lossy()))?;
        drop(starting);
        attached::wait(child, self.input, &self.stop)
    }

    fn command(&self, ports: Option<&PortForwarder>) -> Result<Command> {
        let mut argv: Vec<OsString> =
            [&self.program].into_iter().chain(&self.args).cloned().collect();
        log::info!("$ {}", self.describe(&argv));
        if let Some(sandbox) = &self.sandbox {
            argv = sandbox.wrap(argv, &self.dir, ports)?;
        }
        #[expect(clippy::disallowed_methods, reason = "every child starts here")]
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).current_dir(&self.dir);
        command.env_clear().envs(self.env.iter()).env("PWD", &self.dir);
        Ok(command)
    }

    /// The environment is left out, since it may hold credentials. Words are not quoted, since
    /// that could hide a password from the masking.
    fn describe(&self, argv: &[OsString]) -> String {
        let words = argv.iter().map(|word| word.to_string_lossy());
        let place = if self.sandbox.is_some() { "sandboxed in" } else { "in" };
        format!("{} # {place} {}", Vec::from_iter(words).join(" "), self.dir.display())
    }

    fn start(self, tap: impl FnMut(&[u8]) + Send + 'static) -> Result<Child> {
        let ports = self.sandbox.as_ref().map(Sandbox::forward_ports).transpose()?.flatten();
        let mut command = self.command(ports.as_ref())?;
        command.stdin(Stdio::piped());
        if !self.foreground {
            command.process_group(0);
        }
        let starting = one_start_at_a_time();
        let (stdout, stdout_end) = std::io::pipe()?;
        let (stderr, mut stderr_end) = std::io::pipe()?;
        if self.merge_stderr {
            stderr_end = stdout_end.try_clone()?;
        }
        command.stdout(stdout_end).stderr(stderr_end);
        let process = match &self.sandbox {
            Some(sandbox) => sandbox.spawn(command)?,
            None => { command }.spawn()?,
        };
        drop(starting);

        let needs_watchdog = !self.foreground && self.is_long_running;
        let pipes = (Tapped(stdout, tap), stderr);
        let mut child = Child::watch(process, pipes, self.deadline, self.stop, !self.foreground);
        child.ports = ports;
        if needs_watchdog {
            child.watchdog();
        }
        child.send(self.input);
        Ok(child)
    }
}

/// macOS makes a pipe and marks it close-on-exec in two steps. A child that another thread started
/// between them would inherit the pipe, and keep it open.
pub(super) fn one_start_at_a_time() -> MutexGuard<'static, ()> {
    static STARTING: Mutex<()> = Mutex::new(());
    STARTING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Output {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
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
        let listed = sh(&format!("ps -o stat= -p {}; [ $? -le 1 ]", pid.trim())).output().unwrap();
        assert!(listed.exit.success(), "ps does not run");
        listed.stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
    }

    #[test]
    fn large_input_and_output_do_not_deadlock() {
        let output = sh("cat").input(vec![b'x'; 4 << 20]).output().unwrap();
        assert_eq!((output.exit, output.stdout.len()), (Exit::Code(0), 4 << 20));
    }

    #[test]
    fn merged_output_keeps_its_order() {
        let output = sh("echo 1; echo 2 >&2; echo 3").merge_stderr().output().unwrap();
        assert_eq!(output.stdout, b"1\n2\n3\n");
    }

    #[test]
    fn a_deadline_ends_the_grandchild_too() {
        let output =
            sh("sleep 600 & echo $!; wait").deadline(Duration::from_secs(1)).output().unwrap();
        assert_eq!(output.exit, Exit::TimedOut);
        assert!(!output.stdout.is_empty());
        // A dying process closes its pipes a moment before the kernel lists it as ended.
        let pause = |_: &u32| std::thread::sleep(Duration::from_millis(10));
        assert!((0..3000).inspect(pause).any(|_| !is_running(&output.stdout)));
    }

    #[test]
    fn a_cancel_file_stops_the_wait() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("cancel");
        let stop = Stop::default().or_when_exists(file.clone());
        let result = sh("touch \"$0\"; sleep 600").arg(&file).stop(&stop).output();
        assert_eq!(result.err().unwrap().downcast_ref(), Some(&Stopped::Cancelled));
    }
}
