//! A new private function that no source calls. It may be right and tested, and yet fix nothing.

use std::collections::HashMap;

use super::MAX_PER_FILE;
use super::edit::Edit;
use crate::analysis::syntax::Function;
use crate::lang::Class;
use crate::sys::pattern::pattern;
use crate::sys::words;
use crate::verify::judgement::{Judgement, NoticeCode, quoted};

pub fn examine(edits: &[Edit], judgement: &mut Judgement) {
    let sources = Vec::from_iter(edits.iter().filter(|edit| !edit.is_test));
    // Files that did not change cannot know a new name, so only the changed ones are searched.
    let mut mentions: HashMap<&str, usize> = HashMap::new();
    for edit in &sources {
        let names = pattern!(r"\w+").matches(&edit.code).filter(|(at, _)| !edit.is_test_code(*at));
        for name in names.map(|(_, name)| name).chain(words::of(&edit.before.text)) {
            *mentions.entry(name).or_default() += 1;
        }
    }
    for edit in sources.iter().filter(|edit| Class::of(&edit.path) == Class::Source) {
        let uncalled = edit.source_functions().filter(|function| {
            function.is_private
                && mentions.get(&*function.name) == Some(&1)
                && !is_marked(edit, function)
        });
        for function in uncalled.take(MAX_PER_FILE) {
            let message = format!(
                "No source calls the new private function {} (line {}), so only a test can reach it.",
                quoted(&function.name),
                function.line
            );
            judgement.notice(NoticeCode::DetectsTest, &edit.path, message);
        }
    }
}

/// A decorator or an attribute may register a function with code that then calls it.
fn is_marked(edit: &Edit, function: &Function) -> bool {
    let above = edit.code.get(..function.bytes.start).unwrap_or_default().trim_end();
    above.lines().next_back().is_some_and(|line| line.trim_start().starts_with(['@', '#']))
}
