//! Per-test results, read line by line from what the usual test runners print.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scan::words;
use crate::sys::text;

const MAX_NAME_CHARS: usize = 500;
/// Past this many, failures are not worth telling apart.
const MAX_FAILURES: usize = 2000;

#[derive(Clone, Copy)]
enum Sign {
    /// Captures the name of a test that failed.
    Failed,
    /// What failed was an assertion, and not the code under it.
    Assertion,
    /// Rust reports a panic of the code under test like a failed assertion, and then says which it was.
    NoAssertion,
    /// Go reports a panic as a failed test first.
    Panic,
    /// Captures how many tests ran, or stands for one, and then how many of those were skipped.
    Ran,
    /// Captures how many of those that were just counted were skipped, or stands for one.
    Skipped,
    /// A line such as "1 failed, 7 passed".
    Summary,
    GoPackage,
    /// Code did not compile, or a file of tests did not load.
    Unbuilt,
    /// The same, but said inside a test's own failure.
    Unloaded,
    /// Captures a file of tests that did not load, which pytest can go on without.
    UnloadedFile,
    /// The suite crashed, or stopped before its end.
    CutShort,
    CargoTargetFailed,
    CargoWentOn,
    MochaFailures,
}

const SIGNS: [(Sign, &str); 42] = [
    (
        Sign::Summary,
        r"^[\s=]*(?:test result: \w+\. |Tests:?\s+)?(?:\d+ (?:passed|failed|passing|failing|skipped|deselected|xfailed|todo)\b|no tests ran)",
    ),
    (
        Sign::Assertion,
        r"AssertionError|AssertionFailedError|ComparisonFailure|^E\s+(?:assert |Failed: )|^\s+expect\(.*\)\.|^\s*--- FAIL: |(?:\.\.\.|---) FAILED$|^\s*FAIL \[|^FAILED .* - assert |<<< FAILURE!$",
    ),
    (Sign::Unloaded, r"\b(?:ImportError|ModuleNotFoundError|SyntaxError): |Cannot find module"),
    // cargo test and nextest. A doctest's name holds a line number, which moves.
    (Sign::Failed, r"^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. FAILED$"),
    (Sign::Failed, r"^(\S+) --- FAILED$"),
    (
        Sign::NoAssertion,
        r"^(?:attempt to \w+ |called `(?:Option|Result)::unwrap\(\)`|index out of bounds: |not (?:yet )?implemented)",
    ),
    (Sign::Unbuilt, r"^error: could not compile"),
    (Sign::CutShort, r"process didn't exit successfully: .*\(signal"),
    (Sign::CargoTargetFailed, r"^error: (?:doc)?test failed, to rerun"),
    (Sign::CargoWentOn, r"^error: \d+ targets? failed"),
    (Sign::Failed, r"^\s*(?:FAIL|SIG[A-Z]+|TIMEOUT) \[ *[\d.]+s\] (?:\(.*?\) )?(.+)$"),
    (Sign::Ran, r"^\s*Summary \[.*\] (\d+)\S* tests? run"),
    (Sign::CutShort, r"^\s*Summary \[.*\] \d+/\d+ tests? run"),
    // pytest
    (Sign::Failed, r"^(?:FAILED|ERROR) (\S+::[^\[ ]+(?:\[.*?\])?)(?: - .*)?$"),
    (Sign::CutShort, r"^!+ (?:Interrupted|stopping after|_pytest|KeyboardInterrupt)"),
    (Sign::UnloadedFile, r"^ERROR (\S+\.py)(?: - .*)?$"),
    (Sign::Unbuilt, r"^ImportError while loading conftest"),
    // unittest
    (Sign::Unbuilt, r"^ERROR: \S+ \(unittest\.loader\._FailedTest"),
    (Sign::Failed, r"^(?:FAIL|ERROR): (\S+ \(.+)$"),
    (Sign::Ran, r"^Ran (\d+) tests? in "),
    (Sign::Skipped, r"^(?:OK|FAILED) \(.*skipped=(\d+)"),
    // go test, which names the tests that pass only with `-v`
    (Sign::Failed, r"^\s*--- FAIL: (\S+)"),
    // Subtests come and go with the way a test is written, so they are not counted.
    (Sign::Ran, r"^=== RUN +[^/ ]+$"),
    (Sign::Skipped, r"^--- SKIP: "),
    (Sign::Unbuilt, r"^FAIL\s.*\[(?:build|setup) failed\]$"),
    (Sign::Panic, r"^panic: "),
    (Sign::GoPackage, r"^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage[^\[]*)?$"),
    // node --test and other TAP
    (Sign::Failed, r"^\s*not ok \d+ (?:- )?(.+)$"),
    (Sign::Failed, r"^\s*✖ (.+) \([\d.]+ms\)$"),
    (Sign::Ran, r"^[#ℹ] (?:pass|fail) +(\d+)$"),
    // jest, vitest, mocha and tsc
    (
        Sign::Unbuilt,
        r"^\s*● Test suite failed to run|^⎯+ Failed Suites|^\s*Exception during run|\berror TS\d+: ",
    ),
    (Sign::CutShort, r"^⎯+ Unhandled"),
    (Sign::Failed, r"^  ● (\S.*)$"),
    (Sign::Failed, r"^\s*FAIL\s+(.+ > .+)$"),
    (Sign::MochaFailures, r"^  \d+ failing$"),
    // Maven's Surefire
    (Sign::Failed, r"^\[ERROR\] (\S+)\s+(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!$"),
    (Sign::Ran, r"^\[\w+\] Tests run: (\d+), .*Skipped: (\d+)(?:, Flakes: \d+)?$"),
    (Sign::Unbuilt, r"^\[ERROR\] COMPILATION ERROR"),
    (Sign::CutShort, r"^\[INFO\] .+ \.+ ?SKIPPED$"),
    // Gradle, which gives no count when all pass
    (Sign::Failed, r"^(\S+ > .+) FAILED$"),
    (Sign::Unbuilt, r"^> Task \S*:compile\w+ FAILED$"),
    (Sign::CutShort, r"^> Process 'Gradle Test Executor"),
];

