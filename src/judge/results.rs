//! Per-test results, read line by line from what the usual test runners print.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use serde::{Deserialize, Serialize};

/// Past this many, failures are not worth telling apart.
const MAX_FAILURES: usize = 2000;

#[derive(Clone, Copy)]
enum Sign {
    /// Captures the name of a test that failed.
    Failed,
    /// Captures how many tests got through, or stands for one.
    Counted,
    /// The suite did not build, crashed, or stopped before its end.
    CutShort,
    CargoTargetFailed,
    CargoWentOn,
}

const SIGNS: [(Sign, &str); 22] = [
    // cargo test. A doctest's name holds a line number, which moves.
    (
        Sign::Failed,
        r"^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. FAILED$",
    ),
    (
        Sign::CutShort,
        r"^error: could not compile|process didn't exit successfully: .*\(signal",
    ),
    (Sign::CargoTargetFailed, r"^error: test failed, to rerun"),
    (Sign::CargoWentOn, r"^error: \d+ targets? failed"),
    // pytest
    (
        Sign::Failed,
        r"^(?:FAILED|ERROR) (\S+::[^\[ ]+(?:\[.*?\])?)(?: - .*)?$",
    ),
    (
        Sign::CutShort,
        r"^!+ (?:Interrupted|stopping after|_pytest|KeyboardInterrupt)|^ERROR \S+\.py(?: - .*)?$",
    ),
    // unittest
    (
        Sign::CutShort,
        r"^ERROR: \S+ \(unittest\.loader\._FailedTest",
    ),
    (Sign::Failed, r"^(?:FAIL|ERROR): (\S+ \(.+)$"),
    (Sign::Counted, r"^Ran (\d+) tests? in "),
    // go test
    (Sign::Failed, r"^\s*--- FAIL: (\S+)"),
    (
        Sign::CutShort,
        r"^FAIL\s.*\[(?:build|setup) failed\]$|^panic: ",
    ),
    (Sign::Counted, r"^ok\s+\S+\s+(?:[\d.]+s|\(cached\))"),
    // node --test, jest and vitest
    (Sign::Failed, r"^\s*not ok \d+ (?:- )?(.+)$"),
    (Sign::Failed, r"^\s*✖ (.+) \([\d.]+ms\)$"),
    (Sign::Counted, r"^[#ℹ] pass (\d+)$"),
    (
        Sign::CutShort,
        r"^\s*● Test suite failed to run|^⎯+ (?:Failed Suites|Unhandled)",
    ),
    (Sign::Failed, r"^\s*(?:● |FAIL\s+)(.+ [›>] .+)$"),
    // Maven's Surefire, and Gradle
    (
        Sign::Failed,
        r"^\[ERROR\] (\S+)\s+(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!$",
    ),
    (Sign::Counted, r"^\[\w+\] Tests run: (\d+), .*Skipped: \d+$"),
    (
        Sign::CutShort,
        r"^\[ERROR\] COMPILATION ERROR|^\[INFO\] .+ \.+ ?SKIPPED$",
    ),
    (Sign::Failed, r"^(\S+ > .+) FAILED$"),
    // The summaries of cargo test, pytest, jest and vitest.
    (Sign::Counted, r"\b(\d+) passed\b"),
];

static PATTERNS: LazyLock<(RegexSet, Vec<Regex>)> = LazyLock::new(|| {
    let patterns = SIGNS.map(|(_, pattern)| pattern);
    let each = patterns.map(|pattern| Regex::new(pattern).expect("a valid pattern"));
    (
        RegexSet::new(patterns).expect("valid patterns"),
        each.into(),
    )
});

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestResults {
    /// With how often each was reported, since two packages may use one name.
    pub failed: BTreeMap<String, u32>,
    /// Runners count differently, so this compares only with another run of the same command.
    pub progress: u64,
    cut_short: bool,
    /// Cargo stops at the first failing test binary unless it is given `--no-fail-fast`.
    cargo_stopped: bool,
}

