//! `bun test`, which names every test when its output is not a terminal.

use crate::lang::api::runners::tally::{Reader, Status, Tally, append, number};
use crate::sys::pattern::patterns;

patterns! {
    FILE = r"^(?:::group::)?(\S+\.[cm]?[jt]sx?):$";
    RESULT = r"^\((pass|fail|skip|todo)\) (.+?)(?: \[[0-9.]+m?s\])?$";
    RECAP = r"^[0-9]+ tests? (?:skipped|todo|failed):$";
    COUNT = r"^ +([0-9]+) (pass|fail)$";
}

#[derive(Default)]
pub struct Bun {
    tally: Tally,
    file: String,
    /// An error is printed before the name of its test.
    printed: String,
    /// A long run names its failures a second time.
    is_repeating: bool,
}

impl Reader for Bun {
    fn read(&mut self, line: &str) {
        if let Some([count, kind]) = COUNT.groups(line) {
            let (passed, failed) = if kind == "pass" { (count, "") } else { ("", count) };
            self.tally.count(number(passed), number(failed));
            self.is_repeating = false;
        } else if self.is_repeating || RECAP.is_in(line) {
            self.is_repeating = true;
        } else if let Some([file]) = FILE.groups(line) {
            self.file = file.to_owned();
            self.printed.clear();
        } else if let Some([mark, title]) = RESULT.groups(line) {
            let printed = std::mem::take(&mut self.printed);
            let (status, detail) = match mark {
                "pass" => (Status::Passed, ""),
                "fail" => (Status::Failed, printed.as_str()),
                _ => (Status::Skipped, ""),
            };
            self.tally.add(&format!("{} > {title}", self.file), status, detail);
        } else if line == "# Unhandled error between tests" {
            self.tally.add(&self.file, Status::Unloaded, "");
        } else if !self.file.is_empty() {
            append(&mut self.printed, line);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        self.tally.checked()
    }
}
