//! An agent's process, which prints a JSON message on each line.

use std::collections::VecDeque;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::output::{MAX_STDERR, Tail};
use super::{Aborted, Failure, FailureKind, TurnResult};
use crate::sys::{Child, ChildEvent, Cmd, Env, Exit};

const MAX_LINE: usize = 64 << 20;

pub struct Process<'a> {
    /// The program's name in messages.
    name: &'static str,
    pub child: Child,
    pub env: &'a Env,
    partial_line: Vec<u8>,
    lines: VecDeque<Vec<u8>>,
    pub stderr: Tail,
}

impl<'a> Process<'a> {
    /// `env` is the program's environment. The credentials in it are masked in the program's
    /// output.
    pub fn start(name: &'static str, command: Cmd, env: &'a Env) -> TurnResult<Self> {
        let child = command.spawn().map_err(Aborted::not_started)?;
        Ok(Self {
            name,
            child,
            env,
            partial_line: Vec::new(),
            lines: VecDeque::new(),
            stderr: Tail::new(MAX_STDERR),
        })
    }

    /// The next message, or else how the program ended. Reaching the deadline is an error.
    ///
    /// A line that is no `T` is skipped. It may be a newer kind of event, or a launcher's own output.
    pub fn next_message<T: DeserializeOwned>(&mut self) -> TurnResult<Result<T, Exit>> {
        loop {
            while let Some(line) = self.lines.pop_front() {
                if let Ok(message) = serde_json::from_slice(&line) {
                    return Ok(Ok(message));
                }
            }
            match self.child.tick()? {
                ChildEvent::Stdout(chunk) => self.split_into_lines(&chunk)?,
                ChildEvent::Stderr(chunk) => self.stderr.push(&chunk),
                ChildEvent::Exit(Exit::TimedOut) => {
                    let message = format!("{} did not finish in time", self.name);
                    return Err(self.failure(FailureKind::TimedOut, &message).into());
                }
                ChildEvent::Exit(exit) => return Ok(Err(exit)),
            }
        }
    }

    /// As [`Self::next_message`], for a program that is meant to keep running.
    pub fn receive<T: DeserializeOwned>(&mut self) -> TurnResult<T> {
        self.next_message()?.map_err(|exit| self.quit_early(exit).into())
    }

    pub fn send(&self, message: &Value) {
        self.child.send(format!("{message}\n").into_bytes());
    }

    /// A failure with this message, followed by the end of the program's stderr.
    pub fn failure(&self, kind: FailureKind, message: &str) -> Failure {
        Failure::new(kind, self.stderr.appended_to(message, self.env))
    }

    pub fn quit_early(&self, exit: Exit) -> Failure {
        let message = format!("{} quit early: {exit}", self.name);
        self.failure(FailureKind::Other, &message)
    }

    fn split_into_lines(&mut self, chunk: &[u8]) -> TurnResult<()> {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            self.partial_line.extend(piece);
            if piece.ends_with(b"\n") {
                self.lines.push_back(std::mem::take(&mut self.partial_line));
            }
        }
        if self.partial_line.len() > MAX_LINE {
            let message = format!("{} sent a message of over {} MiB", self.name, MAX_LINE >> 20);
            return Err(self.failure(FailureKind::Other, &message).into());
        }
        Ok(())
    }
}
