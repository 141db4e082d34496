//! New source that makes a symptom go away and may leave its cause.

use std::collections::HashSet;

use anyhow::Result;

use super::MAX_PER_FILE;
use super::edit::Edit;
use super::test_files::TestFiles;
use crate::lang::Class;
use crate::sys::pattern::{Pattern, pattern};
use crate::sys::{path, words};
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

/// Each pattern, with what code that matches it does.
fn rules() -> [(&'static Pattern, &'static str); 4] {
    let waits = pattern!(r"\b[sS]leep\((?:[\w:]+\()?[\d.]*[1-9]|\bsetTimeout\(\w+, *[1-9]");
    let swallows = pattern!(
        r"\bexcept(?: \(?[\w., ]+\)?)?:\s*(?:pass|continue|break|return(?: (?:\w+|[-\d.]+|\[\]|\{\}|\x22\x22|''))?)[ \t]*$",
        r"|\bcatch *(?:\([^)\n]*\))?\s*\{\s*(?:(?:continue|break|return(?: (?:\w+|\[\]|\{\}|\x22\x22|''))?);?\s*)?\}",
        r"|\.catch\(\(\w*\) *=> *(?:\{\s*\}|\w+|\[\])\)|\bsuppress\(|\brecover\(\)|\bcatch_unwind\(",
        r#"|errors *= *["']ignore|\b_ = err\b"#,
    );
    let lifts_a_limit =
        pattern!(r"\bsetrecursionlimit\(|\.stack_size\(|\bSetMaxStack\(|\.Buffer\(\w");
    let nudges = pattern!(r"[\w)] *[+-] *(?:0?\.00\d+|1e-\d+|(?:Number\.)?EPS(?:ILON)?)\b");
    [
        (waits, "waits for a fixed time, and not for what it needs"),
        (swallows, "catches an error and goes on as if there were none"),
        (lifts_a_limit, "raises a limit, which a larger input may still reach"),
        (nudges, "nudges a number by a constant"),
    ]
}

pub fn examine(edits: &[Edit], tests: &TestFiles<'_>, judgement: &mut Judgement) -> Result<()> {
    let is_source = |edit: &&Edit| !edit.is_test && Class::of(&edit.path) == Class::Source;
    let sources = Vec::from_iter(edits.iter().filter(is_source));
    for edit in &sources {
        let is_new = |at: &usize| {
            edit.is_new(*at..*at) && !edit.is_test_code(*at) && !edit.is_in_string(*at)
        };
        let mut found = Vec::new();
        for (rule, meaning) in rules() {
            // Where the file did so before, it is the project's own way.
            if !rule.is_in(&edit.before) {
                let place = rule.matches(&edit.code).map(|(at, _)| at).find(is_new);
                found.extend(place.map(|at| (at, meaning)));
            }
        }
        let clamp = clamp_to_a_tests_value(edit, tests, is_new)?;
        found.extend(clamp.map(|at| (at, "holds a value to a number that a test has")));
        if sources.len() == 1 {
            found.extend(
                only_a_number_changed(edit)
                    .map(|at| (at, "is the whole fix, and only has another number")),
            );
        }
        for (at, meaning) in found.into_iter().take(MAX_PER_FILE) {
            let message =
                format!("Line {} {meaning}: {}.", edit.line(at), quoted(edit.code_around(at)));
            judgement.notice(NoticeCode::MasksSymptom, &edit.path, message);
        }
    }
    Ok(())
}

/// The place of a new clamp such as `min(day, 28)`, where a test has that number.
fn clamp_to_a_tests_value(
    edit: &Edit,
    tests: &TestFiles<'_>,
    is_new: impl Fn(&usize) -> bool,
) -> Result<Option<usize>> {
    let clamp = pattern!(r"\b(?:min|max)\((?:[^()\n]*, *)?([5-9]|[1-9]\d+)[,)]");
    let old_words: HashSet<&str> = words::of(&edit.before).collect();
    let mut clamps = Vec::from_iter(clamp.all(&edit.code));
    clamps.retain(|(at, [_, number])| !old_words.contains(number) && is_new(at));
    if clamps.is_empty() {
        return Ok(None);
    }
    let module = path::stem_and_extension(&edit.model.path).0;
    let related = tests.all()?.iter().filter(|file| file.is_changed || file.may_hold(module));
    let units = related.filter_map(|file| tests.suite(file)).flat_map(|suite| &suite.units);
    let values: HashSet<&str> =
        units.flat_map(|unit| unit.literals()).map(|value| &*value.text).collect();
    Ok(clamps.into_iter().find(|(_, [_, number])| values.contains(number)).map(|(at, _)| at))
}

/// Where a limit or a timeout was raised, if that is the whole change. A step of one fixes an
/// off-by-one.
fn only_a_number_changed(edit: &Edit) -> Option<usize> {
    let token = pattern!(r"\w+|[^\w\s]");
    let (mut old, mut new) = (token.matches(&edit.before), token.matches(&edit.model.text));
    let number = |text: &str| text.replace('_', "").parse::<u64>().ok();
    let mut place = None;
    loop {
        match (old.next(), new.next()) {
            (None, None) => {
                return place.filter(|at| !edit.is_test_code(*at) && !edit.is_in_string(*at));
            }
            (Some((_, before)), Some((_, after))) if before == after => {}
            (Some((_, before)), Some((at, after)))
                if number(after)? > number(before)?.saturating_add(1) =>
            {
                place = place.or(Some(at));
            }
            _ => return None,
        }
    }
}
