//! Functions that resemble one that was fixed, and did not get the fix.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::clue::{Clue, Kind, Span, place, quoted};
use super::edits::{Edit, Edits};
use super::source::{Defined, Sources};
use crate::analysis::fixes::is_code;
use crate::analysis::patches::Hunk;
use crate::lang::Language;
use crate::sys::words;

/// Only the latest fixes are followed, one for each file that a commit changed.
const MAX_FIXES: usize = 150;
/// A twin that has done without a fix for longer probably does not need it.
const MAX_DAYS: i64 = 730;
/// A larger change is a rewrite, which nobody would repeat in a twin.
const MAX_FIX_LINES: usize = 40;
/// A line that occurs more often than this says nothing.
const MAX_CANDIDATES: usize = 20;
const MIN_SHARED_LINE_BYTES: usize = 16;
const FUNCTION_LINES: std::ops::RangeInclusive<u32> = 5..=300;
/// Functions that share fewer words, such as getters and wrappers, are alike by their form alone.
const MIN_SHARED_WORDS: usize = 15;
/// The share of their words that two functions have in common, if their names are the same or not.
const ALIKE_WITH_ONE_NAME: f64 = 0.5;
const ALIKE: f64 = 0.7;

struct Index<'a> {
    sources: &'a Sources,
    /// The files and lines where the old code of a fix, or its context, occurs today.
    by_line: HashMap<&'a str, Vec<(usize, u32)>>,
}

pub fn find(sources: &Sources, edits: &Edits<'_>) -> Vec<Clue> {
    let size = |edit: &Edit<'_>| -> usize {
        edit.hunks.iter().map(|(hunk, _)| hunk.added.len() + hunk.removed.len()).sum()
    };
    let fixes = edits
        .all
        .iter()
        .filter(|edit| edit.is_fix && edit.days <= MAX_DAYS && size(edit) <= MAX_FIX_LINES);
    let fixes = Vec::from_iter(fixes.take(MAX_FIXES));
    let index = Index::new(sources, &fixes);
    let by_commit = edits.all.iter().into_group_map_by(|edit| edit.age);

    let (mut clues, mut seen) = (Vec::new(), HashSet::new());
    for fix in fixes {
        let was_touched = |(file, function): Defined<'_>| {
            let same_file = by_commit[&fix.age].iter().filter(|edit| edit.file == file);
            same_file.flat_map(|edit| edit.lines()).any(|line| function.contains(line))
        };
        for (hunk, lines) in &fix.hunks {
            let source = &sources.files[fix.file];
            let Some(&line) = lines.first() else { continue };
            let Some(fixed) = source.function_at(line) else { continue };
            for (twin, near) in index.twins_of((fix.file, fixed), hunk) {
                if was_touched(twin) || !seen.insert((twin.0, twin.1.line)) {
                    continue;
                }
                let text = format!(
                    "{} resembles {} ({}) but did not get its fix {}; check for the same bug.",
                    quoted(&twin.1.name),
                    quoted(&fixed.name),
                    place(&source.path, line),
                    fix.citation(),
                );
                clues.push(Clue { kind: Kind::Twin, spans: vec![Span::around(twin, near)], text });
            }
        }
    }
    clues
}

fn old_lines(hunk: &Hunk) -> impl Iterator<Item = &str> {
    let lines = hunk.removed.iter().chain(&hunk.context).map(String::as_str);
    lines.filter(|line| line.len() >= MIN_SHARED_LINE_BYTES && is_code(line))
}

impl<'a> Index<'a> {
    fn new(sources: &'a Sources, fixes: &[&'a Edit<'_>]) -> Self {
        let wanted = fixes.iter().flat_map(|fix| &fix.hunks).flat_map(|(hunk, _)| old_lines(hunk));
        let mut by_line: HashMap<_, _> = wanted.map(|line| (line, Vec::new())).collect();
        for (file, source) in sources.files.iter().enumerate() {
            for (line, text) in source.code() {
                if let Some(places) = by_line.get_mut(text) {
                    places.push((file, line));
                }
            }
        }
        by_line.retain(|_, places| places.len() <= MAX_CANDIDATES);
        Self { sources, by_line }
    }

    /// Each twin that has some of the code around the hunk and lacks the hunk, with the line at which to look.
    fn twins_of(&self, fixed: Defined<'a>, hunk: &Hunk) -> Vec<(Defined<'a>, u32)> {
        if !FUNCTION_LINES.contains(&fixed.1.lines()) {
            return Vec::new();
        }
        let files = &self.sources.files;
        let sharing_a_line = (old_lines(hunk).filter_map(|line| self.by_line.get(line)).flatten())
            .filter_map(|&(file, line)| Some(((file, files[file].function_at(line)?), line)));
        let language = |file: usize| Language::of(&files[file].path).map(|found| found.name());
        // A twin is compared with the function as it was before the fix.
        let kept = self.lines(fixed).filter(|line| !hunk.added.iter().any(|added| added == line));
        let old = kept.chain(hunk.removed.iter().map(String::as_str));
        let old_words: HashSet<&str> = old.flat_map(words::of).collect();

        let is_twin = |other: Defined<'a>| {
            let is_nested = other.0 == fixed.0
                && (other.1.contains(fixed.1.line) || fixed.1.contains(other.1.line));
            // A function that decides nothing only holds values, and those are meant to differ.
            if is_nested || other.1.branches == 0 || !FUNCTION_LINES.contains(&other.1.lines()) {
                return false;
            }
            let words: HashSet<&str> = self.lines(other).flat_map(words::of).collect();
            let shared = words.intersection(&old_words).count();
            let likeness = shared as f64 / (words.len() + old_words.len() - shared) as f64;
            let needed = if other.1.name == fixed.1.name { ALIKE_WITH_ONE_NAME } else { ALIKE };
            shared >= MIN_SHARED_WORDS
                && likeness >= needed
                && language(other.0) == language(fixed.0)
                && self.lacks(other, hunk)
        };
        sharing_a_line
            .unique_by(|((file, function), _)| (*file, function.line))
            .filter(|(other, _)| is_twin(*other))
            .collect()
    }

    /// Whether a function lacks what a hunk wrote, or still has what it only deleted.
    fn lacks(&self, function: Defined<'a>, hunk: &Hunk) -> bool {
        let has = |line: &String| self.lines(function).any(|own| own == line);
        let new = hunk.added.iter().filter(|line| is_code(line) && !hunk.removed.contains(line));
        // The longest new line stands for the fix, since short ones occur anywhere.
        match new.max_by_key(|line| line.len()) {
            Some(line) => !has(line),
            None => hunk
                .removed
                .iter()
                .any(|line| !hunk.added.contains(line) && is_code(line) && has(line)),
        }
    }

    fn lines(&self, (file, function): Defined<'a>) -> impl Iterator<Item = &'a str> {
        let lines = self.sources.files[file].between(function.line, function.last_line);
        lines.iter().map(|line| line.text.trim()).filter(|line| is_code(line))
    }
}
