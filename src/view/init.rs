//! What `selfdex init` tried, and what it wrote.

use super::contract::grants;
use super::page::{Line, Page};
use crate::init::{Kind, Outcome, Terms, Tried};
use crate::sys::text;

const TAIL_LINES: usize = 15;

pub fn trial_terms(terms: &Terms) -> Page {
    Page::default()
        .code("Setup", &terms.setup)
        .code("Checks", &terms.checks)
        .alerts("Grants", grants(&terms.grants))
}

pub fn tried(command: &Tried) -> Page {
    let summary =
        Line::alert_if(!command.passed, format!("{}: {}", command.command, command.verdict));
    let mut lines = summary.quoting(&text::tail(&command.tail, TAIL_LINES));
    lines.extend(command.needs.iter().map(Line::alert));
    Page::default().field(if command.kind == Kind::Setup { "Setup" } else { "Check" }, lines)
}

pub fn trial(outcome: &Outcome) -> Page {
    let title = if outcome.passed {
        "Setup and checks work in the sandbox"
    } else if outcome.terms.checks.is_empty() {
        "No check was found"
    } else {
        "Not everything works in the sandbox yet"
    };
    let names = outcome.withheld.join(", ");
    let withheld = format!("{names}, which the project names (`--pass-env NAME` grants one)");
    let advice = if outcome.holds_password {
        "It holds a password. Move that to a variable of yours and `--pass-env` before you commit it."
    } else {
        "Plans use it at once. Commit it to share it."
    };
    (outcome.tried.iter().map(tried).fold(Page::titled(title), Page::append))
        .alerts("Grants", grants(&outcome.terms.grants))
        .list("Withheld", (!names.is_empty()).then_some(withheld))
        .field("Wrote", [Line::code(outcome.file.display()), Line::prose(advice)])
        .code("Next", [&outcome.next])
}
