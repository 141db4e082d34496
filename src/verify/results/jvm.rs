//! The consoles of Maven's Surefire and of Gradle. Both also write JUnit XML, unasked.

use super::tally::{Format, Reader, Status, Tally, groups, number, patterns, sum_before};

patterns! {
    SUREFIRE_FAILED = r"^(?:\[ERROR\] )?(.+?)\s+(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!$";
    SUREFIRE_SUMMARY = r"^(?:\[[A-Z]+\] )?Tests run: ([0-9]+), Failures: ([0-9]+), Errors: ([0-9]+), Skipped: ([0-9]+)(?:, Flakes: [0-9]+)?$";
    GRADLE_FAILED = r"^(\S+ > .+) FAILED$";
    GRADLE_SUMMARY = r"^([0-9]+) tests? completed, ";
    BUILD_ENDED = r"^(?:\[INFO\] )?BUILD (?:SUCCESS|FAIL)";
}

#[derive(Default)]
pub struct Jvm {
    tally: Tally,
    /// Gradle sums up only the tasks that failed, so its counts leave out the others' tests.
    gradle_failures: u64,
}

impl Reader for Jvm {
    fn read(&mut self, line: &str) {
        if let Some([name]) =
            groups(&SUREFIRE_FAILED, line).or_else(|| groups(&GRADLE_FAILED, line))
        {
            if !name.starts_with("Tests run: ") {
                self.tally.add(name, Status::Failed, "");
            }
        } else if let Some(counts) = groups::<4>(&SUREFIRE_SUMMARY, line) {
            let [ran, failures, errors, skipped] = counts.map(number);
            let failed = failures.saturating_add(errors);
            self.tally.count(ran.saturating_sub(failed).saturating_sub(skipped), failed);
            self.tally.format = Some(Format::Jvm);
        } else if GRADLE_SUMMARY.is_match(line) {
            self.gradle_failures =
                self.gradle_failures.saturating_add(sum_before(line, &["failed"]));
        } else if BUILD_ENDED.is_match(line) || line.starts_with("> Task ") {
            self.tally.format = Some(Format::Jvm);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        let mut tally = self.tally.checked();
        tally.has_unnamed_failures |= tally.named(Status::Failed) < self.gradle_failures;
        tally
    }
}
