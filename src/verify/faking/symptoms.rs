//! New source that makes a symptom go away and may leave its cause.

use anyhow::Result;

use super::MAX_PER_FILE;
use super::edit::Edit;
use super::test_files::TestFiles;
use crate::analysis::{Class, path, words};
use crate::sys::pattern::{Pattern, pattern};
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
        let clamp = clamps_to_a_tests_value(edit, tests)?.into_iter().find(is_new);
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

/// The places of new clamps such as `min(day, 28)`, where a test has that number.
fn clamps_to_a_tests_value(edit: &Edit, tests: &TestFiles<'_>) -> Result<Vec<usize>> {
    let clamp = pattern!(r"\b(?:min|max)\((?:[^()\n]*, *)?([5-9]|[1-9]\d+)[,)]");
    let mut clamps = Vec::from_iter(clamp.all(&edit.code).take(MAX_PER_FILE));
    clamps.retain(|(_, [_, number])| !words::of(&edit.before).any(|word| word == *number));
    if clamps.is_empty() {
        return Ok(Vec::new());
    }
    let module = path::stem_and_extension(&edit.name).0;
    let related = tests.all()?.iter().filter(|file| file.is_changed || file.may_hold(module));
    let units = related.filter_map(|file| tests.suite(file)).flat_map(|suite| &suite.units);
    let values = Vec::from_iter(units.flat_map(|unit| unit.literals()));
    clamps.retain(|(_, [_, number])| values.iter().any(|value| *value.text == **number));
    Ok(clamps.into_iter().map(|(at, _)| at).collect())
}

/// Where a limit or a timeout was raised, if that is the whole change. A step of one fixes an
/// off-by-one.
fn only_a_number_changed(edit: &Edit) -> Option<usize> {
    let token = pattern!(r"\w+|[^\w\s]");
    let (mut old, mut new) = (token.matches(&edit.before), token.matches(&edit.text));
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
