//! CTest.

use super::tally::{Reader, Status, Tally, groups, number, patterns};

patterns! {
    RESULT = r"^\s*[0-9]+/[0-9]+ Test +#[0-9]+: (.+?) \.*\s*(?:(Passed)|\*\*\*(.+?))\s+[0-9.]+ sec$";
    SUMMARY = r"^[0-9]+% tests passed(?:, ([0-9]+) tests failed)? out of ([0-9]+)$";
}

#[derive(Default)]
pub struct CTest {
    tally: Tally,
    /// The summary counts these as passed.
    skipped: u64,
}

impl Reader for CTest {
    fn read(&mut self, line: &str) {
        if let Some([name, passed, otherwise]) = groups(&RESULT, line) {
            self.skipped += u64::from(otherwise == "Skipped");
            let status = match otherwise {
                _ if !passed.is_empty() => Status::Passed,
                "Skipped" | "Not Run (Disabled)" => Status::Skipped,
                _ => Status::Failed,
            };
            self.tally.add(name, status, otherwise);
        } else if let Some(counts) = groups(&SUMMARY, line) {
            let ([failed, all], skipped) = (counts.map(number), std::mem::take(&mut self.skipped));
            self.tally.count(all.saturating_sub(failed).saturating_sub(skipped), failed);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        self.tally.checked()
    }
}
