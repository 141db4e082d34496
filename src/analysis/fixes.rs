//! Where in today's text of a file its recent fixes were made.
//!
//! Following lines through every later commit would take a diff for each. Instead, a changed line
//! is found again by its text, or by that of a close neighbour, where that occurs only once.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::history::Fix;
use super::{Cache, Files, Unread};

/// How many lines away a neighbour may be.
const NEAR: usize = 3;
/// Shorter lines, such as `else {`, are alike by chance.
const MIN_ANCHOR_BYTES: usize = 8;

/// What one fix left in the file.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// How many lines of code it wrote.
    pub written: u32,
    /// Whether one of them is an assertion, and so may belong to a test beside the code.
    pub asserts: bool,
    /// Those of them that are still there, by today's line numbers.
    pub surviving: Vec<u32>,
    /// Today's lines at, or next to, any that it wrote.
    pub places: BTreeSet<u32>,
}

/// One trace for each of `fixes`, or none at all if an old version cannot be read.
pub fn trace(files: &Files, cache: &Cache, path: &str, fixes: &[&Fix]) -> Vec<Trace> {
    let versions: Vec<_> = fixes.iter().map(|fix| (&fix.before, &fix.after)).collect();
    let traces = cache.get_or(&(files.version(path), &versions), || {
        let text = files.try_text(path)?;
        let today = unique_lines(text.lines());
        let trace = |&(before, after)| {
            let (before, after) = (files.old_text(before)?, files.old_text(after)?);
            Ok::<_, Unread>(Trace::of(&before, &after, &today))
        };
        versions.iter().map(trace).collect()
    });
    traces.unwrap_or_default()
}

impl Trace {
    fn of(before: &str, after: &str, today: &HashMap<&str, Option<u32>>) -> Self {
        let lines = |text| str::lines(text).map(str::trim).collect::<Vec<_>>();
        let (before, after) = (lines(before), lines(after));
        let alike = |(old, new): &(&&str, &&str)| old == new;
        let start = before.iter().zip(&after).take_while(alike).count();
        let ends = before[start..].iter().rev().zip(after[start..].iter().rev());
        let tail = ends.take_while(alike).count();

        // A line that only moved, or was indented, is not new.
        let mut unclaimed: HashMap<&str, u32> = HashMap::new();
        for line in &before[start..before.len() - tail] {
            *unclaimed.entry(line).or_default() += 1;
        }
        let find = |at: usize| *today.get(after.get(at)?)?;
        let mut trace = Self::default();
        for (at, line) in (start..).zip(&after[start..after.len() - tail]) {
            match unclaimed.get_mut(line) {
                Some(count @ 1..) => *count -= 1,
                _ if is_code(line) => {
                    trace.written += 1;
                    trace.asserts |= line.starts_with("assert_") || line.starts_with("assert!");
                    trace.surviving.extend(find(at));
                    let mut outwards = (0..=NEAR).flat_map(|by| [at.saturating_sub(by), at + by]);
                    trace.places.extend(outwards.find_map(find));
                }
                _ => {}
            }
        }
        trace
    }
}

/// The number of each line, or `None` for one that occurs twice.
pub fn unique_lines<'a>(lines: impl Iterator<Item = &'a str>) -> HashMap<&'a str, Option<u32>> {
    let mut numbers = HashMap::new();
    for (number, line) in (1..).zip(lines.map(str::trim)) {
        if line.len() >= MIN_ANCHOR_BYTES {
            let entry = numbers.entry(line).and_modify(|seen| *seen = None);
            entry.or_insert(Some(number));
        }
    }
    numbers
}

/// Whether a trimmed line is more than a comment or punctuation.
pub fn is_code(line: &str) -> bool {
    let is_comment = ["//", "#", "/*", "* "].iter().any(|mark| line.starts_with(mark));
    !is_comment && line.contains(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_found_after_its_lines_move_or_are_rewritten() {
        let before = "def area(w):\n  return w * w\n";
        let after = "def area(w):\n  # Not below zero.\n  if w <= 0: return 0\n  return w * w\n";
        let moved = format!("import math\n\n{after}");
        let trace = Trace::of(before, after, &unique_lines(moved.lines()));
        assert_eq!((trace.written, trace.surviving), (1, vec![5]));

        let rewritten = moved.replace("<=", "<");
        let trace = Trace::of(before, after, &unique_lines(rewritten.lines()));
        assert_eq!((trace.surviving, trace.places), (vec![], [4].into()));
    }
}
