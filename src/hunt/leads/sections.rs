//! Cuts a file into pieces that can be read alone: between functions, or else between paragraphs.

use super::source::Source;
use crate::analysis::fixes::is_code;

const MIN_LINES: usize = 15;
const BEST_LINES: usize = 18;
const MAX_LINES: usize = 32;

/// The first and last line of each section. None is longer than `max_lines` or holds a test,
/// and none starts or ends with a comment or a blank line.
pub fn cut(source: &Source, max_lines: u32) -> Vec<(u32, u32)> {
    let lines = &source.lines;
    let longest = MAX_LINES.min(max_lines as usize).max(1);
    // How many more functions a cut above each line would split than one above the line before.
    let mut depths = vec![0; lines.len() + 1];
    for function in &source.functions {
        for (at, step) in [(function.line, 1), (function.last_line, -1)] {
            depths[lines.len().min(at as usize)] += step;
        }
    }
    for at in 1..depths.len() {
        depths[at] += depths[at - 1];
    }
    let cost_of_cut_above = |at: usize| {
        let (above, text) = (&lines[at - 1].text, &lines[at].text);
        let indent = text.len() - text.trim_start().len();
        let starts_paragraph = above.trim().is_empty() && !text.trim().is_empty();
        (depths[at], !starts_paragraph, !is_code(text.trim()) && !starts_paragraph, indent)
    };

    let (mut sections, mut start) = (Vec::new(), 0);
    while start < lines.len() {
        if lines[start].is_test || lines[start].is_filler() {
            start += 1;
            continue;
        }
        let ahead = lines[start..].iter().take(longest + 1).take_while(|line| !line.is_test);
        let length = match ahead.count() {
            rest if rest <= longest => rest,
            _ => (MIN_LINES.min(longest)..=longest)
                .min_by_key(|length| {
                    (cost_of_cut_above(start + length), length.abs_diff(BEST_LINES))
                })
                .unwrap_or(longest),
        };
        let filler = lines[start..start + length].iter().rev().take_while(|line| line.is_filler());
        sections.push((start as u32 + 1, (start + length - filler.count()) as u32));
        start += length;
    }
    sections
}
