//! What the output shows of a run as a whole, whichever runner it was.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tally::{groups, number, patterns};

patterns! {
    ASSERTION = r"AssertionError|AssertionFailedError|ComparisonFailure|^E\s+(?:assert |Failed: )|^\s+expect\(.*\)\.|^error: expect\(|^\s*--- FAIL: |(?:\.\.\.|---) FAILED$|^\s*FAIL \[|^FAILED .* - assert |<<< FAILURE!$";
    /// Rust and Go report a panic like a failed assertion, and then say which it was.
    PANIC = r"^(?:attempt to [a-z]+ |called `(?:Option|Result)::unwrap\(\)`|index out of bounds: |not (?:yet )?implemented|panic: )";
    LOAD_ERROR = r"(?:ImportError|ModuleNotFoundError|SyntaxError): |Cannot find (?:module|package)|No module named ";
    UNBUILT = r"^error: could not compile|^ImportError while loading conftest|^FAIL\s.*\[(?:build|setup) failed\]$|^\s*Exception during run|error TS[0-9]+: |^\[ERROR\] COMPILATION ERROR|^> Task \S*:compile\S+ FAILED$";
    CUT_SHORT = r"process didn't exit successfully: .*\(signal|^\s*Summary \[.*\] [0-9]+/[0-9]+ tests? run|^!+ (?:Interrupted|stopping after|_pytest|KeyboardInterrupt)|^panic: |^⎯+ Unhandled|^\[INFO\] .+ \.+ ?SKIPPED$|^> Process 'Gradle Test Executor|^Test Suites: [0-9]+ failed, (?:[0-9]+ passed, )?[0-9]+ of [0-9]+ total|^Bail out!|^Bailed out after ";
    LOW_COVERAGE = r"^Jest: .*threshold|^ERROR: Coverage (?:for .* does not meet|failure)|^FAIL Required test coverage";
    VITEST_TOTAL = r"^\s*Tests +([0-9]+ failed.*) \(([0-9]+)\)$";
    CARGO_STOPPED = r"^error: test failed, to rerun";
    CARGO_WENT_ON = r"^error: [0-9]+ targets? failed";
    ERROR_LINE = r"^(?:E\s|error: |[A-Za-z_.$]*(?:Error|Exception)(?: \[[A-Z_]+\])?(?::|$))";
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Signs {
    /// Lines that tell of a failed assertion, or of code that did not load. They compare only with
    /// another run of the same command.
    pub assertion_signs: u64,
    pub load_error_signs: u64,
    /// Thresholds of coverage that were missed.
    #[serde(default)]
    pub missed_thresholds: u64,
    /// Code did not compile.
    pub unbuilt: bool,
    /// The suite crashed, or stopped before its end.
    pub cut_short: bool,
    /// Cargo stops at the first failing test binary unless it is given `--no-fail-fast`.
    pub cargo_stopped: bool,
}

impl Signs {
    pub fn read(&mut self, line: &str) {
        self.assertion_signs += u64::from(ASSERTION.is_match(line));
        self.assertion_signs = self.assertion_signs.saturating_sub(PANIC.is_match(line).into());
        self.load_error_signs += u64::from(LOAD_ERROR.is_match(line));
        self.missed_thresholds += u64::from(LOW_COVERAGE.is_match(line));
        self.unbuilt |= UNBUILT.is_match(line);
        self.cut_short |=
            self.unbuilt || CUT_SHORT.is_match(line) || falls_short_of_its_total(line);
        self.cargo_stopped |= CARGO_STOPPED.is_match(line);
        self.cargo_stopped &= !CARGO_WENT_ON.is_match(line);
    }
}

/// When Vitest bails, it leaves the remaining tests out of every count but the total.
fn falls_short_of_its_total(line: &str) -> bool {
    groups(&VITEST_TOTAL, line).is_some_and(|[counts, total]| {
        counts.split(' ').map(number).fold(0, u64::saturating_add) < number(total)
    })
}

/// The line of a failed test's output that says most about why.
pub fn first_error(detail: &str) -> Option<&str> {
    let is_preamble = |line: &str| line.starts_with("thread '") || line.starts_with("Traceback ");
    let mut lines = detail.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| ERROR_LINE.is_match(line));
    let line = line.or_else(|| lines.find(|line| !is_preamble(line)))?;
    Some(line.strip_prefix("E ").unwrap_or(line).trim_start())
}
