//! The end of a command's output, which is what a person or a worker is shown of a failure.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::lang::api::runners::Sign;
use crate::sys::text;

const SHOWN_LINES: usize = 60;
/// More lines are held than are shown, since some will turn out to belong to a test that passed.
const HELD_LINES: usize = 2000;
const MAX_LINE_CHARS: usize = 400;

/// What a verbose runner prints for tests that pass is left out, or it would bury those that fail.
#[derive(Default)]
pub struct Tail {
    /// The lines, each with the test that printed it.
    lines: VecDeque<(Option<String>, String)>,
    speaker: Option<String>,
}

impl Tail {
    pub fn push(&mut self, line: &str) {
        let line = text::clip(line, MAX_LINE_CHARS).into_owned();
        if let Some(test) = Sign::TestSpeaks.capture(&line) {
            self.speaker = Some(test.to_owned());
            return;
        } else if let Some(test) = Sign::TestPassed.capture(&line) {
            self.lines.retain(|(by, _)| by.as_deref() != Some(test));
            self.speaker = None;
            return;
        } else if let Some(test) = Sign::TestFailed.capture(&line) {
            // A test of the same name may pass in the next package.
            let own = self.lines.iter_mut().filter(|(by, _)| by.as_deref() == Some(test));
            own.for_each(|(by, _)| *by = None);
            self.speaker = None;
        }
        if self.lines.len() == HELD_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back((self.speaker.clone(), line));
    }

    /// A program may follow an error with all of its usage text, which would push the error out.
    pub fn text(&self) -> String {
        let lines = Vec::from_iter(self.lines.iter().map(|(_, line)| line.as_str()));
        let is_usage = |line: &&str| Sign::Usage.is_in(line);
        let lines = &lines[..lines.iter().position(is_usage).unwrap_or(lines.len())];
        if lines.len() <= SHOWN_LINES {
            return lines.join("\n");
        }
        let (earlier, last) = lines.split_at(lines.len() - SHOWN_LINES);
        let first_error = earlier.iter().find(|line| cause(line).is_some());
        first_error.into_iter().flat_map(|line| [line, &"…"]).chain(last).join("\n")
    }
}

/// The first line that a tool marks as an error, and that is a sentence and not just a code.
pub fn cause(output: &str) -> Option<&str> {
    output.lines().find_map(|line| Sign::ProgramError.capture(line))
}
