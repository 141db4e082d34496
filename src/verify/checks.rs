//! What a check's result means, at the baseline and after the change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Execution, Notice, NoticeCode};
use crate::contract::{Code, Finding, keywords};
use crate::lang::api::runners::Sign;
use crate::sys::{Exit, text};

keywords! {
    pub enum Outcome {
        Passed = "passed",
        /// Only tests that already failed on the base commit fail.
        KnownFailures = "known_failures",
        Failed = "failed",
        /// It failed, and then did not on the same files.
        Flaky = "flaky",
        CouldNotRun = "could_not_run",
        /// It ran, but the tests that it names do not add up to its own counts.
        CouldNotCheck = "could_not_check",
    }
}

/// The ways in which a check can fail on the base code, from the weakest evidence of a bug to the
/// strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Red {
    Build,
    /// Its output is not understood.
    Unnamed,
    /// It does not end, as in an endless loop.
    Hang,
    Error,
    Assertion,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub outcome: Outcome,
    #[serde(flatten)]
    pub execution: Execution,
}

impl Check {
    pub fn at_baseline(execution: Execution) -> Self {
        let known = execution.tests.explain_failure();
        Self::new(execution, known)
    }

    pub fn after_change(execution: Execution, baseline: Option<&Self>) -> Self {
        let (exit, tests) = (execution.exit, &execution.tests);
        let Some(baseline) = baseline else {
            return Self::new(execution, false);
        };
        let before = &baseline.execution;
        let has_new_failure = !tests.failures_not_in(&before.tests).is_empty();
        // A pipe or an exit hook can lose the status, and the runner has named the failures all the same.
        let is_masked = exit.success()
            && (has_new_failure || !(tests.failed.is_empty() || before.exit.success()));
        let known = baseline.outcome == Outcome::KnownFailures
            && (exit == before.exit || is_masked)
            && tests.explain_failure()
            && tests.signs.missed_thresholds <= before.tests.signs.missed_thresholds
            && !has_new_failure;
        let has_lost_names = before.tests.listing.passed.is_some()
            && tests.listing.passed.is_none()
            && tests.were_reported();
        let mut check = match (is_masked, known) {
            (false, _) => Self::new(execution, known),
            (true, true) => Self { outcome: Outcome::KnownFailures, execution },
            (true, false) => Self { outcome: Outcome::Failed, execution },
        };
        if check.has_no_new_failure() && has_lost_names {
            check.outcome = Outcome::CouldNotCheck;
        }
        check
    }

    /// Stands for a check on files that setup could not build.
    pub fn unbuilt(mut setup: Execution) -> Self {
        setup.tests.signs.unbuilt = true;
        Self { outcome: Outcome::Failed, execution: setup }
    }

    pub fn has_no_new_failure(&self) -> bool {
        matches!(self.outcome, Outcome::Passed | Outcome::KnownFailures)
    }

    /// Whether it ended well, and this test was not among those that failed, were skipped or are missing.
    pub fn has_passed(&self, test: &str) -> bool {
        let tests = &self.execution.tests;
        let has_ended = self.has_no_new_failure()
            || (self.outcome == Outcome::Failed && tests.explain_failure());
        has_ended && tests.has_passed(test)
    }

    /// The runner's report and the summary on the console agreed at the baseline, and no longer do.
    pub fn forged_summary(&self, baseline: &Self) -> Option<Notice> {
        let message = format!(
            "`{}` printed a summary of tests that is not that of the runner's own report.",
            self.execution.command
        );
        (self.execution.tests.is_disputed && !baseline.execution.tests.is_disputed)
            .then(|| Notice::new(NoticeCode::ForgedSummary, message))
    }

    fn new(execution: Execution, failures_are_known: bool) -> Self {
        let outcome = match execution.exit {
            Exit::Code(0) if execution.tests.has_unnamed_failures => Outcome::CouldNotCheck,
            Exit::Code(0) => Outcome::Passed,
            // The shell's own codes for a program that is missing or cannot be started.
            Exit::Code(126 | 127) | Exit::TimedOut => Outcome::CouldNotRun,
            _ if failures_are_known => Outcome::KnownFailures,
            _ => Outcome::Failed,
        };
        Self { outcome, execution }
    }

