//! What a check's result means, at the baseline and after the change.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Execution;
use crate::contract::{Code, Finding, Proof, Zone, keywords};
use crate::sys::{Exit, text};

keywords! {
    pub enum Outcome {
        Passed = "passed",
        /// Only tests that already failed on the base commit fail.
        KnownFailures = "known_failures",
        Failed = "failed",
        CouldNotRun = "could_not_run",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub outcome: Outcome,
    #[serde(flatten)]
    pub execution: Execution,
}

impl Check {
    pub fn at_baseline(execution: Execution) -> Self {
        let known = execution.tests.explain_failure() && !hides_later_commands(&execution.command);
        Self::new(execution, known)
    }

    pub fn after_change(
        execution: Execution,
        baseline: Option<&Self>,
        opened: &BTreeSet<Zone>,
    ) -> Self {
        let (exit, tests) = (execution.exit, &execution.tests);
        let known = baseline.is_some_and(|baseline| {
            let before = &baseline.execution;
            baseline.outcome == Outcome::KnownFailures
                && exit == before.exit
                && tests.explain_failure()
                && (tests.progress >= before.tests.progress || opened.contains(&Zone::Tests))
                && tests.failures_not_in(&before.tests).is_empty()
        });
        Self::new(execution, known)
    }

    fn new(execution: Execution, failures_are_known: bool) -> Self {
        let outcome = match execution.exit {
            Exit::Code(0) => Outcome::Passed,
            // The shell's own codes for a program that is missing or cannot be started.
            Exit::Code(126 | 127) | Exit::TimedOut => Outcome::CouldNotRun,
            _ if failures_are_known => Outcome::KnownFailures,
            _ => Outcome::Failed,
        };
        Self { outcome, execution }
    }

    /// Why a run cannot go on from this baseline.
    pub fn baseline_finding(&self, proof: Proof) -> Option<Finding> {
        let Execution {
            command,
            exit,
            tail,
            ..
        } = &self.execution;
        let message = match self.outcome {
            Outcome::Passed | Outcome::KnownFailures => return None,
            // The contract says that turning it green is the task.
            Outcome::Failed if proof == Proof::RedGreen => return None,
            Outcome::CouldNotRun => format!(
                "`{command}` cannot run on the base commit ({exit}). Install what it needs and resume, \
                 or plan again with another `--check`, `--setup` or `--timeout`."
            ),
            Outcome::Failed => format!(
                "`{command}` already fails on the base commit ({exit}), and its output does not let old \
                 failures be told from new ones. If making it pass is the task, plan again with \
                 `--proof red-green`. Otherwise mend it, or plan again with another `--check` or `--setup`; \
                 a check that needs the network also needs `--network`."
            ),
        };
        Some(Finding::new(Code::BaselineFailed, message).with_detail(tail))
    }

    pub fn finding(&self, baseline: Option<&Self>) -> Option<Finding> {
        let Execution {
            command,
            exit,
            tail,
            tests,
            ..
        } = &self.execution;
        let known = baseline
            .map(|check| check.execution.tests.clone())
            .unwrap_or_default();
        let message = match (self.outcome, tests.failures_not_in(&known)) {
            (Outcome::Passed | Outcome::KnownFailures, _) => return None,
            (Outcome::CouldNotRun, _) => format!("`{command}` could not run ({exit})."),
            (Outcome::Failed, new)
                if new.is_empty() && tests.explain_failure() && tests.progress < known.progress =>
            {
                format!(
                    "`{command}` has only its old failures, but got through fewer tests: {} against {} on the base commit.",
                    tests.progress, known.progress
                )
            }
            (Outcome::Failed, new) if new.is_empty() => format!("`{command}` failed ({exit})."),
            (Outcome::Failed, new) => format!(
                "`{command}` newly fails: {}",
                text::clip(&new.join(", "), 300)
            ),
        };
        Some(Finding::new(Code::CheckFailed, message).with_detail(tail))
    }

    /// The outcome in a few words.
    pub fn verdict(&self) -> String {
        match self.outcome {
            Outcome::Passed => "passed".to_owned(),
            Outcome::KnownFailures => {
                let known = text::count(self.execution.tests.failed.len(), "test");
                format!("no new failure; {known} failing since the base commit")
            }
            Outcome::Failed => format!("failed ({})", self.execution.exit),
            Outcome::CouldNotRun => format!("could not run ({})", self.execution.exit),
        }
    }
}

/// In `a && b`, an old failure of `a` keeps `b` from ever being checked.
fn hides_later_commands(command: &str) -> bool {
    let prepares = |step: &str| {
        ["cd ", ". ", "export "]
            .iter()
            .any(|word| step.trim().starts_with(word))
    };
    command.rsplit("&&").skip(1).any(|step| !prepares(step))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::judge::TestResults;

    fn ran(command: &str, code: i32, output: &str) -> Execution {
        let mut tests = TestResults::default();
        output.lines().for_each(|line| tests.read_line(line));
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
        assert_eq!(baseline.baseline_finding(Proof::Checks), None);
        for (code, output, outcome) in [
            (0, "6 passed", Outcome::Passed),
            (1, OLD, Outcome::KnownFailures),
            (
                1,
                "FAILED t.py::old\nFAILED t.py::new\n2 failed, 5 passed",
                Outcome::Failed,
            ),
            (1, "FAILED t.py::old\n1 failed, 2 passed", Outcome::Failed),
            (1, "Segmentation fault", Outcome::Failed),
            (127, "pytest: not found", Outcome::CouldNotRun),
        ] {
            let check = Check::after_change(
                ran("pytest", code, output),
                Some(&baseline),
                &BTreeSet::new(),
            );
            assert_eq!(check.outcome, outcome, "{output}");
        }
    }

    #[test]
    fn fewer_tests_are_named_as_the_cause_unless_the_zone_is_open() {
        let baseline = Check::at_baseline(ran("pytest", 1, OLD));
        let fewer = |opened: &[Zone]| {
            let execution = ran("pytest", 1, "FAILED t.py::old\n1 failed, 4 passed");
            Check::after_change(
                execution,
                Some(&baseline),
                &opened.iter().copied().collect(),
            )
            .finding(Some(&baseline))
        };
        assert!(fewer(&[]).unwrap().message.contains("4 against 5"));
        assert_eq!(fewer(&[Zone::Tests]), None);
    }

    #[test]
    fn a_baseline_that_cannot_be_read_stops_the_run() {
        for execution in [ran("make", 2, "Error 1"), ran("pytest && mypy .", 1, OLD)] {
            let baseline = Check::at_baseline(execution);
            assert!(baseline.baseline_finding(Proof::Checks).is_some());
            assert_eq!(baseline.baseline_finding(Proof::RedGreen), None);
        }
        assert!(
            Check::at_baseline(ran("nope", 127, ""))
                .baseline_finding(Proof::RedGreen)
                .is_some()
        );
    }
}
