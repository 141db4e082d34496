//! CTest. Where one of its tests is a program of GoogleTest, that program's tests take its place.

use std::collections::HashMap;

use super::googletest::GoogleTest;
use crate::lang::api::runners::Sign;
use crate::lang::api::runners::tally::{Case, Reader, Status, Tally, append, number};
use crate::sys::pattern::patterns;

patterns! {
    STARTED = r"^Test project ";
    /// With `-V`, each line that a test prints follows the test's number.
    OUTPUT = r"^([0-9]+): (.*)$";
    BANNER = r"^(?:Test command|Working Directory|Test timeout computed to be|Environment variables)";
    RESULT = r"^\s*[0-9]+/[0-9]+ Test +#([0-9]+): (.+?) \.*\s*(?:(Passed)|\*\*\*(.+?)|(Subprocess .+?))\s+[0-9.]+ sec$";
    SUMMARY = r"^[0-9]+% tests passed(?:, ([0-9]+) tests failed)? out of [0-9]+$";
    NONE = r"^No tests were found!!!$";
}

#[derive(Default)]
pub struct CTest {
    tally: Tally,
    /// The tests under way, by their numbers.
    running: HashMap<String, Output>,
    /// How many of CTest's own tests have failed since it started.
    failed: Option<u64>,
    /// A program that the check runs without CTest.
    alone: GoogleTest,
}

#[derive(Default)]
struct Output {
    printed: String,
    failed_assertions: usize,
    inner: GoogleTest,
}

impl Reader for CTest {
    fn read(&mut self, line: &str) {
        if STARTED.is_in(line) {
            self.failed = Some(0);
        } else if let Some([id, name, passed, otherwise, killed]) = RESULT.groups(line) {
            let status = match otherwise {
                _ if !passed.is_empty() => Status::Passed,
                "Skipped" | "Not Run (Disabled)" => Status::Skipped,
                _ => Status::Failed,
            };
            let output = self.running.remove(id).unwrap_or_default();
            let detail = format!("{}{otherwise}{killed}", output.printed);
            self.end_test(Case::new(name, status, &detail), output);
        } else if let Some([failed]) = SUMMARY.groups(line) {
            self.tally.has_unnamed_failures |= self.failed.take().unwrap_or(0) < number(failed);
        } else if NONE.is_in(line) {
            self.tally.count(0, 0);
        } else if self.failed.is_none() {
            self.alone.read(line);
        } else if let Some([id, line]) = OUTPUT.groups(line).filter(|[_, line]| !BANNER.is_in(line))
        {
            let output = self.running.entry(id.to_owned()).or_default();
            append(&mut output.printed, line);
            output.failed_assertions += usize::from(Sign::FailedAssertion.is_in(line));
            output.inner.read(line);
        }
    }

    fn finish(mut self: Box<Self>) -> Tally {
        let alone = std::mem::take(&mut self.alone);
        self.tally.is_cut_short |= alone.has_crashed() || !self.running.is_empty();
        alone.finish().iter().for_each(|case| self.add(&case.name, case));
        Tally { lists_passes: true, ..self.tally }
    }
}

impl CTest {
    fn end_test(&mut self, test: Case, output: Output) {
        let has_failed = test.status == Status::Failed;
        *self.failed.get_or_insert(0) += u64::from(has_failed);
        let has_crashed = output.inner.has_crashed();
        let inner = output.inner.finish();
        let agrees = inner.iter().any(|case| case.status == Status::Failed) == has_failed;
        // A test that CTest found inside such a program has its own name already.
        let is_program = inner
            .iter()
            .any(|case| !test.name.contains(case.name.split('/').next().unwrap_or_default()));
        if is_program && agrees {
            self.tally.is_cut_short |= has_crashed;
            for case in &inner {
                self.add(&format!("{} > {}", test.name, case.name), case);
            }
            return;
        }
        self.add(&test.name, &test);
        // A program that failed before has a new fault if more of its assertions fail.
        for _ in (1..output.failed_assertions).filter(|_| has_failed) {
            self.tally.add(&test.name, Status::Failed, "");
        }
    }

    fn add(&mut self, name: &str, case: &Case) {
        let is = |status: Status| u64::from(case.status == status);
        self.tally.count(is(Status::Passed), is(Status::Failed));
        self.tally.add(name, case.status, &case.detail);
    }
}
