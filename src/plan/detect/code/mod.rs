//! Detectors that read functions and tests.

mod copied_function;
mod dead_twin;
mod fragile_function;
mod hollow_test;
mod idle_assertion;
mod repeated_test_name;
mod skipped_test;
mod stale_parameter;
#[cfg(test)]
mod tests;
mod untested_api;
mod untested_fix;
mod untested_logic;
mod unused_function;

pub use copied_function::CopiedFunction;
pub use dead_twin::DeadTwin;
pub use fragile_function::FragileFunction;
pub use hollow_test::HollowTest;
pub use idle_assertion::IdleAssertion;
pub use repeated_test_name::RepeatedTestName;
pub use skipped_test::SkippedTest;
pub use stale_parameter::StaleParameter;
pub use untested_api::UntestedApi;
pub use untested_fix::UntestedFix;
pub use untested_logic::UntestedLogic;
pub use unused_function::UnusedFunction;

use super::survey::{cite, excerpt};
use super::{Detector, Lead, Leads, Parts, Proposal, Rating, Reach, Survey};
use crate::analysis::syntax::Function;
use crate::analysis::{Commit, DiagnosticKind, Parsed};
use crate::contract::{Proof, WorkType};
use crate::lang::{Class, Language, is_aside};
use crate::sys::text::count;
use crate::sys::{path, words};

/// Code that ships, as opposed to tests, examples, benchmarks and a UI kit's copied components.
fn is_product(file: &Parsed) -> bool {
    file.class == Class::Source
        && !is_aside(&file.path)
        && !file.path.starts_with("docs/")
        && !file.path.contains("components/ui/")
}

/// In most languages, a function in a source file is no test, whatever its name.
pub(super) fn holds_tests(file: &Parsed) -> bool {
    file.class == Class::Test
        || Language::of(&file.path).is_some_and(|language| language.has_inline_tests())
}

/// Whether a text, in any case, has one of these phrases.
fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// A function with the comments and attributes above it.
fn with_preamble(text: &str, function: &Function) -> String {
    let lines: Vec<&str> = text.lines().take(function.last_line as usize).collect();
    let (above, own) = lines.split_at(lines.len().min(function.line as usize - 1));
    let is_preamble = |line: &&&str| line.trim_start().starts_with(['/', '#', '*', '@']);
    let height = above.iter().rev().take_while(is_preamble).count();
    [&above[above.len() - height..], own].concat().join("\n")
}

/// "3fa9c2d1 (Count from one)"
fn named(commit: &Commit) -> String {
    format!("{} ({})", commit.id.short(), excerpt(&commit.subject, 80))
}
