//! How likely each section is to need a fix. `examples/back_test.rs` measures the weights.

use std::ops::Range;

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
const SAME_FILE: f64 = 0.95;
/// How much of a section's edits counts for the sections above and below it.
const NEIGHBOUR: f64 = 0.15;
/// Edits are counted for each 30 lines, but a very short section is no better for being so.
const USUAL_LINES: f64 = 30.0;
const MIN_LINES: u32 = 16;
/// Code with more branches needs more fixes, though not in proportion.
const DENSITY_EXPONENT: f64 = 0.4;
/// The share of lines that are taken to branch, in code without branches and in code not parsed.
const MIN_DENSITY: f64 = 0.02;
const UNKNOWN_DENSITY: f64 = 0.08;

pub struct Section<'a> {
    pub span: Span,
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

    for of_file in sections.chunk_by_mut(|a, b| a.span.file == b.span.file) {
        let file = of_file[0].span.file;
        let source = &sources.files[file];
        let shared = file_weights[file] / source.sections.len().max(2) as f64;
        let weight = |section: &Section<'_>| section.edits.iter().map(|edit| edit.weight).sum();
        // A zero at each end gives every section two neighbours.
        let weights: Vec<f64> =
            [0.0].into_iter().chain(of_file.iter().map(weight)).chain([0.0]).collect();
        for (section, [above, own, below]) in of_file.iter_mut().zip(weights.array_windows()) {
            let own = own * USUAL_LINES / f64::from(section.span.lines().max(MIN_LINES));
            let history = UNTOUCHED + own + NEIGHBOUR * (above + below) + shared;
            let boosts = section.clues.iter().map(|&clue| clues[clue].kind.boost());
            let density = branch_density(source, section.span).powf(DENSITY_EXPONENT);
            section.score = history * density * boosts.fold(1.0, f64::max);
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
        Section {
            span: Span { file, start, end },
            score: 0.0,
            is_read: next_unread.is_none_or(|line| *line > end),
            edits: Vec::new(),
            clues: Vec::new(),
        }
    };
    let has_code =
        |start, end| source.between(start, end).iter().any(|line| is_code(line.text.trim()));
    let wanted = |&&(start, end): &&(u32, u32)| {
        has_code(start, end) && scope.has_lines(&source.path, start, end)
    };
    source.sections.iter().filter(wanted).map(section).collect()
}

fn branch_density(source: &Source, span: Span) -> f64 {
    if !source.is_parsed {
        return UNKNOWN_DENSITY;
    }
    let branches = source.between(span.start, span.end).iter().filter(|line| line.branches);
    MIN_DENSITY + branches.count() as f64 / f64::from(span.lines())
}
