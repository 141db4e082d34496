//! The consoles of Ruby's runners, which name only the tests that fail, and the report of `report.rb`.

use std::path::Path;

use crate::lang::api::runners::tally::{Case, Reader, Status, Tally, append, sum_before};
use crate::lang::api::runners::{Place, Report};
use crate::sys::pattern::patterns;

patterns! {
    SUMMARY = r"^[0-9]+ (?:examples?, [0-9]+ failure|(?:runs|tests), [0-9]+ assertions, [0-9]+ failures)";
    RSPEC_FAILED = r"^rspec '?(?:\./)?([^\s:\[]+)\S* # (.+)$";
    RSPEC_UNLOADED = r"^(?:An error occurred while loading|While loading) (?:\./)?(\S+\.rb)";
    MINITEST_OPENS = r"^\s*(?:[0-9]+\) )?(?:Failure|Error):$";
    MINITEST_FAILED = r"^(.+?)#(?:test_[0-9]{4}_)?(.+?)(?: \[.*\])?:$";
    TEST_UNIT_FAILED = r"^(?:Failure|Error): (.+)\((\S+)\)";
}

static REPORT: Report = Report {
    place: Place::Requested,
    is_named: |name| name.starts_with("ruby-"),
    read: read_report,
};

/// The start of a line of the report has its status and its name, and each further field a line of detail.
fn read_report(text: &str, _: &Path) -> Option<Vec<Case>> {
    let case = |line: &str| {
        let [status, name, detail] = Vec::from_iter(line.splitn(3, '\t'))[..] else { return None };
        let status = match status {
            "passed" => Status::Passed,
            "skipped" => Status::Skipped,
            _ => Status::Failed,
        };
        Some(Case::new(name, status, &detail.replace('\t', "\n")))
    };
    text.lines().map(case).collect()
}

#[derive(Default)]
pub struct Console {
    tally: Tally,
    /// minitest names a failure on the line after it has announced it.
    expects_name: bool,
    /// Whether the lines that follow say why the last case failed.
    is_explaining: bool,
}

impl Reader for Console {
    fn read(&mut self, line: &str) {
        let expects_name = std::mem::replace(&mut self.expects_name, MINITEST_OPENS.is_in(line));
        if SUMMARY.is_in(line) {
            self.count(line);
        } else if let Some([file, description]) = RSPEC_FAILED.groups(line) {
            self.tally.add(&format!("{file} > {description}"), Status::Failed, "");
        } else if let Some([file]) = RSPEC_UNLOADED.groups(line) {
            self.explain(file, Status::Unloaded);
        } else if expects_name && let Some([class, test]) = MINITEST_FAILED.groups(line) {
            self.explain(&format!("{class} > {test}"), Status::Failed);
        } else if let Some([test, class]) = TEST_UNIT_FAILED.groups(line) {
            self.explain(&format!("{class} > {test}"), Status::Failed);
        } else if let Some(case) = self.tally.cases.last_mut().filter(|_| self.is_explaining) {
            append(&mut case.detail, line);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { report: Some(&REPORT), ..self.tally.checked() }
    }
}

impl Console {
    fn explain(&mut self, name: &str, status: Status) {
        self.tally.add(name, status, "");
        self.is_explaining = true;
    }

    fn count(&mut self, summary: &str) {
        let all = sum_before(summary, &["example", "examples", "runs", "tests"]);
        let failed = sum_before(summary, &["failure", "failures", "error", "errors"]);
        let skipped = sum_before(summary, &["pending", "pendings", "skips", "omissions"]);
        self.tally.count(all.saturating_sub(failed).saturating_sub(skipped), failed);
        self.is_explaining = false;
    }
}
