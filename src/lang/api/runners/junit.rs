//! JUnit XML.

use roxmltree::Node;

use super::tally::{Case, Status};
use crate::sys::xml;

pub struct Test<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub file: &'a str,
}

/// `None` if the text is no such report.
pub fn read(text: &str) -> Option<Vec<Case>> {
    read_with(text, |_| None)
}

/// `own_name` gives the name that the runner itself has for a test, if that is not the usual one.
pub fn read_with(text: &str, own_name: fn(&Test<'_>) -> Option<String>) -> Option<Vec<Case>> {
    let document = xml::parse(text).ok()?;
    let root = document.root_element();
    if !matches!(root.tag_name().name(), "testsuites" | "testsuite") {
        return None;
    }
    let mut cases = Vec::new();
    for test in root.descendants().filter(|node| node.has_tag_name("testcase")) {
        let [class, name, file] =
            ["classname", "name", "file"].map(|key| test.attribute(key).unwrap_or_default());
        let name = own_name(&Test { class, name, file }).unwrap_or_else(|| match class {
            "" => name.to_owned(),
            _ => format!("{class} > {name}"),
        });
        let outcomes = test.children().filter_map(|outcome| {
            let message = outcome.attribute("message").unwrap_or_default();
            let status = match outcome.tag_name().name() {
                "error" if message == "collection failure" => Status::Unloaded,
                "failure" | "error" => Status::Failed,
                "skipped" => Status::Skipped,
                _ => return None,
            };
            Some(Case::new(&name, status, &detail_of(outcome, message, status)))
        });
        let before = cases.len();
        cases.extend(outcomes);
        if cases.len() == before {
            cases.push(Case::new(&name, Status::Passed, ""));
        }
    }
    Some(cases)
}

/// A long trace has its error at the start or at the end, so the middle gives way.
fn detail_of(outcome: Node<'_, '_>, message: &str, status: Status) -> String {
    let trace = String::from_iter(outcome.children().filter_map(|node| node.text()));
    if status == Status::Skipped && !message.starts_with("collection") {
        return message.to_owned();
    }
    let lines = Vec::from_iter(trace.lines());
    let (start, rest) = lines.split_at(lines.len().min(5));
    let parts = [&[message], start, &rest[rest.len().saturating_sub(25)..]];
    parts.concat().join("\n")
}
