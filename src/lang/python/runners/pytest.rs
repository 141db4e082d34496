//! pytest's report, and its console, which names only the tests that fail.

use crate::lang::api::runners::tally::{Reader, Status, Tally, sum_before};
use crate::lang::api::runners::{Place, Report, junit};
use crate::sys::pattern::{Pattern, patterns};

patterns! {
    SUMMARY = r"^[\s=]*(?:[0-9]+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors? in)(?:[ ,]|$)|no tests ran)";
    FAILED = r"^(?:FAILED|ERROR|SUBFAIL(?:ED)?.*?) (\S+::[^\[ ]+(?:\[.*?\])?)(?: - (.*))?$";
    UNLOADED = r"^ERROR (\S+\.py)(?: - (.*))?$";
}

pub const REPORT_NAME: &str = "pytest.xml";

static REPORT: Report = Report {
    place: Place::Requested,
    is_named: |name| name.ends_with(REPORT_NAME),
    read: |text, _| junit::read_with(text, id_of),
};

/// The id by which pytest itself knows a test.
fn id_of(test: &junit::Test<'_>) -> Option<String> {
    let junit::Test { class, name, file } = test;
    let module = file.strip_suffix(".py")?.replace('/', ".");
    match class.strip_prefix(&module) {
        Some(classes) => Some(format!("{file}{}::{name}", classes.replace('.', "::"))),
        None => class.is_empty().then(|| (*file).to_owned()),
    }
}

#[derive(Default)]
pub struct Pytest(Tally);

pub fn summary() -> &'static Pattern {
    &SUMMARY
}

impl Reader for Pytest {
    fn read(&mut self, line: &str) {
        if let Some([name, error]) = FAILED.groups(line) {
            self.0.add(name, Status::Failed, error);
        } else if let Some([file, error]) = UNLOADED.groups(line) {
            self.0.add(file, Status::Unloaded, error);
        } else if SUMMARY.is_in(line) {
            let failed = sum_before(line, &["failed", "error", "errors"]);
            self.0.count(sum_before(line, &["passed", "xpassed"]), failed);
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { report: Some(&REPORT), ..self.0.checked() }
    }
}
