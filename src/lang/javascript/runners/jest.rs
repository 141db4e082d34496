//! Jest, Vitest and Mocha: their consoles, and the JSON report that all three are asked for.

use std::path::Path;

use serde::Deserialize;

use crate::lang::api::runners::tally::{Case, Reader, Status, Tally, number, sum_before};
use crate::lang::api::runners::{Place, Report};
use crate::sys::pattern::patterns;

patterns! {
    SUMMARY = r"^\s*(?:Tests:?\s+[0-9]+ [a-z]|[0-9]+ (?:passing \(|failing$))";
    NONE = r"^No test(?:s| files) found, exiting with code [01]$";
    JEST_FILE = r"^\s*FAIL\s+(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$";
    JEST_FAILED = r"^  ● (\S.*)$";
    VITEST_FAILED = r"^\s*FAIL\s+(?:(.+ > .+)|(.+) \[ .+ \])$";
    VITEST_TOTAL = r"^\s*Tests +([0-9]+ failed.*) \(([0-9]+)\)$";
    MOCHA_FAILED = r"^  [0-9]+\) (.*)$";
}

static REPORT: Report = Report {
    place: Place::Requested,
    is_named: |name| name.starts_with("jest-"),
    read: read_report,
};

#[derive(Default)]
pub struct Jest {
    tally: Tally,
    jest_file: String,
    /// Mocha spreads a failed test's name over several lines, after its summary.
    mocha_title: Option<String>,
}

impl Reader for Jest {
    fn read(&mut self, line: &str) {
        if SUMMARY.is_in(line) {
            let passed = sum_before(line, &["passed", "passing"]);
            self.tally.count(passed, sum_before(line, &["failed", "failing"]));
            // When Vitest bails, it leaves the remaining tests out of every count but the total.
            self.tally.is_cut_short |= VITEST_TOTAL.groups(line).is_some_and(|[counts, total]| {
                counts.split(' ').map(number).fold(0, u64::saturating_add) < number(total)
            });
            self.mocha_title = line.ends_with("failing").then(String::new);
        } else if NONE.is_in(line) {
            self.tally.count(0, 0);
        } else if let Some([file]) = JEST_FILE.groups(line) {
            self.jest_file = file.to_owned();
        } else if let Some([name]) = JEST_FAILED.groups(line) {
            match name {
                "Console" => {}
                "Test suite failed to run" => self.tally.add(&self.jest_file, Status::Unloaded, ""),
                _ => self.tally.add(&name.replace(" › ", " > "), Status::Failed, ""),
            }
        } else if let Some([name, file]) = VITEST_FAILED.groups(line) {
            let status = if name.is_empty() { Status::Unloaded } else { Status::Failed };
            self.tally.add(&format!("{name}{file}"), status, "");
        } else if let Some(title) = &mut self.mocha_title {
            match MOCHA_FAILED.groups(line) {
                Some([start]) => *title = start.to_owned(),
                None if !title.is_empty() && title.len() < 500 => {
                    title.extend([" > ", line.trim()])
                }
                None => {}
            }
            if let Some(name) = title.strip_suffix(':') {
                self.tally.add(name, Status::Failed, "");
                title.clear();
            }
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { report: Some(&REPORT), ..self.tally.checked() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Json {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: Option<String>,
    message: Option<String>,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

/// Files are named from `root`.
fn read_report(json: &str, root: &Path) -> Option<Vec<Case>> {
    let mut cases = Vec::new();
    for file in serde_json::from_str::<Json>(json).ok()?.test_results {
        let path = Path::new(&file.name);
        let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let has_failed_test = file.assertion_results.iter().any(|test| test.status == "failed");
        if file.status.as_deref() == Some("failed") && !has_failed_test {
            let message = file.message.unwrap_or_default();
            let message =
                console::strip_ansi_codes(&message).replace("● Test suite failed to run", "");
            cases.push(Case::new(&path, Status::Unloaded, &message));
        }
        for test in &file.assertion_results {
            let titles = test.ancestor_titles.iter().chain([&test.title]).map(String::as_str);
            let parts = [&*path].into_iter().chain(titles).filter(|part| !part.is_empty());
            let status = match test.status.as_str() {
                "passed" => Status::Passed,
                "failed" => Status::Failed,
                _ => Status::Skipped,
            };
            let messages = test.failure_messages.as_deref().unwrap_or_default().join("\n");
            let name = Vec::from_iter(parts).join(" > ");
            cases.push(Case::new(&name, status, &console::strip_ansi_codes(&messages)));
        }
    }
    Some(cases)
}