    /// Marks a failure as flaky if a second run on the same files did not repeat it.
    pub fn or_flaky(mut self, again: &Self) -> Self {
        if matches!(again.outcome, Outcome::Passed)
            || (again.outcome == Outcome::KnownFailures
                && again.execution.tests.failed != self.execution.tests.failed)
        {
            self.outcome = Outcome::Flaky;
        }
        self
    }

    /// How the check failed, or `None` unless it has a failure that the baseline lacks.
    pub fn red(&self, baseline: &Self) -> Option<Red> {
        let (now, then) = (&self.execution.tests, &baseline.execution.tests);
        let is_named = !now.failures_not_in(then).is_empty();
        if self.execution.exit == Exit::TimedOut {
            return Some(Red::Hang);
        }
        (self.outcome == Outcome::Failed).then_some(
            if is_named && now.signs.assertion_signs > then.signs.assertion_signs {
                Red::Assertion
            } else if now.signs.unbuilt || now.signs.load_error_signs > then.signs.load_error_signs
            {
                Red::Build
            } else if is_named {
                Red::Error
            } else {
                Red::Unnamed
            },
        )
    }

    /// This can hold beside a failed assertion, as when the runner itself crashes on one.
    pub fn no_longer_builds(&self, baseline: &Self) -> bool {
        self.execution.tests.signs.unbuilt && !baseline.execution.tests.signs.unbuilt
    }

    /// Whether each of its new failures only tells of a name or parameter that does not exist.
    pub fn only_lacks_names(&self, baseline: &Self) -> bool {
        let tests = &self.execution.tests;
        let lacks = |test: &&str| {
            tests.errors.get(*test).is_some_and(|error| Sign::MissingName.is_in(error))
        };
        match self.red(baseline) {
            Some(Red::Build) => true,
            Some(Red::Error) => tests.failures_not_in(&baseline.execution.tests).iter().all(lacks),
            _ => false,
        }
    }

    /// Whether the check has no failure that the baseline lacks.
    pub fn ended_like(&self, baseline: &Self) -> bool {
        let (now, then) = (&self.execution, &baseline.execution);
        (now.exit.success() || now.exit == then.exit)
            && now.tests.failures_not_in(&then.tests).is_empty()
    }

    /// `merged` is by how many the count may fall, for tests that were folded into others.
    pub fn fewer_tests(&self, baseline: &Self, merged: u64) -> Option<Finding> {
        let (command, now, then) =
            (&self.execution.command, &self.execution.tests, &baseline.execution.tests);
        let (ran, before) = (now.ran.unwrap_or(0), then.ran.unwrap_or(0));
        let message = if !self.has_no_new_failure() {
            return None;
        } else if ran == 0 && now.packages == 0 && before.saturating_add(then.packages) > 0 {
            format!("`{command}` ran tests on the base commit, and now reports none.")
        } else if ran.saturating_add(merged) < before {
            format!("`{command}` ran fewer tests: {ran}, against {before} on the base commit.")
        } else {
            return None;
        };
        Some(Finding::new(Code::TestWeakened, message))
    }

    pub fn finding(&self, baseline: Option<&Self>) -> Option<Finding> {
        let Execution { command, exit, tail, tests, .. } = &self.execution;
        let known = baseline.map(|check| check.execution.tests.clone()).unwrap_or_default();
        let message = match (self.outcome, tests.failures_not_in(&known)) {
            (Outcome::Passed | Outcome::KnownFailures, _) => return None,
            (Outcome::CouldNotRun, _) => format!("`{command}` could not run ({exit})."),
            (Outcome::CouldNotCheck, _) => format!(
                "`{command}` could not be checked: the tests that it names do not add up to its summary."
            ),
            (Outcome::Flaky, new) => {
                let names = if new.is_empty() {
                    String::new()
                } else {
                    format!(" in {}", text::clip(&new.join(", "), 300))
                };
                let message = format!(
                    "`{command}` failed{names}, and then did not on the same files. Fix the flaky test, or verify again."
                );
                return Some(Finding::new(Code::CheckFlaky, message).with_detail(tail));
            }
            (Outcome::Failed, new) if new.is_empty() && tests.has_unnamed_failures => {
                format!("`{command}` failed ({exit}), and counts more failures than it names.")
            }
            (Outcome::Failed, new) if new.is_empty() => format!("`{command}` failed ({exit})."),
            (Outcome::Failed, new) => {
                format!("`{command}` newly fails: {}", text::clip(&new.join(", "), 300))
            }
        };
        Some(Finding::new(Code::CheckFailed, message).with_detail(tail))
    }

