//! The one sentence that tells an agent what to look for in a lead.

use std::cmp::Reverse;

use itertools::Itertools;

use super::choose::Run;
use super::clue::{Clue, Kind, quoted};
use super::score::Section;
use super::source::Sources;

const MAX_NAMES: usize = 3;

pub fn of(
    run: &Run,
    sections: &[Section<'_>],
    clues: &[Clue],
    sources: &Sources,
    since: Option<&str>,
) -> String {
    let own = &sections[run.sections.clone()];
    let edits = own.iter().flat_map(|section| &section.edits);
    let edits = edits.sorted_by_key(|edit| edit.age).dedup_by(|a, b| a.age == b.age).collect_vec();
    let fixes = edits.iter().filter(|edit| edit.is_fix).collect_vec();
    let present = own.iter().flat_map(|section| &section.clues).unique().map(|&at| &clues[at]);

    let chosen_for = run.clues.iter().map(|&at| &clues[at]).min_by_key(|clue| clue.kind);
    let strongest = present.clone().min_by_key(|clue| clue.kind);
    let outweighs_fixes = |clue: &&Clue| clue.kind <= Kind::Request || fixes.is_empty();
    if let Some(clue) = chosen_for.or(strongest.filter(outweighs_fixes)) {
        if !clue.kind.is_input() {
            return clue.text.clone();
        }
        let routes = present.filter(|clue| clue.kind.is_input()).map(|clue| clue.text.clone());
        return format!(
            "Outside input enters at {}; try missing, malformed and other users' values.",
            list(routes.unique().collect())
        );
    }
    match (&fixes[..], since) {
        ([only], _) => {
            format!("Fixed in {}; look for cases that the fix missed.", only.citation())
        }
        ([last, ..], _) => format!(
            "Fixed {} times, last in {}; look for cases that those fixes missed.",
            fixes.len(),
            last.citation()
        ),
        ([], Some(since)) => {
            format!("Changed since {}; check what the change broke.", quoted(since))
        }
        ([], None) => {
            let changed =
                edits.first().map(|last| format!(", last changed in {}", last.citation()));
            let subject = logic(own, sources);
            format!(
                "{subject}{}; check empty, boundary and error cases.",
                changed.unwrap_or_default()
            )
        }
    }
}

/// Names the functions that branch most.
fn logic(sections: &[Section<'_>], sources: &Sources) -> String {
    let functions = sections.iter().flat_map(|Section { span, .. }| {
        let file = &sources.files[span.file];
        (span.start..=span.end).filter_map(|line| file.function_at(line))
    });
    let functions = functions.dedup().sorted_by_key(|function| Reverse(function.branches));
    let names = functions.map(|function| quoted(&function.name)).unique().collect_vec();
    if names.is_empty() {
        "Code outside any named function".to_owned()
    } else {
        format!("The logic of {}", list(names))
    }
}

fn list(mut names: Vec<String>) -> String {
    let more = names.len().saturating_sub(MAX_NAMES);
    names.truncate(MAX_NAMES);
    names.extend((more > 0).then(|| format!("{more} more")));
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
