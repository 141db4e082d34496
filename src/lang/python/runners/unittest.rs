//! Python's unittest, and Django's runner. With `-v` each test is named as it starts.

use std::collections::BTreeMap;

use crate::lang::api::runners::tally::{Reader, Status, Tally, append, number};
use crate::sys::pattern::patterns;

patterns! {
    /// What a test prints can come before its successor's name on the same line.
    STARTED = r"(?:^(\S+ \([^\s()]+\))|(test\S* \([^\s()]+\)))(?: \.\.\.(?: .*)?)?$";
    SKIPPED = r#"(?:^|\.\.\. )(?:skipped ['"](.*)['"]|(expected failure))$"#;
    FAILED = r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+ \([^\s()]+\))(.*)$";
    RAN = r"^Ran ([0-9]+) tests? in ";
    VERDICT = r"^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$";
}

#[derive(Default)]
pub struct Unittest {
    tally: Tally,
    /// The tests of the run under way, each with its reason if it was skipped.
    started: BTreeMap<String, Option<String>>,
    current: Option<String>,
    /// The test of each failure, and where that is among the tally's cases.
    failures: Vec<(String, usize)>,
    ran: Option<u64>,
    is_incomplete: bool,
}

impl Reader for Unittest {
    fn read(&mut self, line: &str) {
        if let Some([test, part]) = FAILED.groups(line) {
            let status =
                if test.contains("._FailedTest") { Status::Unloaded } else { Status::Failed };
            self.failures.push((test.to_owned(), self.tally.cases.len()));
            self.tally.add(&format!("{test}{part}"), status, "");
        } else if let Some([ran]) = RAN.groups(line) {
            self.ran = Some(number(ran));
        } else if let Some(ran) = self.ran {
            if let Some([counts]) = VERDICT.groups(line) {
                self.end_run(ran, counts);
            }
        } else if let Some((_, at)) = self.failures.last() {
            if let Some(case) = self.tally.cases.get_mut(*at)
                && !line.starts_with([' ', '-', '='])
            {
                append(&mut case.detail, line);
            }
        } else {
            if let Some([first, later]) = STARTED.groups(line) {
                let name = format!("{first}{later}");
                self.started.entry(name.clone()).or_default();
                self.current = Some(name);
            }
            if let Some([reason, expected]) = SKIPPED.groups(line)
                && let Some(name) = self.current.take()
            {
                self.started.insert(name, Some(format!("{reason}{expected}")));
            }
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        Tally { lists_passes: !self.is_incomplete, ..self.tally }
    }
}

impl Unittest {
    /// `counts` is such as "failures=2, skipped=1".
    fn end_run(&mut self, ran: u64, counts: &str) {
        let count = |keys: &[&str]| -> u64 {
            let pairs = counts.split(", ").filter_map(|pair| pair.split_once('='));
            let wanted = pairs.filter(|(key, _)| keys.contains(key));
            wanted.map(|(_, value)| number(value)).fold(0, u64::saturating_add)
        };
        let failures = std::mem::take(&mut self.failures);
        self.tally.has_unnamed_failures |=
            (failures.len() as u64) < count(&["failures", "errors", "unexpected successes"]);

        let is_test = |name: &str| !name.starts_with("setUp") && !name.starts_with("tearDown");
        let mut failed =
            std::collections::BTreeSet::from_iter(failures.iter().map(|(test, _)| test));
        let (mut passed, mut skipped) = (0, 0);
        for (name, reason) in std::mem::take(&mut self.started) {
            match reason {
                _ if failed.contains(&name) => {}
                Some(reason) => {
                    skipped += u64::from(is_test(&name));
                    self.tally.add(&name, Status::Skipped, &reason);
                }
                None => {
                    passed += 1;
                    self.tally.add(&name, Status::Passed, "");
                }
            }
        }
        failed.retain(|name| is_test(name));
        let failed = failed.len() as u64;
        // Python 3.12.1 leaves skipped tests out of its count.
        if ![passed + failed + skipped, passed + failed].contains(&ran) {
            self.is_incomplete = true;
            passed =
                ran.saturating_sub(failed).saturating_sub(count(&["skipped", "expected failures"]));
        }
        self.tally.count(passed, failed);
        (self.ran, self.current) = (None, None);
    }
}
