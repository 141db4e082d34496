//! pytest's console, which names only the tests that fail.

use super::tally::{Format, Reader, Status, Tally, groups, patterns, sum_before};

patterns! {
    SUMMARY = r"^[\s=]*(?:[0-9]+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors? in)(?:[ ,]|$)|no tests ran)";
    FAILED = r"^(?:FAILED|ERROR|SUBFAIL(?:ED)?.*?) (\S+::[^\[ ]+(?:\[.*?\])?)(?: - (.*))?$";
    UNLOADED = r"^ERROR (\S+\.py)(?: - (.*))?$";
}

#[derive(Default)]
pub struct Pytest(Tally);

pub fn is_summary(line: &str) -> bool {
    SUMMARY.is_match(line)
}

impl Reader for Pytest {
    fn read(&mut self, line: &str) {
        if let Some([name, error]) = groups(&FAILED, line) {
            self.0.add(name, Status::Failed, error);
        } else if let Some([file, error]) = groups(&UNLOADED, line) {
            self.0.add(file, Status::Unloaded, error);
        } else if is_summary(line) {
            let failed = sum_before(line, &["failed", "error", "errors"]);
            self.0.count(sum_before(line, &["passed", "xpassed"]), failed);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { format: Some(Format::Pytest), ..self.0.checked() }
    }
}
