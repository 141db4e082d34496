//! A running child process: reading its output, and ending it.

use std::io::{PipeReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Stop;
use super::sandbox::PortForwarder;

/// Each has at most 64 KiB, and is often one line or less.
const MAX_QUEUED_CHUNKS: usize = 256;
const POLL: Duration = Duration::from_millis(50);
/// How long a child gets to exit after SIGTERM, and a stray descendant to release the pipes.
const GRACE: Duration = Duration::from_secs(2);

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, derive_more::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    #[display("exit status {_0}")]
    Code(i32),
    #[display("ended by signal {_0}")]
    Signal(i32),
    #[display("timed out")]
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

/// The next thing a child did. `Exit` comes last, after all output.
pub enum ChildEvent {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(Exit),
}

enum Event {
    Printed(ChildEvent),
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
    watchdog: Option<std::process::Child>,
    /// The host's ports stay forwarded for as long as the child is watched.
    pub(super) ports: Option<PortForwarder>,
}

impl Child {
    pub(super) fn watch(
        mut process: std::process::Child,
        (stdout, stderr): (impl Read + Send + 'static, PipeReader),
        deadline: Duration,
        stop: Stop,
        own_group: bool,
    ) -> Self {
        // The channel is bounded, so that a noisy child waits for us instead of filling memory.
        let (sender, events) = mpsc::sync_channel(MAX_QUEUED_CHUNKS);
        forward(stdout, ChildEvent::Stdout, sender.clone());
        forward(stderr, ChildEvent::Stderr, sender.clone());
        let pid = Pid::from_child(&process);
        thread::spawn(move || {
            // The child is not reaped here: while it is a zombie, its id cannot be reused.
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let wait = || rustix::process::waitid(WaitId::Pid(pid), options);
            // macOS also returns for a child that is only stopped, as by Ctrl-Z.
            while matches!(rustix::io::retry_on_intr(wait), Ok(Some(status)) if status.stopped()) {
                thread::sleep(POLL);
            }
            let _ = sender.send(Event::Ended);
        });
        let (stdin, queued) = mpsc::channel::<Vec<u8>>();
        if let Some(mut pipe) = process.stdin.take() {
            thread::spawn(move || queued.iter().try_for_each(|bytes| pipe.write_all(&bytes)));
        }
        Self {
            process,
            events,
            stdin: Some(stdin),
            started: Instant::now(),
            deadline,
            stop,
            own_group,
            ended: None,
            watchdog: None,
            ports: None,
        }
    }

    /// Starts a shell that ends the child's process group if Selfdex is killed. The shell waits on
    /// a pipe, which closes when Selfdex dies.
    pub(super) fn watchdog(&mut self) {
        #[expect(clippy::disallowed_methods, reason = "it is ended with the child")]
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r _; trap '' TERM; kill -s TERM 0; sleep 2; kill -s KILL 0"]);
        shell.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/");
        shell.process_group(Pid::from_child(&self.process).as_raw_nonzero().get());
        let _starting = super::process::one_start_at_a_time();
        // Spawning fails if the child has already left its group, and there is then nothing to end.
        self.watchdog =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    }

    /// Queues bytes for the child's stdin, and never blocks. A failed write is ignored, since the
    /// child's exit status will show it.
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
        while let Ok(ChildEvent::Stdout(_) | ChildEvent::Stderr(_)) = self.tick() {}
    }

    /// Fails with [`Stopped`](super::Stopped) when the user asks to stop.
    pub fn tick(&mut self) -> Result<ChildEvent> {
        loop {
            self.stop.check()?;
            match self.ended {
                Some((exit, at)) if at.elapsed() > GRACE => return Ok(ChildEvent::Exit(exit)),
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
                    return Ok(ChildEvent::Exit(exit));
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

    /// Sends SIGTERM before SIGKILL, so that git can remove its lock files and an agent can end its
    /// own children.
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
        if let Some(mut watchdog) = self.watchdog.take() {
            watchdog.wait()?;
        }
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

fn forward(
    mut pipe: impl Read + Send + 'static,
    tick: fn(Vec<u8>) -> ChildEvent,
    to: SyncSender<Event>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            if to.send(Event::Printed(tick(buffer[..count].to_vec()))).is_err() {
                break;
            }
        }
    });
}

/// A pipe that shows each chunk to a function as it is read.
pub(super) struct Tapped<F>(pub PipeReader, pub F);

impl<F: FnMut(&[u8])> Read for Tapped<F> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&count| (self.1)(&buffer[..count]))
    }
}