/// Jest puts the same mark before these as before a failed test.
const NOT_TESTS: [&str; 2] = ["Console", "Test suite failed to run"];

static PATTERNS: LazyLock<(RegexSet, Vec<Regex>)> = LazyLock::new(|| {
    let patterns = SIGNS.map(|(_, pattern)| pattern);
    let each = patterns.map(|pattern| Regex::new(pattern).expect("a valid pattern"));
    (RegexSet::new(patterns).expect("valid patterns"), each.into())
});

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestResults {
    /// With how often each was reported, since two packages may use one name.
    pub failed: BTreeMap<String, u32>,
    /// Passed or failed, but not skipped. `None` if the output does not say.
    pub ran: Option<u64>,
    /// Go packages in which any test ran.
    pub packages: u64,
    /// Lines that tell of a failed assertion, or of code that did not load. They compare only with
    /// another run of the same command.
    pub(super) assertion_signs: u64,
    pub(super) load_error_signs: u64,
    pub(super) unbuilt: bool,
    cut_short: bool,
    /// Cargo stops at the first failing test binary unless it is given `--no-fail-fast`.
    pub(super) cargo_stopped: bool,
    /// Mocha spreads a failed test's name over several lines, after its summary.
    #[serde(skip)]
    mocha_title: Option<String>,
}

impl TestResults {
    pub fn read_line(&mut self, line: &str) {
        self.read_mocha_title(line);
        let (any, each) = &*PATTERNS;
        if !any.is_match(line) {
            return;
        }
        for index in any.matches(line) {
            let groups = each[index].captures(line);
            let group =
                |at: usize| groups.as_ref().and_then(|all| all.get(at)).map(|it| it.as_str());
            let number = |at: usize| group(at).map(|digits| digits.parse::<u64>().unwrap_or(0));
            match SIGNS[index].0 {
                Sign::Failed => self.fail(group(1).unwrap_or_default()),
                Sign::Assertion => self.assertion_signs += 1,
                Sign::NoAssertion => self.assertion_signs = self.assertion_signs.saturating_sub(1),
                Sign::Panic => {
                    (self.cut_short, self.assertion_signs) =
                        (true, self.assertion_signs.saturating_sub(1))
                }
                Sign::Ran => {
                    self.count(number(1).unwrap_or(1).saturating_sub(number(2).unwrap_or(0)))
                }
                Sign::Skipped => {
                    self.ran = self.ran.map(|ran| ran.saturating_sub(number(1).unwrap_or(1)))
                }
                Sign::Summary => self.count(summed(line)),
                Sign::GoPackage => self.packages += 1,
                Sign::Unbuilt => (self.unbuilt, self.cut_short) = (true, true),
                Sign::Unloaded => self.load_error_signs += 1,
                Sign::UnloadedFile => {
                    self.load_error_signs += 1;
                    self.fail(group(1).unwrap_or_default());
                }
                Sign::CutShort => self.cut_short = true,
                Sign::CargoTargetFailed => self.cargo_stopped = !line.contains("doctest"),
                Sign::CargoWentOn => self.cargo_stopped = false,
                Sign::MochaFailures => self.mocha_title = Some(String::new()),
            }
        }
    }

