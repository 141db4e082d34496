//! Tests that do less than they seem to: switched off, unable to fail, or named like another.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::copies::{TestName, tokens_of};
use super::suite::declared::{DeclaredTest, statements, unwrapped};
use super::suite::matches::Matches;
use crate::analysis::Model;
use crate::lang::api::suite::{Naming, TestRule};
use crate::lang::api::tree;
use crate::sys::pattern::pattern;

/// How many lines of comments and attributes above a test may hold the reason for a skip.
const NOTE_LINES: usize = 12;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IdleTests {
    pub skipped: Vec<SkippedTest>,
    pub namesakes: Vec<Namesake>,
    /// The lines that look like a check and hold whatever the code does, each with its rule.
    pub assertions: Vec<(u32, TestRule)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Namesake {
    pub original: TestName,
    pub copy: TestName,
    pub has_same_body: bool,
    /// The copy replaces the original, which then never runs.
    pub hides_original: bool,
}

/// A test that is skipped on every machine.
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
    pub(super) fn of(model: &Model, tests: &[DeclaredTest<'_>]) -> Self {
        let mut idle = Self::default();
        if tests.is_empty() {
            return idle;
        }
        let (matches, mut first_named) = (Matches::of(model), HashMap::new());
        for test in tests {
            idle.skipped.extend(skipped(model, &matches, test));
            // In a callback or a `with`, a bare expression may be the point.
            for statement in statements(model.language, test.body) {
                let mut rules =
                    [TestRule::Unasserted, TestRule::Unawaited, TestRule::OnlyInCatch].into_iter();
                let rule =
                    rules.find(|rule| matches.has(statement, *rule) && !test.body.has_error());
                idle.assertions.extend(rule.map(|rule| (tree::line(statement), rule)));
            }
            if may_clash(test) {
                let first = *first_named.entry((test.scope, &test.name)).or_insert(test);
                idle.namesakes.extend((first.node != test.node).then(|| Namesake {
                    original: first.into(),
                    copy: test.into(),
                    has_same_body: tokens_of(model, first) == tokens_of(model, test),
                    hides_original: test.item.naming == Naming::Replaces,
                }));
            }
        }
        let after_raise = matches.all(TestRule::AfterRaise);
        idle.assertions.extend(after_raise.map(|found| (found.line, TestRule::AfterRaise)));
        idle.assertions.sort_by_key(|(line, _)| *line);
        idle
    }
}

fn skipped(model: &Model, matches: &Matches<'_>, test: &DeclaredTest<'_>) -> Option<SkippedTest> {
    let source = &model.text;
    let by_mark =
        test.item.marks.iter().copied().filter(|mark| matches.has(*mark, TestRule::SkipMark));
    let first = statements(model.language, test.body).into_iter().take(1).map(unwrapped);
    let by_statement = first.filter(|first| matches.has(*first, TestRule::Skip));
    // A test that is expected to fail or is yet to be written was never switched off.
    let switches_off = pattern!(r"(?i)skip|ignore|disabled|\Ax");
    let skip =
        &by_mark.chain(by_statement).find(|skip| switches_off.is_in(tree::text(*skip, source)))?;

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

fn may_clash(test: &DeclaredTest<'_>) -> bool {
    match test.item.naming {
        Naming::Harmless => false,
        Naming::Replaces => true,
        // A table, a condition or a hole in the title tells tests apart by other means.
        Naming::Title => {
            test.item.marks.is_empty()
                && test.name.contains(' ')
                && !pattern!(r"\$[{\w]|#\{").is_in(&test.name)
        }
    }
}
