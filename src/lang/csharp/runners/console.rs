//! The console of `dotnet test`, and the TRX report that it is asked for.

use std::collections::HashMap;
use std::path::Path;

use roxmltree::Node;

use crate::lang::api::runners::tally::{Case, Reader, Status, Tally, number};
use crate::lang::api::runners::{Place, Report};
use crate::sys::pattern::patterns;
use crate::sys::xml;

patterns! {
    RESULT = r"^  (Passed|Failed|Skipped) (.+?)(?: \[[^\]]*s\])?$";
    /// Microsoft's newer test platform writes no report unless the project has a package for that.
    PLATFORM_FAILED = r"^failed (.+) \([0-9hms ]+\)$";
    SUMMARY = r"^(?:Passed|Failed|Skipped)! +- Failed: +([0-9]+), Passed: +([0-9]+),";
    /// A verbose console, and that platform, give each count a line.
    TOTAL = r"^(?:Total tests|  total): [0-9]+$";
    COUNT = r"^ +(?:(?:Passed|succeeded): ([0-9]+)|[Ff]ailed: ([0-9]+)|[Ss]kipped: [0-9]+)$";
}

static REPORT: Report =
    Report { place: Place::Requested, is_named: |name| name.ends_with(".trx"), read: read_report };

#[derive(Default)]
pub struct DotnetTest {
    tally: Tally,
    is_counting: bool,
}

impl Reader for DotnetTest {
    fn read(&mut self, line: &str) {
        if self.is_counting
            && let Some([passed, failed]) = COUNT.groups(line)
        {
            return self.tally.count(number(passed), number(failed));
        }
        self.is_counting = TOTAL.is_in(line);
        if let Some([failed, passed]) = SUMMARY.groups(line) {
            self.tally.count(number(passed), number(failed));
        } else if let Some([outcome, name]) = RESULT.groups(line) {
            self.tally.add(name, status_of(outcome), "");
        } else if let Some([name]) = PLATFORM_FAILED.groups(line) {
            self.tally.add(name, Status::Failed, "");
        }
    }

    fn finish(self: Box<Self>) -> Tally {
        // Other programs start lines with these words too.
        if self.tally.counted.is_none() {
            return Tally::default();
        }
        Tally { report: Some(&REPORT), ..self.tally.checked() }
    }
}

fn status_of(outcome: &str) -> Status {
    match outcome {
        "Passed" => Status::Passed,
        "Skipped" | "NotExecuted" | "Inconclusive" => Status::Skipped,
        _ => Status::Failed,
    }
}

fn read_report(text: &str, _: &Path) -> Option<Vec<Case>> {
    let document = xml::parse(text).ok()?;
    let elements = |name| document.descendants().filter(move |node| node.has_tag_name(name));
    let classes: HashMap<&str, &str> = elements("TestMethod")
        .filter_map(|method| method.parent()?.attribute("id").zip(method.attribute("className")))
        .collect();
    let case = |result: Node<'_, '_>| {
        let class = classes.get(result.attribute("testId")?)?;
        // xUnit puts the class before a test's name, and the others do not.
        let name = result.attribute("testName")?;
        let name = name.strip_prefix(&format!("{class}.")).unwrap_or(name);
        let message = result.descendants().find(|node| node.has_tag_name("Message"));
        let detail = message.and_then(|message| message.text()).unwrap_or_default();
        let status = status_of(result.attribute("outcome")?);
        Some(Case::new(&format!("{class} > {name}"), status, detail))
    };
    elements("UnitTestResult").map(case).collect()
}
