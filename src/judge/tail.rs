//! The end of a command's output, which is what a person or a worker is shown of a failure.

use std::collections::VecDeque;

use crate::sys::text;

const SHOWN_LINES: usize = 60;
/// More are held, since some will turn out to be those of a test that passed.
const HELD_LINES: usize = 2000;
const MAX_LINE_CHARS: usize = 400;

/// What `go test -v` prints for tests that pass is left out, or it would bury those that fail.
#[derive(Default)]
pub struct Tail {
    /// Each with the Go test that printed it.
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

    pub fn text(&self) -> String {
        let last = self.lines.iter().skip(self.lines.len().saturating_sub(SHOWN_LINES));
        Vec::from_iter(last.map(|(_, line)| line.as_str())).join("\n")
    }
}