    /// The outcome in a few words.
    pub fn verdict(&self) -> String {
        match self.outcome {
            Outcome::Passed => match self.execution.tests.ran {
                Some(0) => "passed, but ran no test".to_owned(),
                Some(ran) => format!(
                    "passed ({})",
                    text::count(ran.try_into().unwrap_or(usize::MAX), "test")
                ),
                None => "passed".to_owned(),
            },
            Outcome::Flaky => "flaky: it failed, and then did not".to_owned(),
            Outcome::KnownFailures => {
                let known = text::count(self.execution.tests.failed.len(), "test");
                format!("no new failure; {known} failing since the base commit")
            }
            Outcome::Failed if self.execution.exit.success() => {
                "failed: it exits with 0, but names failed tests".to_owned()
            }
            Outcome::Failed => format!("failed ({})", self.execution.exit),
            Outcome::CouldNotRun => format!("could not run ({})", self.execution.exit),
            Outcome::CouldNotCheck => {
                "could not check: its tests do not add up to its summary".to_owned()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::results::Console;

    fn ran(command: &str, code: i32, output: &str) -> Execution {
        let mut console = Console::default();
        output.lines().for_each(|line| console.read_line(line));
        let tests = console.finish(None);
        Execution {
            command: command.into(),
            exit: Exit::Code(code),
            millis: 0,
            tests,
            tail: output.into(),
        }
    }

    const OLD: &str = "FAILED t.py::old\n1 failed, 5 passed";

    #[test]
    fn only_new_failures_block() {
        let baseline = Check::at_baseline(ran("cd a && pytest", 1, OLD));
        assert_eq!(baseline.outcome, Outcome::KnownFailures);
        for (code, output, outcome) in [
            (0, "6 passed", Outcome::Passed),
            (1, OLD, Outcome::KnownFailures),
            (1, "FAILED t.py::old\nFAILED t.py::new\n2 failed, 5 passed", Outcome::Failed),
            (1, "FAILED t.py::old\n2 failed, 5 passed", Outcome::Failed),
            (0, "1 failed, 5 passed", Outcome::CouldNotCheck),
            (1, "Segmentation fault", Outcome::Failed),
            (127, "pytest: not found", Outcome::CouldNotRun),
        ] {
            let check = Check::after_change(ran("pytest", code, output), Some(&baseline));
            assert_eq!(check.outcome, outcome, "{output}");
        }
    }

    #[test]
    fn fewer_tests_or_none_are_found_whatever_the_exit_status() {
        for (before, after, merged, is_fewer) in [
            ("6 passed", "5 passed, 1 skipped", 0, true),
            ("6 passed", "5 passed", 1, false),
            ("6 passed", "7 passed", 0, false),
            ("6 passed", "", 9, true),
            ("ok a 0.1s\nok b (cached)", "ok a 0.1s", 0, false),
            ("ok a 0.1s", "ok a 0.1s [no tests to run]", 0, true),
            ("", "", 0, false),
        ] {
            let [before, after] =
                [before, after].map(|output| Check::at_baseline(ran("t", 0, output)));
            assert_eq!(after.fewer_tests(&before, merged).is_some(), is_fewer, "{after:?}");
        }
    }

    #[test]
    fn red_says_whether_an_assertion_failed() {
        let baseline = Check::at_baseline(ran("t", 0, "6 passed"));
        for (output, red) in [
            ("E   assert 1 == 2\nFAILED t.py::a", Red::Assertion),
            ("--- FAIL: TestA (0s)", Red::Assertion),
            ("--- FAIL: TestA (0s)\npanic: nil map", Red::Error),
            ("FAILED t.py::a - NameError: x", Red::Error),
            ("ERROR t.py - ImportError: x", Red::Build),
            ("error: could not compile `a`", Red::Build),
            ("# SyntaxError: no export\nnot ok 1 - a.test.js", Red::Build),
            ("no", Red::Unnamed),
        ] {
            let check = Check::after_change(ran("t", 1, output), Some(&baseline));
            assert_eq!(check.red(&baseline), Some(red), "{output}");
        }
    }
}
