//! New source that makes a symptom go away and may leave its cause.

use std::collections::HashSet;

use anyhow::Result;

use super::MAX_PER_FILE;
use super::edit::Edit;
use super::test_files::TestFiles;
use crate::lang::Class;
use crate::lang::api::syntax::Kind;
use crate::lang::api::tree;
use crate::sys::pattern::pattern;
use crate::sys::{path, words};
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

/// Each rule's id, with what code that matches it does.
const SIGNS: [(&str, &str); 4] = [
    ("sleeps", "waits for a fixed time, and not for what it needs"),
    ("swallows-error", "catches an error and goes on as if there were none"),
    ("raises-limit", "raises a limit, which a larger input may still reach"),
    ("nudges-number", "nudges a number by a constant"),
];

pub fn examine(edits: &[Edit], tests: &TestFiles<'_>, judgement: &mut Judgement) -> Result<()> {
    let is_source = |edit: &&Edit| !edit.is_test && Class::of(&edit.path) == Class::Source;
    let sources = Vec::from_iter(edits.iter().filter(is_source));
    for edit in &sources {
        // What the file did before is the project's own way.
        let signs = SIGNS.iter().filter(|(id, _)| edit.old_matches(id).next().is_none());
        let mut found = Vec::from_iter(signs.filter_map(|&(id, meaning)| {
            let (at, _) = edit.new_matches(id).find(|(at, _)| !edit.is_test_code(*at))?;
            Some((at, meaning))
        }));
        let clamp = clamp_to_a_tests_value(edit, tests)?;
        found.extend(clamp.map(|at| (at, "holds a value to a number that a test has")));
        if sources.len() == 1 {
            let meaning = "is the whole fix, and only has another number";
            found.extend(only_a_number_changed(edit).map(|at| (at, meaning)));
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
fn clamp_to_a_tests_value(edit: &Edit, tests: &TestFiles<'_>) -> Result<Option<usize>> {
    let old_words: HashSet<&str> = words::of(&edit.before.text).collect();
    let mut clamps = Vec::from_iter(edit.new_matches("clamps"));
    clamps.retain(|(at, number)| !old_words.contains(number) && !edit.is_test_code(*at));
    if clamps.is_empty() {
        return Ok(None);
    }
    let module = path::stem_and_extension(&edit.model.path).0;
    let related = tests.all()?.iter().filter(|file| file.is_changed || file.may_hold(module));
    let units = related.filter_map(|file| tests.suite(file)).flat_map(|suite| &suite.units);
    let values: HashSet<&str> =
        units.flat_map(|unit| unit.literals()).map(|value| &*value.text).collect();
    Ok(clamps.into_iter().find(|(_, number)| values.contains(number)).map(|(at, _)| at))
}

/// Where a limit or a timeout was raised, if that is the whole change. A step of one fixes an
/// off-by-one.
fn only_a_number_changed(edit: &Edit) -> Option<usize> {
    let token = pattern!(r"\w+|[^\w\s]");
    let (mut old, mut new) = (token.matches(&edit.before.text), token.matches(&edit.model.text));
    let number = |text: &str| text.replace('_', "").parse::<u64>().ok();
    let mut place = None;
    loop {
        match (old.next(), new.next()) {
            (None, None) => {
                return place.filter(|at| !edit.is_test_code(*at) && !is_in_string(edit, *at));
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

fn is_in_string(edit: &Edit, offset: usize) -> bool {
    let nodes = edit.model.nodes();
    tree::has(edit.model.tree.root_node(), |node| {
        nodes.kind(node) == Kind::String && node.byte_range().contains(&offset)
    })
}
