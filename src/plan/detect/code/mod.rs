//! Detectors that read functions and tests.

pub mod copied_test;
pub mod dead_twin;
pub mod idle_assertion;
pub mod repeated_operand;
pub mod repeated_test_name;
pub mod skipped_test;
#[cfg(test)]
mod tests;
pub mod untested_fix;

use super::parts::is_unshipped;
use super::survey::cite;
use super::*;
use crate::analysis::Commit;
use crate::analysis::syntax::Function;
use crate::lang::{Class, Language, is_aside, looks_generated};
use crate::sys::pattern::pattern;
use crate::sys::words;

/// An older fix says little about the code as it is now.
const MAX_AGE_DAYS: i64 = 730;
const HEADER_LINES: usize = 40;

/// Code that ships, as opposed to tests, examples, benchmarks and a UI kit's copied components.
fn is_product(file: &Parsed) -> bool {
    file.class == Class::Source && !is_aside(&file.path) && !is_unshipped(&file.path)
}

/// Whether a file has tests that people wrote. In most languages, a function in a source file is no
/// test, whatever its name.
fn holds_tests(survey: &Survey<'_>, file: &Parsed) -> bool {
    let may_have_tests = file.class == Class::Test
        || Language::of(&file.path).is_some_and(|language| language.has_inline_tests());
    may_have_tests && !is_generated(survey, &file.path)
}

/// A generator of tests often says so only in the path, or below a licence.
fn is_generated(survey: &Survey<'_>, file: &str) -> bool {
    let text = survey.files.text(file).unwrap_or_default();
    pattern!(r"(?i)generated|autogen|(\A|[/_.-])gen[/_.-]").is_in(file)
        || text.lines().take(HEADER_LINES).any(|line| looks_generated(line, Class::Docs))
}

/// Whether a text, in any case, has one of these phrases.
fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// A commit with its subject, as in "3fa9c2d1 (Count from one)".
fn named(commit: &Commit) -> String {
    format!("{} ({})", commit.id.short(), excerpt(&commit.subject, 80))
}
