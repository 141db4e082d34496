//! `go test`. With `-v` it prints the very lines that `-json` is made from.

use std::collections::HashMap;

use crate::lang::api::runners::tally::{Reader, Status, Tally, append};
use crate::sys::pattern::patterns;

patterns! {
    SPEAKER = r"^=== (RUN|CONT|NAME) +(\S+)$";
    /// A test may leave its last line open.
    RESULT = r"--- (PASS|FAIL|SKIP): (\S+) \([0-9.]+s\)$";
    PACKAGE = r"^(?:ok|FAIL)\s+(\S+)\s+(?:[0-9.]+s|\(cached\))(.*)$";
}

#[derive(Default)]
pub struct GoTest {
    tally: Tally,
    /// What the tests that have not ended have printed.
    running: HashMap<String, String>,
    speaker: String,
    /// A package is named after its tests, which start at this case.
    first_of_package: usize,
    is_verbose: bool,
    is_incomplete: bool,
    /// A panic is printed after the result of the test that it ends.
    is_in_panic: bool,
}

impl Reader for GoTest {
    fn read(&mut self, line: &str) {
        if let Some([verb, name]) = SPEAKER.groups(line) {
            if verb == "RUN" {
                self.running.insert(name.to_owned(), String::new());
            }
            (self.speaker, self.is_verbose) = (name.to_owned(), true);
        } else if let Some([mark, name]) = RESULT.groups(line) {
            let printed = self.running.remove(name);
            let status = match mark {
                "PASS" => Status::Passed,
                "FAIL" => Status::Failed,
                _ => Status::Skipped,
            };
            // Subtests come and go with the way a test is written, so they are not counted.
            if self.is_verbose && !name.contains('/') {
                self.tally.count((mark == "PASS").into(), (mark == "FAIL").into());
            }
            self.tally.add(name, status, &printed.unwrap_or_default());
        } else if let Some([package, rest]) = PACKAGE.groups(line) {
            self.tally.packages += u64::from(!rest.contains("[no tests to run]"));
            for case in &mut self.tally.cases[self.first_of_package..] {
                case.name = format!("{package} > {}", case.name);
            }
            // A package can fail outside its tests, as when one of them exits.
            let own = &self.tally.cases[self.first_of_package..];
            if line.starts_with("FAIL") && !own.iter().any(|case| case.status == Status::Failed) {
                self.tally.has_unnamed_failures = true;
            }
            self.first_of_package = self.tally.cases.len();
            self.is_incomplete |= !self.running.is_empty();
            self.running.clear();
            self.is_in_panic = false;
        } else if let Some(printed) = self.running.get_mut(&self.speaker) {
            append(printed, line);
        } else if self.is_in_panic || line.starts_with("panic: ") {
            self.is_in_panic = true;
            let latest = self.tally.cases[self.first_of_package..].iter_mut().rev();
            for case in latest.take_while(|case| case.status == Status::Failed) {
                // The panicking test spoke last, or one of its subtests did.
                if self.speaker.split('/').next() == case.name.split('/').next() {
                    append(&mut case.detail, line);
                }
            }
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { lists_passes: !self.is_incomplete && self.running.is_empty(), ..self.tally }
    }
}
