//! `cargo test` and nextest. Stable Rust has no other format than this text.

use std::collections::HashMap;

use crate::lang::api::runners::tally::{Reader, Status, Tally, append, sum_before};
use crate::sys::pattern::patterns;

patterns! {
    TARGET = r"^\s+(?:Running .*[/\\]([^/\\]+?)-[0-9a-f]+(?:\.exe)?\)?|Doc-tests \S+)$";
    /// A doctest's name holds a line number, which moves.
    STARTED = r"^test (.+?)(?: ?\(line [0-9]+\))?(?: - (?:should panic|compile(?: fail)?))? \.\.\. ?(.*)$";
    RESULT = r"(?:(ok)|(FAILED)|ignored(?:, (.*))?)$";
    QUIET_FAILED = r"^(\S+) --- FAILED$";
    OUTPUT = r"^---- (.+?)(?: ?\(line [0-9]+\))? stdout ----$";
    SUMMARY = r"^test result: \S+\. |^\s*Summary \[.*\] \S+ tests? run";
    NEXTEST = r"^\s*(PASS|LEAK|FAIL|SIG[A-Z]+|TIMEOUT) \[ *[0-9.]+s\] (?:\(.*?\) )?(\S+) (.+)$";
}

#[derive(Default)]
pub struct Cargo {
    tally: Tally,
    /// The test binary, followed by ` > `.
    target: String,
    /// With one thread, what a child process prints comes between a test's name and its result.
    running: Option<String>,
    /// Where each failure of this binary is among the tally's cases.
    failures: HashMap<String, usize>,
    explaining: Option<usize>,
    /// Nextest quotes each failed test's own summary, and repeats the failures after its own.
    is_nextest: bool,
    is_repeating: bool,
}

impl Reader for Cargo {
    fn read(&mut self, line: &str) {
        if let Some([mark, binary, name]) = NEXTEST.groups(line) {
            let status =
                if matches!(mark, "PASS" | "LEAK") { Status::Passed } else { Status::Failed };
            self.is_nextest = true;
            if !self.is_repeating {
                self.tally.add(&format!("{binary} > {name}"), status, "");
            }
        } else if SUMMARY.is_in(line) {
            if !(self.is_nextest && line.starts_with("test")) {
                self.tally.count(sum_before(line, &["passed"]), sum_before(line, &["failed"]));
                (self.is_repeating, self.explaining) = (self.is_nextest, None);
            }
        } else if let Some([binary]) = TARGET.groups(line) {
            self.target = if binary.is_empty() { String::new() } else { format!("{binary} > ") };
            (self.is_nextest, self.explaining) = (false, None);
            self.failures.clear();
        } else if let Some([name]) = OUTPUT.groups(line) {
            self.explaining = self.failures.get(name).copied();
        } else if let Some(case) = self.explaining.and_then(|at| self.tally.cases.get_mut(at)) {
            append(&mut case.detail, line);
        } else if let Some([name]) = QUIET_FAILED.groups(line) {
            self.add(name, Status::Failed, "");
        } else if !self.is_nextest {
            let mut rest = line;
            if let Some([name, result]) = STARTED.groups(line) {
                (self.running, rest) = (Some(name.to_owned()), result);
            }
            if self.running.is_some()
                && let Some([ok, failed, reason]) = RESULT.groups(rest)
                && let Some(name) = self.running.take()
            {
                let status = match (ok, failed) {
                    ("", "") => Status::Skipped,
                    ("", _) => Status::Failed,
                    _ => Status::Passed,
                };
                self.add(&name, status, reason);
            }
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        self.tally.checked()
    }
}

impl Cargo {
    fn add(&mut self, name: &str, status: Status, reason: &str) {
        if status == Status::Failed {
            self.failures.insert(name.to_owned(), self.tally.cases.len());
        }
        self.tally.add(&format!("{}{name}", self.target), status, reason);
    }
}
