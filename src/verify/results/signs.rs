//! What the output shows of a run as a whole, whichever runner it was.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lang::api::runners::Sign;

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
    /// The runner left the remaining groups of tests out after one had failed.
    #[serde(rename = "cargo_stopped")]
    pub stopped_at_failure: bool,
}

impl Signs {
    pub fn read(&mut self, line: &str) {
        self.assertion_signs += u64::from(Sign::FailedAssertion.is_in(line));
        self.assertion_signs = self.assertion_signs.saturating_sub(Sign::Crash.is_in(line).into());
        self.load_error_signs += u64::from(Sign::LoadError.is_in(line));
        self.missed_thresholds += u64::from(Sign::LowCoverage.is_in(line));
        self.unbuilt |= Sign::Unbuilt.is_in(line);
        self.cut_short |= self.unbuilt || Sign::CutShort.is_in(line);
        self.stopped_at_failure |= Sign::StoppedAtFailure.is_in(line);
        self.stopped_at_failure &= !Sign::WentOn.is_in(line);
    }
}

/// The line of a failed test's output that says most about why.
pub fn first_error(detail: &str) -> Option<&str> {
    let mut lines = detail.lines().map(str::trim).filter(|line| !line.is_empty());
    let reason = lines.clone().find_map(|line| Sign::Reason.capture(line));
    reason.or_else(|| lines.find(|line| !Sign::Preamble.is_in(line)))
}
