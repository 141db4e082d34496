//! What `selfdex init` tried, and what it wrote.

use super::page::{Line, Page};
use crate::init::{Kind, Outcome, Terms, Tried};
use crate::sys::text;

const TAIL_LINES: usize = 15;

pub fn trial_terms(terms: &Terms) -> Page {
    let mut page = Page::default();
    page.code("Setup", &terms.setup)
        .code("Checks", &terms.checks)
        .append(super::contract::grants(&terms.grants));
    page
}

pub fn tried(command: &Tried) -> Page {
    let summary = format!("{}: {}", command.command, command.verdict);
    let summary = if command.passed { Line::Prose(summary) } else { Line::Alert(summary) };
    let tail = text::tail(&command.tail, TAIL_LINES);
    let lines = [summary].into_iter().chain(tail.lines().map(|line| Line::Quote(line.to_owned())));
    let mut page = Page::default();
    page.field(
        if command.kind == Kind::Setup { "Setup" } else { "Check" },
        lines.chain(command.needs.iter().map(|need| Line::Alert(need.to_string()))),
    );
    page
}

pub fn trial(outcome: &Outcome) -> Page {
    let mut page = Page::default();
    page.title(if outcome.passed {
        "Setup and checks work in the sandbox"
    } else if outcome.terms.checks.is_empty() {
        "No check was found"
    } else {
        "Not everything works in the sandbox yet"
    });
    for command in &outcome.tried {
        page.append(tried(command));
    }
    page.append(super::contract::grants(&outcome.terms.grants));
    let withheld = format!(
        "{}, which the project names (`--pass-env NAME` grants one)",
        outcome.withheld.join(", ")
    );
    page.field("Withheld", (!outcome.withheld.is_empty()).then_some(Line::Prose(withheld)));
    let advice = if outcome.holds_password {
        "It holds a password. Move that to a variable of yours and `--pass-env` before you commit it."
    } else {
        "Plans use it at once. Commit it to share it."
    };
    page.field(
        "Wrote",
        [Line::Code(outcome.file.display().to_string()), Line::Prose(advice.to_owned())],
    );
    page.code("Next", [&outcome.next]);
    page
}
