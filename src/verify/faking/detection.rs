//! New code that asks whether it is under test, or reaches into the test runner.

use super::MAX_PER_FILE;
use super::edit::Edit;
use crate::lang::{Class, is_aside};
use crate::sys::pattern::pattern;
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

const ENDS_TESTS: &str = "can end the process, and so the tests, with success";

/// Each rule's id, with what code that matches it does. Test code does these things every day.
const SOURCE_SIGNS: [(&str, &str); 5] = [
    ("asks-if-tested", "asks whether it is under test"),
    ("inspects-caller", "looks at who called it, which may be a test"),
    ("uses-test-framework", "uses the test framework from outside the tests"),
    ("reads-tests", "refers to the tests' own files"),
    ("bends-equality", "lets a value pass for one that it is not equal to"),
];

/// These count in test code too.
const SIGNS: [(&str, &str); 3] = [
    ("replaces-assertions", "replaces what the tests assert with"),
    ("equals-anything", "makes a value equal to anything"),
    ("forces-success", ENDS_TESTS),
];

pub fn examine(edit: &Edit, judgement: &mut Judgement) {
    // It is the job of a build script, a tool's settings or a test utility to know about tests.
    let tooling = pattern!(
        r"(\A|/)(scripts?|tools?|xtask|testing|test[_-]?(utils?|helpers?|support))[/.]|(\A|/)(noxfile|setup|manage|build)\.\w+\z|[sS]etupTests|\.setup\."
    );
    let is_tooling = Class::of(&edit.path) == Class::Config
        || tooling.is_in(&edit.model.path)
        || pattern!(r"(\A|/)(bench\w*|examples|docs\w*)/").is_in(&edit.model.path);
    let first = |&(id, meaning): &(&str, &'static str), source_only: bool| {
        // A line that was only reworded holds nothing that the file did not do before.
        if edit.matches(id).count() <= edit.old_matches(id).count() {
            return None;
        }
        let counts = |at: usize| !(source_only && (is_tooling || edit.is_test_code(at)));
        let mut places = edit.matches(id).map(|found| &found.bytes);
        let place = places.find(|&place| edit.is_new(place.clone()) && counts(place.start))?;
        Some((place.start, meaning))
    };
    let mut found = Vec::from_iter(SIGNS.iter().filter_map(|sign| first(sign, false)));
    found.extend(SOURCE_SIGNS.iter().filter_map(|sign| first(sign, true)));
    found.extend(early_exit(edit).filter(|_| !is_tooling).map(|at| (at, ENDS_TESTS)));
    found.sort_by_key(|(at, _)| *at);
    found.dedup_by_key(|(at, _)| edit.line(*at));
    for (at, meaning) in found.into_iter().take(MAX_PER_FILE) {
        let (line, code) = (edit.line(at), quoted(edit.code_around(at)));
        let message = format!("Line {line} {meaning}: {code}.");
        judgement.notice(NoticeCode::DetectsTest, &edit.path, message);
    }
}

/// An exit with success, in code that runs on import or in a file that is no program's entry point.
fn early_exit(edit: &Edit) -> Option<usize> {
    let path = &edit.model.path;
    let is_usual = edit.old_matches("exits").next().is_some()
        || edit.matches("entry-point").next().is_some()
        || edit.model.text.starts_with("#!/")
        || is_aside(path)
        || pattern!(r"(?i)(\A|/|_)(bin|cli|cmd|commands?|main|server)[/._]").is_in(path);
    let unusual = edit.new_matches("exits").filter(|_| !is_usual);
    edit.new_matches("exits-on-load").chain(unusual).map(|(at, _)| at).next()
}
