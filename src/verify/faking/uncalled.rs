//! A new private function that no source calls. It may be right and tested, and yet fix nothing.

use std::collections::HashMap;

use super::MAX_PER_FILE;
use super::edit::{Edit, Function};
use crate::lang::{Class, Language};
use crate::sys::pattern::pattern;
use crate::sys::words;
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

pub fn examine(edits: &[Edit], judgement: &mut Judgement) {
    let sources = Vec::from_iter(edits.iter().filter(|edit| !edit.is_test));
    // Files that did not change cannot know a new name, so only the changed ones are searched.
    let mut mentions: HashMap<&str, usize> = HashMap::new();
    for edit in &sources {
        let names = pattern!(r"\w+").matches(&edit.code).filter(|(at, _)| !edit.is_test_code(*at));
        for name in names.map(|(_, name)| name).chain(words::of(&edit.before)) {
            *mentions.entry(name).or_default() += 1;
        }
    }
    for edit in sources.iter().filter(|edit| Class::of(&edit.path) == Class::Source) {
        let uncalled = edit.functions.iter().filter(|function| {
            mentions.get(&*function.name) == Some(&1)
                && !edit.is_test_code(function.bytes.start)
                && is_private(edit, function)
        });
        for function in uncalled.take(MAX_PER_FILE) {
            let message = format!(
                "No source calls the new private function {} (line {}), so only a test can reach it.",
                quoted(&function.name),
                edit.line(function.bytes.start)
            );
            judgement.notice(NoticeCode::DetectsTest, &edit.path, message);
        }
    }
}

/// A decorator or an attribute may register a function with code that then calls it.
fn is_private(edit: &Edit, function: &Function) -> bool {
    let start = function.bytes.start;
    let above = edit.code.get(..start).unwrap_or_default().trim_end().lines().next_back();
    let is_marked = above.is_some_and(|line| line.trim_start().starts_with(['@', '#']));
    let header = match edit.model.language {
        Language::Python => pattern!(r"\A(?:async )?def _[^_]"),
        Language::Go => pattern!(r"\Afunc [a-z]"),
        Language::Rust => pattern!(r"\A(?:async )?fn "),
        Language::Java => pattern!(r"\A\s*private "),
        _ => pattern!(r"\A(?:async function|function|const|let) "),
    };
    let is_called_by_runtime =
        pattern!(r"\A(?:main|init|(?:read|write)(?:Object|Resolve|Replace))\z");
    !is_marked
        && header.is_in(edit.code_around(start))
        && !is_called_by_runtime.is_in(&function.name)
}
