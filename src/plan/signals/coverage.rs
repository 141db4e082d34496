//! Functions that no test runs. Low coverage alone is not worth a task: the function also needs a
//! history of fixes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use crate::analysis::syntax::Function;
use crate::contract::{Basis, Impact, WorkType};
use crate::lang::Class;
use crate::plan::detect::FixedFunction;
use crate::plan::rubric::Rating;
use crate::plan::sources::{Draft, Place, ProjectIndex};
use crate::sys::path;
use crate::sys::text::{clip, count};

/// Few files are looked at, since tracing fixes to functions reads each file's old versions.
const MAX_FILES: usize = 30;
const MAX_FUNCTIONS: usize = 5;

type Lines = BTreeMap<u32, bool>;

pub fn untested_functions(
    coverage: &BTreeMap<String, Lines>,
    index: &ProjectIndex<'_>,
    unmatched: &mut usize,
) -> Vec<Draft> {
    let mut by_file: BTreeMap<&str, Lines> = BTreeMap::new();
    for (reported, lines) in coverage {
        let Some(file) = index.resolve(reported) else {
            *unmatched += 1;
            continue;
        };
        let known = by_file.entry(file).or_default();
        for (line, ran) in lines {
            *known.entry(*line).or_default() |= ran;
        }
    }
    let mut files: Vec<_> = by_file.into_iter().collect();
    files.retain(|(file, lines)| {
        Class::of(Path::new(file)) == Class::Source && lines.values().any(|ran| !ran)
    });
    files.sort_by_key(|(file, _)| Reverse(index.recent_fixes(file)));

    let mut found = Vec::new();
    for (file, lines) in files.iter().take(MAX_FILES) {
        let length = index.files.text(file).map_or(0, |text| text.lines().count());
        if lines.keys().next_back().is_some_and(|last| *last as usize > length) {
            // The coverage was measured on another version of the file.
            *unmatched += 1;
            continue;
        }
        let functions = index.survey.iter().flat_map(|survey| survey.functions(file));
        let untested = functions.filter(|traced| never_ran(traced.function, lines));
        let telling =
            untested.filter(|traced| traced.function.branches > 0 || !traced.fixes.is_empty());
        found.extend(telling.map(|traced| (*file, traced)));
    }
    found.sort_by_key(|(_, traced)| Reverse((traced.fixes.len(), traced.function.branches)));
    let drafts = found.iter().take(MAX_FUNCTIONS).map(|(file, traced)| draft(file, traced, index));
    drafts.collect()
}

/// Whether no line of the function ran. Its first line does not count, since that runs when the
/// function is defined.
fn never_ran(function: &Function, lines: &Lines) -> bool {
    let body = lines.range(function.line..).take_while(|(line, _)| **line <= function.last_line);
    let mut body = body.filter(|(line, _)| **line > function.line).peekable();
    body.peek().is_some() && body.all(|(_, ran)| !ran)
}

fn draft(file: &str, traced: &FixedFunction<'_>, index: &ProjectIndex<'_>) -> Draft {
    let FixedFunction { function, fixes } = traced;
    let name = &function.name;
    let place = Place { path: file, line: Some(function.line) };
    let history = fixes.iter().take(3).map(|fix| {
        let note = format!("fixed in {} {}", fix.id.short(), clip(&fix.subject, 60));
        index.cite(Place { line: None, ..place }, &note)
    });
    let times = count(fixes.len(), "time");
    Draft {
        detector: "untested_function",
        key: format!("{file} {name}"),
        basis: Basis::Reported,
        work_type: WorkType::Hardening,
        impact: Some(Impact::Maintainers),
        title: format!("Test `{name}` in {}", path::name(file)),
        why: format!("No test runs `{name}`, which was lately fixed {times}."),
        instructions: "A coverage report shows that no test runs the function in the evidence. Add tests for its \
             branches, and one for each fix that is listed. Leave its behaviour as it is, and report any \
             fault that you find as a risk."
            .to_owned(),
        material: None,
        evidence: [index.cite(place, "no line of it ran")].into_iter().chain(history).collect(),
        write: vec![index.test_path_for(file).unwrap_or_else(|| file.to_owned())],
        real_problem: match fixes.len() {
            0 => Rating::new(1, "It is untested, but has given no trouble lately."),
            1 => Rating::new(2, "It has needed a fix, and is still untested."),
            _ => Rating::new(3, "Coverage and history agree: it keeps breaking, untested."),
        },
        user_value: Rating::new(if fixes.len() > 1 { 2 } else { 1 }, "Tests would keep its faults from coming back."),
        scope: Some(Rating::new(if function.branches <= 10 { 3 } else { 2 }, "It is one function.")),
        testable: false,
    }
}
