//! JUnit XML.

use roxmltree::Node;

use super::tally::{Case, Status};
use crate::sys::xml;

/// `None` if the text is no such report.
pub fn read(text: &str) -> Option<Vec<Case>> {
    let document = xml::parse(text).ok()?;
    let root = document.root_element();
    if !matches!(root.tag_name().name(), "testsuites" | "testsuite") {
        return None;
    }
    let mut cases = Vec::new();
    for test in root.descendants().filter(|node| node.has_tag_name("testcase")) {
        let name = name_of(test);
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

/// A test of pytest's gets the id by which pytest itself knows it.
fn name_of(test: Node<'_, '_>) -> String {
    let [class, name, file] =
        ["classname", "name", "file"].map(|key| test.attribute(key).unwrap_or_default());
    let module = file.strip_suffix(".py").map(|module| module.replace('/', "."));
    match module.as_ref().and_then(|module| class.strip_prefix(module)) {
        Some(classes) => format!("{file}{}::{name}", classes.replace('.', "::")),
        None if class.is_empty() && module.is_some() => file.to_owned(),
        None if class.is_empty() => name.to_owned(),
        None => format!("{class} > {name}"),
    }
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
