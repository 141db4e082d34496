//! What became of each test in one run of a check.
//!
//! Every runner's reader sees all of the console, and answers only to its own lines. Where a runner
//! also wrote a report, that is believed first, and the console must agree with it.

mod reports;
mod signs;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::reports::Reports;
use self::signs::Signs;
use crate::contract::secret;
use crate::lang::LANGUAGES;
pub use crate::lang::api::runners::name::{is_whole_file, title};
use crate::lang::api::runners::tally::{Case, Reader, Status, Tally};
use crate::lang::api::runners::tap::Tap;
use crate::sys::text;

/// Past this many, failures are not worth telling apart.
const MAX_FAILURES: usize = 2000;
const MAX_ERROR_CHARS: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestResults {
    /// The failed tests, each with how often it was reported, since a test may have several failing
    /// parts.
    pub failed: BTreeMap<String, u32>,
    /// The first line of each failed test's error, where the runner gives one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub errors: BTreeMap<String, String>,
    /// How many tests passed or failed, without the skipped ones. `None` if the output does not say.
    pub ran: Option<u64>,
    #[serde(default)]
    pub passed: u64,
    /// How many packages ran any test, for a runner that may not count the tests themselves.
    pub packages: u64,
    /// The runner counts more failures than it names.
    #[serde(default)]
    pub(super) has_unnamed_failures: bool,
    /// The summary on the console is not that of the runner's own report.
    #[serde(default)]
    pub(super) is_disputed: bool,
    #[serde(flatten)]
    pub(super) signs: Signs,
    /// The list of tests is too long for a journal, so it is stored apart.
    #[serde(skip)]
    pub listing: Listing,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The passed tests, each with how many have that name. `None` unless they add up to the runner's
    /// count.
    pub passed: Option<BTreeMap<String, u32>>,
    /// The skipped tests, each with its reason if there is one.
    pub skipped: BTreeMap<String, String>,
    /// What each failed test printed.
    pub failures: BTreeMap<String, String>,
    /// The files in which a test failed, where its name does not tell.
    #[serde(default)]
    pub files: BTreeMap<String, BTreeSet<String>>,
}

/// Reads a command's output line by line.
pub struct Console {
    readers: Vec<Box<dyn Reader>>,
    signs: Signs,
}

impl Default for Console {
    fn default() -> Self {
        let mut readers = Vec::from_iter(LANGUAGES.iter().flat_map(|language| language.readers()));
        readers.push(Box::<Tap>::default());
        Self { readers, signs: Signs::default() }
    }
}

impl Console {
    pub fn read_line(&mut self, line: &str) {
        self.signs.read(line);
        self.readers.iter_mut().for_each(|reader| reader.read(line));
    }

    pub fn finish(self, reports: Option<&Reports>) -> TestResults {
        let mut tallies = Vec::from_iter(self.readers.into_iter().map(|reader| reader.finish()));
        let mut results = TestResults { signs: self.signs, ..TestResults::default() };
        if let Some(reports) = reports {
            if let Some(cases) = reports.named_by_the_project() {
                tallies = vec![Tally::sum(tallies).with_report(cases)];
            }
            let add_report =
                |tally: Tally| match tally.report.and_then(|report| reports.read(report)) {
                    Some(cases) => tally.with_report(cases),
                    None => tally,
                };
            tallies = tallies.into_iter().map(add_report).collect();
        }
        results.take_in(Tally::sum(tallies));
        results
    }
}

impl TestResults {
    fn take_in(&mut self, tally: Tally) {
        let mut passed = BTreeMap::new();
        for Case { name, status, detail, file } in tally.cases {
            let (name, detail) = (secret::mask(&name), secret::mask(&detail));
            match status {
                Status::Passed => *passed.entry(name).or_default() += 1,
                Status::Skipped => drop(self.listing.skipped.insert(name, detail)),
                Status::Failed | Status::Unloaded if self.failed.len() == MAX_FAILURES => {
                    self.signs.cut_short = true;
                }
                Status::Failed | Status::Unloaded => {
                    self.signs.load_error_signs += u64::from(status == Status::Unloaded);
                    *self.failed.entry(name.clone()).or_default() += 1;
                    if let Some(file) = file {
                        self.listing.files.entry(name.clone()).or_default().insert(file);
                    }
                    if let Some(line) = signs::first_error(&detail) {
                        let line = text::clip(line, MAX_ERROR_CHARS).into_owned();
                        self.errors.entry(name.clone()).or_insert(line);
                        self.listing.failures.entry(name).or_insert(detail);
                    }
                }
            }
        }
        self.ran = tally.counted.map(|counts| counts.passed.saturating_add(counts.failed));
        self.passed = tally.counted.map_or(0, |counts| counts.passed);
        self.listing.passed = (tally.lists_passes && self.ran.is_some()).then_some(passed);
        self.packages = tally.packages;
        self.has_unnamed_failures = tally.has_unnamed_failures;
        self.is_disputed = tally.is_disputed;
        self.signs.cut_short |= tally.is_cut_short;
    }

    /// Whether the command is known to run tests.
    pub fn were_reported(&self) -> bool {
        self.ran.is_some() || self.packages > 0 || !self.failed.is_empty()
    }

    pub fn found_none(&self) -> bool {
        self.ran == Some(0) && self.failed.is_empty() && self.listing.skipped.is_empty()
    }

    pub fn any_passed(&self) -> bool {
        self.passed > 0 || (self.ran.is_none() && self.packages > 0)
    }

    /// Whether the named failures are the whole story of a failed run.
    pub fn explain_failure(&self) -> bool {
        let Signs { cut_short, stopped_at_failure, .. } = self.signs;
        !self.failed.is_empty() && !self.has_unnamed_failures && !cut_short && !stopped_at_failure
    }

    pub fn failures_not_in(&self, baseline: &Self) -> Vec<&str> {
        let is_in_another_file = |name: &String| {
            let files = self.listing.files.get(name).zip(baseline.listing.files.get(name));
            files.is_some_and(|(now, then)| !now.is_subset(then))
        };
        let is_new = |(name, count): &(&String, &u32)| {
            baseline.failed.get(*name).is_none_or(|known| known < count) || is_in_another_file(name)
        };
        self.failed.iter().filter(is_new).map(|(name, _)| name.as_str()).collect()
    }

    /// Whether a test that failed in another run has passed in this one. A part of a test, or a
    /// file that did not load, is named only when it fails.
    pub fn has_passed(&self, name: &str) -> bool {
        let is_same_test = |other: &String| name.starts_with(other.as_str());
        let is_listed = |passed: &BTreeMap<String, u32>| {
            passed.contains_key(name)
                || is_whole_file(name)
                || passed.keys().any(|other| is_same_test(other) || other.starts_with(name))
        };
        !self.failed.contains_key(name)
            && !self.listing.skipped.contains_key(name)
            && self.listing.passed.as_ref().is_none_or(is_listed)
    }

    /// Each failed test, with its first error line.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.failed.keys().map(|name| match self.errors.get(name) {
            Some(error) => format!("{name}: {error}"),
            None => name.clone(),
        })
    }
}
