//! What a task's own words and boundary say about tests.

use std::path::Path;

use crate::lang::{Class, Language};
use crate::sys::pattern::pattern;

/// Whether tests that fail are to pass. That they are to go on passing is another matter.
pub fn asks_tests_to_pass(task: &str) -> bool {
    let asks = pattern!(
        r"\b(?:test_\w+|\w+_test|[Tt]est[A-Z]\w*|[Tt]ests?|spec)\b.*\b(?:pass|passes|fails|green)\b|\b[Ff]ailing tests?\b"
    );
    let keeps = pattern!(r"(?i)\b(?:still pass|make sure|ensure|keep|remain|stay|continue to)");
    task.lines().any(|line| asks.is_in(line) && !keeps.is_in(line))
}

/// Whether a boundary allows more than source files that cannot hold a test.
pub fn has_room_for_a_test(write: &[String]) -> bool {
    let is_code = |entry: &String| {
        Class::of(Path::new(entry)) == Class::Source
            && !Language::of(entry).is_some_and(|language| language.has_inline_tests())
            && !entry.contains('*')
    };
    !write.iter().all(is_code)
}
