//! What one runner said: the tests that it named, and the counts that it gave.

use super::Report;
use crate::sys::{text, words};

const MAX_CASES: usize = 1_000_000;
const MAX_NAME_CHARS: usize = 500;
const MAX_DETAIL_CHARS: usize = 4000;

/// Reads one runner's console. It is shown every line of a check, and ignores those of others.
pub trait Reader {
    fn read(&mut self, line: &str);
    fn finish(self: Box<Self>) -> Tally;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    /// A file of tests that could not be loaded.
    Unloaded,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub status: Status,
    /// The error, or the reason for a skip.
    pub detail: String,
    /// Where it failed, for a runner that leaves the file out of a test's name.
    pub file: Option<String>,
}

impl Case {
    pub fn new(name: &str, status: Status, detail: &str) -> Self {
        let detail = if status == Status::Passed { "" } else { detail.trim() };
        Self {
            name: text::clip(&text::one_line(name), MAX_NAME_CHARS).into_owned(),
            status,
            detail: text::clip(detail, MAX_DETAIL_CHARS).into_owned(),
            file: None,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
}

#[derive(Default)]
pub struct Tally {
    pub cases: Vec<Case>,
    /// The totals that the runner's own summaries give.
    pub counted: Option<Counts>,
    /// The report that it may have written besides.
    pub report: Option<&'static Report>,
    /// How many packages ran any test, for a runner that may not count the tests themselves.
    pub packages: u64,
    /// Whether `cases` has every test that passed.
    pub lists_passes: bool,
    pub has_unnamed_failures: bool,
    /// Whether the runner stopped before its last test.
    pub is_cut_short: bool,
    /// Whether the console and the report disagree.
    pub is_disputed: bool,
}

impl Tally {
    pub fn add(&mut self, name: &str, status: Status, detail: &str) {
        if self.cases.len() < MAX_CASES {
            self.cases.push(Case::new(name, status, detail));
        }
    }

    pub fn count(&mut self, passed: u64, failed: u64) {
        let counts = self.counted.get_or_insert_default();
        counts.passed = counts.passed.saturating_add(passed);
        counts.failed = counts.failed.saturating_add(failed);
    }

    pub fn named(&self, status: Status) -> u64 {
        self.cases.iter().filter(|case| case.status == status).count() as u64
    }

    /// Compares the names with the counts. A test can print more failures, which hides nothing.
    pub fn checked(mut self) -> Self {
        if let Some(counts) = self.counted {
            let failures = self.named(Status::Failed) + self.named(Status::Unloaded);
            self.has_unnamed_failures = failures < counts.failed;
            self.lists_passes = self.named(Status::Passed) == counts.passed;
        }
        self
    }

    pub fn is_silent(&self) -> bool {
        self.counted.is_none() && self.cases.is_empty() && self.packages == 0
    }

    /// Puts the runner's report in place of what the console named.
    pub fn with_report(self, cases: Vec<Case>) -> Self {
        let mut report =
            Self { cases, lists_passes: true, is_cut_short: self.is_cut_short, ..Self::default() };
        let passed = report.named(Status::Passed);
        let failures = report.named(Status::Failed) + report.named(Status::Unloaded);
        let failed = report.cases.iter().filter(|case| case.status == Status::Failed);
        let failed = std::collections::BTreeSet::from_iter(failed.map(|case| &case.name)).len();
        report.counted = Some(Counts { passed, failed: failed as u64 });
        let Some(console) = self.counted else { return report };
        // A test that fails in its teardown or in a subtest is counted as passed as well.
        report.is_disputed =
            console.failed > failures || !(passed..=passed + failures).contains(&console.passed);
        if console.failed > failures {
            report.has_unnamed_failures = self.has_unnamed_failures;
            report
                .cases
                .extend(self.cases.into_iter().filter(|case| case.status != Status::Passed));
        }
        report
    }

    pub fn sum(tallies: Vec<Self>) -> Self {
        let mut sum = Self { lists_passes: true, ..Self::default() };
        for tally in tallies.into_iter().filter(|tally| !tally.is_silent()) {
            if let Some(counts) = tally.counted {
                sum.count(counts.passed, counts.failed);
                sum.lists_passes &= tally.lists_passes;
            }
            sum.cases.extend(tally.cases);
            sum.packages += tally.packages;
            sum.has_unnamed_failures |= tally.has_unnamed_failures;
            sum.is_cut_short |= tally.is_cut_short;
            sum.is_disputed |= tally.is_disputed;
        }
        sum
    }
}

/// Adds a line to what a test printed, up to the limit.
pub fn append(detail: &mut String, line: &str) {
    if detail.len() < MAX_DETAIL_CHARS {
        detail.extend([line, "\n"]);
    }
}

/// Adds up the numbers that stand before any of `words` in a summary such as "1 failed, 7 passed".
pub fn sum_before(summary: &str, words: &[&str]) -> u64 {
    let all = Vec::from_iter(words::of(summary));
    let counts = all.windows(2).filter(|pair| words.contains(&pair[1]));
    counts.filter_map(|pair| pair[0].parse().ok()).fold(0, u64::saturating_add)
}

pub fn number(digits: &str) -> u64 {
    digits.parse().unwrap_or(0)
}
