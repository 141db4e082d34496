//! The slices of a contract: their order, their terms, and where each stands.

use super::contract::{WORKS_BY_HAND, who};
use super::page::{Line, Page};
use crate::contract::{Contract, Slice};
use crate::run::{SliceReport, SliceStatus};
use crate::sys::text;

pub(super) fn terms(contract: &Contract) -> Page {
    if contract.slices.is_empty() {
        return Page::default();
    }
    let at_once = contract.budget.subagents.max(1);
    let limit = format!("up to {at_once} at once, each with repairs of its own");
    let slices = contract.slices.iter().map(|slice| {
        let route = slice.agent.iter().map(|agent| contract.slice_route(agent));
        Page::default()
            .prose("Slice", &slice.name)
            .code("Write", slice.write.entries())
            .code("Declares", &slice.signatures)
            .code("Checks", &slice.checks)
            .field("Agent", route.flat_map(|route| who(&route, WORKS_BY_HAND)))
    });
    Page::default()
        .field("Order", order(contract).into_iter().map(Line::Code).chain([Line::Prose(limit)]))
        .sections(slices)
        .gap()
}

/// A line for each slice, with those that can run together under one number.
fn order(contract: &Contract) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, stage) in (1..).zip(contract.slices.stages()) {
        for (at, Slice { name, after, .. }) in stage.iter().enumerate() {
            let branch = match (at == 0, at + 1 == stage.len()) {
                (true, true) => format!("{number:<2}── "),
                (true, false) => format!("{number:<2}┬─ "),
                (false, false) => "  ├─ ".to_owned(),
                (false, true) => "  └─ ".to_owned(),
            };
            let needs =
                if after.is_empty() { String::new() } else { format!(" ← {}", after.join(", ")) };
            lines.push(format!("{branch}{name}{needs}"));
        }
    }
    lines
}

pub(super) fn standing(slices: &[SliceReport]) -> impl Iterator<Item = Line> {
    slices.iter().flat_map(|slice| {
        let mut line = format!("{}: {}", slice.name, slice.status);
        let has_passed = |name: &&String| {
            slices.iter().any(|slice| slice.name == **name && slice.status == SliceStatus::Passed)
        };
        let awaited: Vec<&str> =
            slice.after.iter().filter(|name| !has_passed(name)).map(String::as_str).collect();
        if slice.status == SliceStatus::Waiting && !awaited.is_empty() {
            line += &format!(" for {}", awaited.join(", "));
        }
        if slice.repairs > 0 {
            line += &format!(", {}", text::count(slice.repairs as usize, "repair"));
        }
        let line = Line::alert_if(slice.status == SliceStatus::Failed, line);
        [line].into_iter().chain(slice.workspace.iter().map(|dir| Line::code(dir.display())))
    })
}
