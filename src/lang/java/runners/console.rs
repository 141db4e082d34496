//! The consoles of Maven's Surefire and of Gradle. Both also write JUnit XML, unasked.

use crate::lang::api::runners::tally::{Reader, Status, Tally, number, sum_before};
use crate::lang::api::runners::{Place, Report, junit};
use crate::sys::pattern::{pattern, patterns};

patterns! {
    SUREFIRE_FAILED = r"^(?:\[ERROR\] )?(.+?)\s+(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!$";
    SUREFIRE_SUMMARY = r"^(?:\[[A-Z]+\] )?Tests run: ([0-9]+), Failures: ([0-9]+), Errors: ([0-9]+), Skipped: ([0-9]+)(?:, Flakes: [0-9]+)?$";
    GRADLE_FAILED = r"^(\S+ > .+) FAILED$";
    GRADLE_SUMMARY = r"^([0-9]+) tests? completed, ";
    BUILD_ENDED = r"^(?:\[INFO\] )?BUILD (?:SUCCESS|FAIL)";
}

static REPORT: Report = Report {
    place: Place::Project,
    is_named: |path| {
        pattern!(r"(?:^|/)(?:(?:surefire|failsafe)-reports|test-results)/(?:.*/)?TEST-[^/]*\.xml$")
            .is_in(path)
    },
    read: |text, _| junit::read(text),
};

#[derive(Default)]
pub struct Jvm {
    tally: Tally,
    /// Gradle sums up only the tasks that failed, so its counts leave out the others' tests.
    gradle_failures: u64,
}

impl Reader for Jvm {
    fn read(&mut self, line: &str) {
        if let Some([name]) = SUREFIRE_FAILED.groups(line).or_else(|| GRADLE_FAILED.groups(line)) {
            if !name.starts_with("Tests run: ") {
                self.tally.add(name, Status::Failed, "");
            }
        } else if let Some(counts) = SUREFIRE_SUMMARY.groups::<4>(line) {
            let [ran, failures, errors, skipped] = counts.map(number);
            let failed = failures.saturating_add(errors);
            self.tally.count(ran.saturating_sub(failed).saturating_sub(skipped), failed);
            self.tally.report = Some(&REPORT);
        } else if GRADLE_SUMMARY.is_in(line) {
            self.gradle_failures =
                self.gradle_failures.saturating_add(sum_before(line, &["failed"]));
        } else if BUILD_ENDED.is_in(line) || line.starts_with("> Task ") {
            self.tally.report = Some(&REPORT);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        let mut tally = self.tally.checked();
        tally.has_unnamed_failures |= tally.named(Status::Failed) < self.gradle_failures;
        tally
    }
}