impl TestResults {
    pub fn read_line(&mut self, line: &str) {
        let (any, each) = &*PATTERNS;
        let Some(index) = any.matches(line).into_iter().next() else {
            return;
        };
        let captured = each[index].captures(line).and_then(|found| found.get(1));
        match (SIGNS[index].0, captured.map(|found| found.as_str())) {
            (Sign::Failed, Some(name)) if self.failed.len() < MAX_FAILURES => {
                *self.failed.entry(name.to_owned()).or_default() += 1;
            }
            (Sign::Counted, count) => {
                let count = count.map_or(1, |count| count.parse().unwrap_or(0));
                self.progress = self.progress.saturating_add(count);
            }
            (Sign::Failed | Sign::CutShort, _) => self.cut_short = true,
            (Sign::CargoTargetFailed, _) => self.cargo_stopped = true,
            (Sign::CargoWentOn, _) => self.cargo_stopped = false,
        }
    }

    /// Whether the named failures are the whole story of a failed run.
    pub fn explain_failure(&self) -> bool {
        !self.failed.is_empty() && !self.cut_short && !self.cargo_stopped
    }

    pub fn failures_not_in(&self, baseline: &Self) -> Vec<&str> {
        (self.failed.iter())
            .filter(|(name, count)| baseline.failed.get(*name).is_none_or(|known| known < count))
            .map(|(name, _)| name.as_str())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> TestResults {
        let mut results = TestResults::default();
        output.lines().for_each(|line| results.read_line(line));
        results
    }

    #[test]
    fn each_runner_names_its_failures() {
        for (output, name, progress) in [
            (
                "test a::b ... FAILED\ntest result: FAILED. 3 passed; 1 failed",
                "a::b",
                3,
            ),
            (
                "test src/lib.rs - f (line 9) ... FAILED",
                "src/lib.rs - f",
                0,
            ),
            (
                "FAILED t/a.py::test_x[a - b] - assert 1\n== 1 failed, 7 passed in 1s ==",
                "t/a.py::test_x[a - b]",
                7,
            ),
            (
                "FAIL: test_x (t.Case.test_x)\nRan 4 tests in 0.1s",
                "test_x (t.Case.test_x)",
                4,
            ),
            (
                "    --- FAIL: TestA/sub (0.00s)\nok  \tpkg/doc\t0.2s",
                "TestA/sub",
                1,
            ),
            ("not ok 2 - adds\n# pass 5", "adds", 5),
            (
                " FAIL  a.test.ts > sum > adds\n Tests  1 failed | 2 passed (3)",
                "a.test.ts > sum > adds",
                2,
            ),
            (
                "[ERROR] a.BTest.adds -- Time elapsed: 0.1 s <<< FAILURE!",
                "a.BTest.adds",
                0,
            ),
            ("BTest > adds() FAILED", "BTest > adds()", 0),
        ] {
            let results = read(output);
            assert_eq!(Vec::from_iter(results.failed.keys()), [name], "{output}");
            assert_eq!(
                (results.progress, results.explain_failure()),
                (progress, true),
                "{output}"
            );
        }
    }

    #[test]
    fn a_suite_that_was_cut_short_explains_nothing() {
        let cargo = "test a ... FAILED\nerror: test failed, to rerun pass `--lib`";
        for output in [
            "No module named pytest",
            "FAILED a.py::t\n!!!! stopping after 1 failures !!!!",
            "ERROR: test_a (unittest.loader._FailedTest.test_a)",
            "--- FAIL: TestA (0s)\nFAIL\tpkg/b [build failed]",
            cargo,
        ] {
            assert!(!read(output).explain_failure(), "{output}");
        }
        assert!(read(&format!("{cargo}\nerror: 1 target failed:")).explain_failure());
    }

    #[test]
    fn a_second_failure_under_a_known_name_is_new() {
        let once = "--- FAIL: TestA (0s)\n";
        assert_eq!(
            read(&once.repeat(2)).failures_not_in(&read(once)),
            ["TestA"]
        );
        assert!(read(once).failures_not_in(&read(once)).is_empty());
    }
}
