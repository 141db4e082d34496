//! Functions of which a document shows an example, or makes a promise.

use std::collections::HashSet;

use super::clue::{Clue, Kind, Span, place, quoted, words_of};
use super::source::Sources;
use crate::analysis::{Files, Selection};
use crate::lang::Class;
use crate::sys::pattern::pattern;

/// A shorter name of one word, such as `get`, may belong to anything that an example uses.
const MIN_PLAIN_NAME_BYTES: usize = 7;

pub fn find(sources: &Sources, files: &Files, selection: &Selection<'_>) -> Vec<Clue> {
    let mut by_name = sources.functions_by_name();
    by_name.retain(
        |_, named| matches!(named[..], [(_, only)] if !only.is_private && only.lines() > 1),
    );
    let documents = files.paths().filter(|path| selection.class_of(path) == Some(Class::Docs));
    let mut documents = Vec::from_iter(documents);
    // The README is at the top, and is what most users read.
    documents.sort_by_key(|path| path.matches('/').count());

    let (mut clues, mut seen) = (Vec::new(), HashSet::new());
    for path in documents {
        let text = files.text(path).unwrap_or_default();
        let mut is_fenced = false;
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
            let is_example = is_fenced || line.starts_with(">>> ");
            for name in if is_example { called_in(line) } else { promised_in(line) } {
                let Some(&[function]) = by_name.get(name).map(Vec::as_slice) else { continue };
                if !seen.insert(function.1.name.as_str()) {
                    continue;
                }
                let (place, name) = (place(path, number), quoted(name));
                let text = if is_example {
                    format!("{place} shows an example of {name}; check that it works as shown.")
                } else {
                    format!("{place} makes a promise about {name}; check that it always holds.")
                };
                clues.push(Clue { kind: Kind::Documented, spans: vec![Span::of(function)], text });
            }
        }
    }
    clues
}

fn called_in(code: &str) -> Vec<&str> {
    let calls = pattern!(r"\.?\w+\(").matches(code).map(|(_, call)| call.trim_end_matches('('));
    let own = calls.filter_map(|call| match call.strip_prefix('.') {
        Some(method) => Some(method)
            .filter(|method| method.len() >= MIN_PLAIN_NAME_BYTES || words_of(method).len() > 1),
        None => Some(call),
    });
    own.collect()
}

fn promised_in(prose: &str) -> Vec<&str> {
    let promise = pattern!(
        r"(?i)\b(returns|raises|throws|never|always|must|guarantees|defaults to|rejects|preserves)\b"
    );
    if !prose.contains('`') || !promise.is_in(prose) {
        return Vec::new();
    }
    let names = pattern!(r"`(?:[\w.:~]*[.:#])?(\w+)(?:\([^`]*\))?`").all(prose);
    names.map(|(_, [_, name])| name).collect()
}
