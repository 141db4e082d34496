//! `meson test`.

use crate::lang::api::runners::tally::{Reader, Status, Tally, number};
use crate::sys::pattern::patterns;

patterns! {
    RESULT = r"^\s*[0-9]+/[0-9]+ (.+?) +(OK|SKIP|EXPECTEDFAIL|FAIL|UNEXPECTEDPASS|TIMEOUT|ERROR) +[0-9.]+s *(.*)$";
    COUNT = r"^(?:(Ok)|Fail|Unexpected Pass|Timeout): {2,}([0-9]+)$";
}

#[derive(Default)]
pub struct Meson {
    tally: Tally,
    /// Meson names its failures a second time before it counts.
    is_repeating: bool,
}

impl Reader for Meson {
    fn read(&mut self, line: &str) {
        if let Some([ok, count]) = COUNT.groups(line.trim_end()) {
            let (passed, failed) = if ok.is_empty() { ("", count) } else { (count, "") };
            self.tally.count(number(passed), number(failed));
            self.is_repeating = false;
        } else if self.is_repeating || line == "Summary of Failures:" {
            self.is_repeating = true;
        } else if let Some([name, mark, detail]) = RESULT.groups(line) {
            let status = match mark {
                "OK" => Status::Passed,
                "SKIP" | "EXPECTEDFAIL" => Status::Skipped,
                _ => Status::Failed,
            };
            self.tally.add(name, status, detail);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        self.tally.checked()
    }
}
