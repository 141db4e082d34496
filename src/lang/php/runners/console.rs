//! PHPUnit's report, and its console, which names only the tests that fail.

use std::path::Path;

use crate::lang::api::runners::tally::{Case, Reader, Status, Tally, append, number, sum_before};
use crate::lang::api::runners::{Place, Report, junit};
use crate::sys::pattern::{Pattern, pattern, patterns};

patterns! {
    SUMMARY = r"^OK \(([0-9]+) tests?, |^Tests: ([0-9]+), Assertions: |^No tests executed!"
        r"|^\s+Tests: +[0-9]+ [a-z].* \([0-9]+ assertions\)$";
    PROGRESS = r" ([0-9]+) / ([0-9]+) \( *[0-9]+%\)$";
    RISKY = r"^This test did not perform any assertions$";
    LIST = r"^There (?:was|were) [0-9]+ (.+?)s?:$";
    ENTRY = r#"^[0-9]+\) ([\w\\]+)::(\w+(?: with data set (?:#[0-9]+|".*?"))?)"#;
}

pub const REPORT_NAME: &str = "phpunit.xml";

static REPORT: Report = Report {
    place: Place::Requested,
    is_named: |name| name.ends_with(REPORT_NAME),
    read: read_report,
};

/// PHPUnit 9 reports a test without assertions as an error, although that fails nothing.
fn read_report(text: &str, _: &Path) -> Option<Vec<Case>> {
    let mut cases = junit::read(text)?;
    for case in cases.iter_mut().filter(|case| RISKY.is_in(&case.detail)) {
        *case = Case::new(&case.name, Status::Passed, "");
    }
    Some(cases)
}

#[derive(Default)]
pub struct PhpUnit {
    tally: Tally,
    /// Whether the list that is being printed is of errors or failures, and not of lesser faults.
    lists_failures: bool,
    /// How many tests the run under way has, by its line of progress.
    planned: u64,
}

impl Reader for PhpUnit {
    fn read(&mut self, line: &str) {
        if let Some([all_passed, all]) = SUMMARY.groups(line) {
            self.count(line, number(all_passed).max(number(all)));
        } else if let Some([_, planned]) = PROGRESS.groups(line) {
            self.planned = number(planned);
        } else if let Some([kind]) = LIST.groups(line) {
            self.lists_failures = matches!(kind, "error" | "failure");
        } else if self.lists_failures {
            if let Some([class, test]) = ENTRY.groups(line) {
                // The report spells a class this way.
                let name = format!("{} > {test}", class.replace('\\', "."));
                self.tally.add(&name, Status::Failed, "");
            } else if let Some(case) = self.tally.cases.last_mut() {
                append(&mut case.detail, line);
            }
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { report: Some(&REPORT), ..self.tally.checked() }
    }
}

impl PhpUnit {
    /// PHPUnit puts each number after its word, and Pest puts it before.
    fn count(&mut self, summary: &str, all: u64) {
        let after = |words: &Pattern| {
            words.all(summary).map(|(_, [_, count])| number(count)).fold(0, u64::saturating_add)
        };
        let failed = after(pattern!("(?:Errors|Failures): ([0-9]+)"));
        let skipped = after(pattern!("(?:Skipped|Incomplete): ([0-9]+)"));
        self.tally.count(all.saturating_sub(failed).saturating_sub(skipped), failed);
        let passed = sum_before(summary, &["passed", "risky", "deprecated", "warning", "warnings"]);
        self.tally.count(passed, sum_before(summary, &["failed"]));
        // A run that stops at a failure ends its line of progress without the counts.
        let planned = std::mem::take(&mut self.planned);
        self.tally.is_cut_short |= failed > 0 && all != planned;
        self.lists_failures = false;
    }
}
