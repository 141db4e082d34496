//! How likely each section is to need a fix. `examples/back_test.rs` measures the weights.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::clue::{Clue, Span};
use super::coverage::Coverage;
use super::edits::{Edit, Edits};
use super::scope::Scope;
use super::source::{Source, Sources};
use crate::analysis::fixes::is_code;

/// What code counts for that no recent commit changed.
const UNTOUCHED: f64 = 0.05;
/// Each further section of a file counts for this much of the one before.
const SAME_FILE: f64 = 0.98;
/// How much a file's edits count for each of its sections.
const WHOLE_FILE: f64 = 0.12;
/// Code with more branches needs more fixes, though not in proportion.
const DENSITY_EXPONENT: f64 = 0.7;
/// Imports and declarations change along with many a fix, but the bug is seldom in them.
const NO_LOGIC: f64 = 0.1;
/// The share of lines that are taken to branch, in code without branches and in code not parsed.
const MIN_DENSITY: f64 = 0.02;
const UNKNOWN_DENSITY: f64 = 0.08;

pub struct Section<'a> {
    pub span: Span,
    /// How many comments and blank lines are right above it. A lead holds them only between sections.
    pub gap: u32,
    pub score: f64,
    pub is_read: bool,
    /// The recent edits to it, newest first.
    pub edits: Vec<&'a Edit<'a>>,
    /// The indexes of the clues that point at it.
    pub clues: Vec<usize>,
}

/// The sections that are in scope, by file and line.
pub fn sections<'a>(
    sources: &Sources,
    edits: &'a Edits<'a>,
    clues: &[Clue],
    is_wanted: &[bool],
    scope: &Scope,
    coverage: &Coverage,
) -> Vec<Section<'a>> {
    let mut sections: Vec<Section<'a>> = (sources.files.par_iter().enumerate())
        .filter(|(file, _)| is_wanted[*file])
        .flat_map_iter(|(file, source)| unscored(file, source, scope, coverage))
        .collect();
    let mut file_weights = vec![0.0; sources.files.len()];
    for edit in &edits.all {
        file_weights[edit.file] += edit.weight;
        for line in edit.lines() {
            for at in overlapping(&sections, Span::from(edit.file, line, line)) {
                if sections[at].edits.last().is_none_or(|last| last.age != edit.age) {
                    sections[at].edits.push(edit);
                }
            }
        }
    }
    for (index, clue) in clues.iter().enumerate() {
        for span in &clue.spans {
            for at in overlapping(&sections, *span) {
                sections[at].clues.push(index);
            }
        }
    }

    // A commit that changed many sections says less about each, and so does a long file's history.
    let reach = sections.iter().flat_map(|section| &section.edits).counts_by(|edit| edit.age);
    let weight = |edit: &&Edit<'_>| edit.weight / (reach[&edit.age] as f64).sqrt();
    for of_file in sections.chunk_by_mut(|a, b| a.span.file == b.span.file) {
        let file = of_file[0].span.file;
        let source = &sources.files[file];
        let shared = WHOLE_FILE * file_weights[file] / (source.sections.len().max(3) as f64).sqrt();
        for section in &mut *of_file {
            let history = UNTOUCHED + shared + section.edits.iter().map(weight).sum::<f64>();
            let boosts = section.clues.iter().map(|&clue| clues[clue].kind.boost());
            section.score = history * logic(source, section) * boosts.fold(1.0, f64::max);
        }
        let mut unread_first = Vec::from_iter(of_file);
        unread_first.sort_by(|a, b| a.is_read.cmp(&b.is_read).then(b.score.total_cmp(&a.score)));
        for (section, rank) in unread_first.into_iter().zip(0..) {
            section.score *= SAME_FILE.powi(rank);
        }
    }
    sections
}

/// The indexes of the sections that share a line with a span.
pub fn overlapping(sections: &[Section<'_>], span: Span) -> Range<usize> {
    let first = sections
        .partition_point(|other| (other.span.file, other.span.end) < (span.file, span.start));
    let end = sections
        .partition_point(|other| (other.span.file, other.span.start) <= (span.file, span.end));
    first..end
}

fn unscored<'a>(file: usize, source: &Source, scope: &Scope, read: &Coverage) -> Vec<Section<'a>> {
    let unread = read.unread(source.lines.iter().map(|line| line.text.as_str()));
    let section = |&(start, end): &(u32, u32)| {
        let next_unread = unread.get(unread.partition_point(|line| *line < start));
        let above = source.between(1, start - 1).iter().rev();
        Section {
            span: Span { file, start, end },
            gap: above.take_while(|line| line.is_filler()).count() as u32,
            score: 0.0,
            is_read: next_unread.is_none_or(|line| *line > end),
            edits: Vec::new(),
            clues: Vec::new(),
        }
    };
    let is_wanted = |&Section { span, gap, .. }: &Section<'_>| {
        source.between(span.start, span.end).iter().any(|line| is_code(line.text.trim()))
            && scope.has_lines(&source.path, span.start - gap, span.end)
    };
    source.sections.iter().map(section).filter(is_wanted).collect()
}

/// How much room for a mistake the code leaves, by how densely it branches.
fn logic(source: &Source, Section { span, clues, .. }: &Section<'_>) -> f64 {
    if !source.is_parsed {
        return UNKNOWN_DENSITY.powf(DENSITY_EXPONENT);
    }
    let lines = source.between(span.start, span.end);
    let branches = lines.iter().filter(|line| line.branches).count();
    let density = MIN_DENSITY + branches as f64 / f64::from(span.lines());
    let has_function = (span.start..=span.end).any(|line| source.function_at(line).is_some());
    let runs = has_function || branches > 0 || !clues.is_empty();
    density.powf(DENSITY_EXPONENT) * if runs { 1.0 } else { NO_LOGIC }
}
