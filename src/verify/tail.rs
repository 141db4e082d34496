//! The end of a command's output, which is what a person or a worker is shown of a failure.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

use crate::sys::text;

const SHOWN_LINES: usize = 60;
/// More lines are held than are shown, since some will turn out to belong to a test that passed.
const HELD_LINES: usize = 2000;
const MAX_LINE_CHARS: usize = 400;

/// What `go test -v` prints for tests that pass is left out, or it would bury those that fail.
#[derive(Default)]
pub struct Tail {
    /// The lines, each with the Go test that printed it.
    lines: VecDeque<(Option<String>, String)>,
    speaker: Option<String>,
}

impl Tail {
    pub fn push(&mut self, line: &str) {
        let line = text::clip(line, MAX_LINE_CHARS).into_owned();
        let mut words = line.split_whitespace();
        let parent = |test: &str| test.split('/').next().map(str::to_owned);
        match (words.next(), words.next(), words.next()) {
            (Some("==="), Some("RUN" | "PAUSE" | "CONT" | "NAME"), Some(test)) => {
                self.speaker = parent(test);
                return;
            }
            (Some("---"), Some("PASS:" | "SKIP:"), Some(test)) => {
                self.lines.retain(|(by, _)| by.as_deref() != Some(test));
                self.speaker = None;
                return;
            }
            (Some("---"), Some("FAIL:"), Some(test)) => {
                // A test of the same name may pass in the next package.
                let own = self.lines.iter_mut().filter(|(by, _)| by.as_deref() == Some(test));
                own.for_each(|(by, _)| *by = None);
                self.speaker = None;
            }
            _ => {}
        }
        if self.lines.len() == HELD_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back((self.speaker.clone(), line));
    }

    /// npm follows an error with all of its usage text, which would push the error out.
    pub fn text(&self) -> String {
        let lines = Vec::from_iter(self.lines.iter().map(|(_, line)| line.as_str()));
        let is_usage = |line: &&str| matches!(*line, "npm error Usage:" | "npm ERR! Usage:");
        let lines = &lines[..lines.iter().position(is_usage).unwrap_or(lines.len())];
        if lines.len() <= SHOWN_LINES {
            return lines.join("\n");
        }
        let (earlier, last) = lines.split_at(lines.len() - SHOWN_LINES);
        let first_error = earlier.iter().find(|line| cause(line).is_some());
        Vec::from_iter(
            first_error.into_iter().flat_map(|line| [*line, "…"]).chain(last.iter().copied()),
        )
        .join("\n")
    }
}

/// The first line that a tool marks as an error, and that is a sentence and not just a code.
pub fn cause(output: &str) -> Option<&str> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*(?:npm (?:error|ERR!)|\[?error\]?:?|fatal:|×|ERR_PNPM_\w+)\s+(\S+(?: \S+){3,})")
            .expect("a valid pattern")
    });
    output.lines().find_map(|line| Some(ERROR.captures(line)?.get(1)?.as_str()))
}
