//! Tests that do less than they seem to: switched off, unable to fail, or named like another.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::copies::{TestName, statements, tokens_of};
use super::test_cases::TestCase;
use crate::lang::Language;
use crate::lang::api::tree;
use crate::sys::words;

/// A longer body does more than compare constants.
const MAX_HOLLOW_BYTES: usize = 300;
/// How many lines of comments and attributes above a test may hold the reason for a skip.
const NOTE_LINES: usize = 12;
/// All that a test can say without touching any code of the project.
const FILLER: &str = "let const var final int boolean String self t true True Assert Assertions \
    require expect to be ok equal Equal eql strictEqual is equals toBe toEqual toStrictEqual \
    toBeTruthy isTrue isEqualTo startsWith";

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IdleTests {
    pub skipped: Vec<SkippedTest>,
    /// They assert only on constants.
    pub hollow: Vec<TestName>,
    pub namesakes: Vec<Namesake>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Namesake {
    pub original: TestName,
    pub copy: TestName,
    pub has_same_body: bool,
}

/// Skipped on every machine.
#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkippedTest {
    pub test: TestName,
    /// The line of the skip itself.
    pub line: u32,
    /// The skip and the comments around it, from `note_line` on.
    pub note: String,
    pub note_line: u32,
}

impl IdleTests {
    /// `tests` share one scope.
    pub(super) fn add(&mut self, language: Language, tests: &[TestCase<'_>], source: &str) {
        let mut first_named = HashMap::new();
        for (index, test) in tests.iter().enumerate() {
            self.skipped.extend(skipped(language, test, source));
            if is_hollow(test, source) {
                self.hollow.push(test.into());
            }
            if may_clash(language, test, source) {
                let first = *first_named.entry(&test.name).or_insert(index);
                self.namesakes.extend((first != index).then(|| Namesake {
                    original: (&tests[first]).into(),
                    copy: test.into(),
                    has_same_body: tokens_of(&tests[first], source) == tokens_of(test, source),
                }));
            }
        }
    }
}

fn skipped(language: Language, test: &TestCase<'_>, source: &str) -> Option<SkippedTest> {
    let is_skip = |code: &str| match language {
        Language::Rust => code.starts_with("#[ignore"),
        Language::Python => {
            let decorator = code.split('(').next().unwrap_or_default();
            matches!(decorator, "@pytest.mark.skip" | "@unittest.skip" | "@skip")
        }
        Language::Go => code.starts_with("t.Skip"),
        Language::Java => words::of(code).any(|word| matches!(word, "Ignore" | "Disabled")),
        _ => matches!(code, "it.skip" | "test.skip" | "xit"),
    };
    let places = match language {
        Language::Go => &statements(test.body).into_iter().take(1).collect(),
        _ => &test.header,
    };
    let skip = places.iter().find(|place| is_skip(tree::text(**place, source)))?;

    let line_start = skip.start_byte() - skip.start_position().column;
    let above = source.get(..line_start)?.split_inclusive('\n').rev();
    let above = (above.take(NOTE_LINES))
        .take_while(|line| line.trim_start().starts_with(['/', '#', '*', '@']));
    let (height, bytes) = above.fold((0, 0), |(n, sum), line| (n + 1, sum + line.len()));
    let end = skip.end_byte().max(test.body.start_byte());
    let end = end + source.get(end..)?.lines().next().unwrap_or_default().len();
    Some(SkippedTest {
        test: test.into(),
        line: tree::line(*skip),
        note: source.get(line_start - bytes..end)?.to_owned(),
        note_line: tree::line(*skip) - height,
    })
}

fn is_hollow(test: &TestCase<'_>, source: &str) -> bool {
    let body = tree::text(test.body, source);
    let asserts = |code: &str| code.starts_with("assert") || code == "expect";
    if body.len() > MAX_HOLLOW_BYTES || body.contains("${") || test.body.has_error() {
        return false;
    }
    let (mut locals, mut has_assertion, mut uses_more) = (Vec::new(), false, false);
    tree::walk(test.body, |node, _| {
        let (kind, code) = (node.kind(), tree::text(node, source));
        if kind.ends_with("identifier") || matches!(kind, "assert" | "false" | "this" | "raise") {
            let after = source.get(node.end_byte()..).unwrap_or_default();
            if after.starts_with(" = ") || after.starts_with(" := ") {
                locals.push(code);
            }
            has_assertion |= asserts(code);
            uses_more |= !(asserts(code) && is_plain_assertion(code)
                || locals.contains(&code)
                || FILLER.split(' ').any(|word| word == code));
        }
        !uses_more
    });
    // A fixture does its work before the body runs, and can fail there.
    let takes_fixture = || {
        let parameters = (test.header.iter()).filter(|part| part.kind().ends_with("parameters"));
        (parameters.flat_map(|part| words::of(tree::text(*part, source))))
            .any(|word| !matches!(word, "self" | "t" | "testing" | "T"))
    };
    has_assertion && !uses_more && !takes_fixture()
}

/// As opposed to a helper of the project's, such as `assert_formats`.
fn is_plain_assertion(name: &str) -> bool {
    let plain = ["", "_eq", "Equal", "Equals", "True", "That"];
    plain.contains(&name.strip_prefix("assert").unwrap_or_default())
}

/// Elsewhere the compiler refuses a second test of the same name.
fn may_clash(language: Language, test: &TestCase<'_>, source: &str) -> bool {
    // `it.each` and `it.runIf` tell their tests apart by other means.
    let is_plain = || {
        (test.header.last()).is_some_and(|node| matches!(tree::text(*node, source), "it" | "test"))
    };
    // These decorators are meant to define one name several times.
    let is_redefined = || {
        let decorators = test.header.iter().map(|part| tree::text(*part, source));
        decorators.filter(|part| part.starts_with('@')).any(|decorator| {
            ["overload", "property", ".setter", ".deleter", ".register"]
                .iter()
                .any(|name| decorator.contains(name))
        })
    };
    (language == Language::Python && !is_redefined())
        || language.is_javascript()
            && test.name.contains(' ')
            && !test.name.contains("${")
            && is_plain()
}