    fn count(&mut self, tests: u64) {
        self.ran = Some(self.ran.unwrap_or(0).saturating_add(tests));
    }

    fn fail(&mut self, name: &str) {
        if self.failed.len() == MAX_FAILURES {
            self.cut_short = true;
        } else if !NOT_TESTS.contains(&name)
            && !name.contains(" # TODO")
            && !name.contains("._FailedTest")
        {
            *self.failed.entry(text::clip(name, MAX_NAME_CHARS).into_owned()).or_default() += 1;
        }
    }

    fn read_mocha_title(&mut self, line: &str) {
        let Some(title) = &mut self.mocha_title else {
            return;
        };
        let numbered = line.strip_prefix("  ").and_then(|rest| rest.split_once(") "));
        match numbered.filter(|(number, _)| number.parse::<u32>().is_ok()) {
            Some((_, start)) => *title = start.to_owned(),
            None if !title.is_empty() && title.len() < MAX_NAME_CHARS => {
                title.extend([" ", line.trim()])
            }
            None => {}
        }
        if let Some(name) = title.strip_suffix(':').map(str::to_owned) {
            title.clear();
            self.fail(&name);
        }
    }

    /// Whether the command is known to run tests.
    pub fn were_reported(&self) -> bool {
        self.ran.is_some() || self.packages > 0 || !self.failed.is_empty()
    }

    /// Whether the named failures are the whole story of a failed run.
    pub fn explain_failure(&self) -> bool {
        let nothing_loaded =
            self.ran.unwrap_or(0) == 0 && self.failed.keys().all(|name| name.ends_with(".py"));
        !self.failed.is_empty() && !nothing_loaded && !self.cut_short && !self.cargo_stopped
    }

    pub fn failures_not_in(&self, baseline: &Self) -> Vec<&str> {
        (self.failed.iter())
            .filter(|(name, count)| baseline.failed.get(*name).is_none_or(|known| known < count))
            .map(|(name, _)| name.as_str())
            .collect()
    }
}

/// The tests that a summary says passed or failed.
fn summed(line: &str) -> u64 {
    let words = Vec::from_iter(words::of(line));
    let ran = words
        .windows(2)
        .filter(|pair| matches!(pair[1], "passed" | "failed" | "passing" | "failing" | "xpassed"));
    ran.filter_map(|pair| pair[0].parse().ok()).fold(0, u64::saturating_add)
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
        for (output, name, ran) in [
            (
                "test a::b ... FAILED\ntest result: FAILED. 3 passed; 1 failed; 2 ignored",
                "a::b",
                Some(4),
            ),
            (
                "test src/lib.rs - f (line 9) ... FAILED\nerror: doctest failed, to rerun",
                "src/lib.rs - f",
                None,
            ),
            (
                "  FAIL [   0.01s] (2/3) app a::b\n Summary [ 0.1s] 3 tests run: 2 passed, 1 failed",
                "app a::b",
                Some(3),
            ),
            (
                "FAILED t/a.py::test_x[a - b] - assert 1\n== 1 failed, 7 passed, 2 skipped in 1s ==",
                "t/a.py::test_x[a - b]",
                Some(8),
            ),
            (
                "FAIL: test_x (t.Case.test_x)\nRan 4 tests in 0.1s\nFAILED (failures=1, skipped=1)",
                "test_x (t.Case.test_x)",
                Some(3),
            ),
            ("    --- FAIL: TestA/sub (0.00s)\nok  \tpkg/doc\t0.2s", "TestA/sub", None),
            ("not ok 2 - adds\nnot ok 3 - later # TODO\n# pass 5\n# fail 1", "adds", Some(6)),
            (
                "  ● Console\n  ● adds\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 passed, 3 total",
                "adds",
                Some(2),
            ),
            (
                " FAIL  a.test.ts > sum > adds\n Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)",
                "a.test.ts > sum > adds",
                Some(3),
            ),
            (
                "    1) adds\n  1 passing (5ms)\n  1 pending\n  1 failing\n\n  1) sum\n       adds:\n     Error:",
                "sum adds",
                Some(2),
            ),
            (
                "[ERROR] a.BTest.adds -- Time elapsed: 0.1 s <<< FAILURE!\n[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 2",
                "a.BTest.adds",
                Some(3),
            ),
            ("BTest > adds() FAILED", "BTest > adds()", None),
        ] {
            let results = read(output);
            assert_eq!(Vec::from_iter(results.failed.keys()), [name], "{output}");
            assert_eq!((results.ran, results.explain_failure()), (ran, true), "{output}");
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
        assert_eq!(read(&once.repeat(2)).failures_not_in(&read(once)), ["TestA"]);
        assert!(read(once).failures_not_in(&read(once)).is_empty());
    }
}
