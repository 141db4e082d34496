//! Spends the lines on sections, and joins those that touch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use itertools::Itertools;

use super::clue::{Clue, Kind, Span};
use super::score::{Section, overlapping};

/// Beyond this many leads, those that there are grow, as long as they can.
const MAX_LEADS: usize = 100;
/// A larger budget allows one lead for so many lines.
const LINES_PER_LEAD: usize = 30;
/// With this many fixes in the code to choose from, its history says where the next ones will be.
const MANY_FIXES: usize = 20;
/// Sections are not joined beyond this length, so that a lead's reason stays near its lines.
const MAX_LEAD_LINES: u32 = 250;

/// Chosen sections that follow one another in a file.
pub struct Run {
    pub sections: Range<usize>,
    /// The clues for whose sake some of them were chosen.
    pub clues: Vec<usize>,
}

impl Run {
    pub fn span(&self, sections: &[Section<'_>]) -> Option<Span> {
        let own = sections.get(self.sections.clone())?;
        Some(Span { end: own.last()?.span.end, ..own.first()?.span })
    }
}

struct Choice<'a> {
    sections: &'a [Section<'a>],
    clues: &'a [Clue],
    is_taken: Vec<bool>,
    /// For each section, the clue that it was taken for.
    reasons: Vec<Option<usize>>,
    lines_left: u32,
    leads: usize,
}

/// The best first, and what was read before last.
pub fn within(max_lines: u32, sections: &[Section<'_>], clues: &[Clue]) -> Vec<Run> {
    let mut choice = Choice {
        sections,
        clues,
        is_taken: vec![false; sections.len()],
        reasons: vec![None; sections.len()],
        lines_left: max_lines,
        leads: 0,
    };
    let max_leads = MAX_LEADS.max(max_lines as usize / LINES_PER_LEAD);
    let fixes = sections.iter().flat_map(|section| &section.edits).filter(|edit| edit.is_fix);
    let has_many_fixes = fixes.unique_by(|fix| fix.age).count() >= MANY_FIXES;
    for is_read in [false, true] {
        for kind in Kind::ALL {
            let percent = kind.share(has_many_fixes);
            let share = u64::from(max_lines) * u64::from(percent) / 100;
            choice.take_clues(kind, share as u32, max_leads * percent as usize / 100, is_read);
        }
        choice.take_best(max_leads, is_read);
    }
    let mut runs = choice.runs();
    runs.sort_by_cached_key(|run| {
        let own = &sections[run.sections.clone()];
        let kind = run.clues.iter().map(|&clue| clues[clue].kind).min();
        // The kinds up to routes come before any score.
        let urgency = kind.unwrap_or(Kind::Request).min(Kind::Request);
        (own[0].is_read, urgency, Reverse(own.iter().map(rank).max()))
    });
    runs
}

/// Scores are never negative, so their bits are in the same order as they are.
fn rank(section: &Section<'_>) -> u64 {
    section.score.to_bits()
}

impl Choice<'_> {
    /// The best clue of a kind is taken even if it is larger than the kind's share.
    fn take_clues(&mut self, kind: Kind, share: u32, max_leads: usize, is_read: bool) {
        let sections = self.sections;
        let of_kind = self.clues.iter().enumerate().filter(|(_, clue)| clue.kind == kind);
        let mut candidates: Vec<(usize, Vec<usize>)> = of_kind
            .map(|(index, clue)| {
                let own = clue.spans.iter().flat_map(|span| overlapping(sections, *span));
                (index, own.filter(|&at| sections[at].is_read == is_read).unique().collect_vec())
            })
            .filter(|(_, own)| !own.is_empty())
            .collect();
        // Twins come newest fix first, and their own scores say nothing of that fix.
        if kind != Kind::Twin {
            candidates.sort_by_cached_key(|(_, own)| {
                let sum: f64 = own.iter().map(|&at| sections[at].score).sum();
                Reverse((sum / own.len() as f64).to_bits())
            });
        }
        let (mut spent, max_leads) = (0, self.leads + max_leads.max(1));
        for (clue, own) in candidates {
            let new = own.iter().filter(|&&at| !self.is_taken[at]);
            let lines: u32 = new.map(|&at| sections[at].span.lines() + sections[at].gap).sum();
            let is_apart = !own.iter().any(|&at| self.is_taken[at] || self.touching(at) > 0);
            let is_over = spent + lines > share || (is_apart && self.leads >= max_leads);
            if lines > self.lines_left || (spent > 0 && is_over) {
                continue;
            }
            spent += lines;
            for at in own {
                self.take(at);
                self.reasons[at].get_or_insert(clue);
            }
        }
    }

    fn take_best(&mut self, max_leads: usize, is_read: bool) {
        let sections = self.sections;
        let entry = |at: usize| (rank(&sections[at]), Reverse(at));
        let wanted = |at: &usize| sections[*at].is_read == is_read;
        let mut best: BinaryHeap<_> = (0..sections.len()).filter(wanted).map(entry).collect();
        let mut apart = Vec::new();
        while let Some((_, Reverse(at))) = best.pop() {
            if self.leads >= max_leads && self.touching(at) == 0 {
                apart.push(at);
            } else if self.take(at) {
                // A neighbour that was passed over now makes no new lead.
                best.extend(self.neighbours(at).filter(wanted).map(entry));
            }
        }
        // Lines that are left over because of a section's size are not worth one more lead.
        for at in apart {
            if !self.take(at) && !self.is_taken[at] {
                break;
            }
        }
    }

    fn take(&mut self, at: usize) -> bool {
        let joined = self.neighbours(at).filter(|&other| self.is_taken[other]);
        let gaps: u32 = joined.map(|other| self.sections[at.max(other)].gap).sum();
        let lines = self.sections[at].span.lines() + gaps;
        if self.is_taken[at] || lines > self.lines_left {
            return false;
        }
        self.leads = self.leads + 1 - self.touching(at);
        self.lines_left -= lines;
        self.is_taken[at] = true;
        true
    }

    fn neighbours(&self, at: usize) -> impl Iterator<Item = usize> {
        let before = at.checked_sub(1).filter(|&before| self.joins_next(before));
        before.into_iter().chain(self.joins_next(at).then_some(at + 1))
    }

    fn touching(&self, at: usize) -> usize {
        self.neighbours(at).filter(|&other| self.is_taken[other]).count()
    }

    fn joins_next(&self, at: usize) -> bool {
        let [this, next, ..] = &self.sections[at..] else { return false };
        (this.span.file, this.span.end + 1, this.is_read)
            == (next.span.file, next.span.start - next.gap, next.is_read)
    }

    fn runs(&self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        // A lead gives one reason, so two that name a particular bug are not joined.
        let is_specific = |clue: &usize| self.clues[*clue].kind < Kind::Route;
        for at in self.is_taken.iter().positions(|is_taken| *is_taken) {
            let reason = self.reasons[at];
            let continues = |run: &&mut Run| {
                let start = self.sections[run.sections.start].span.start;
                let other = run.clues.iter().copied().find(is_specific);
                run.sections.end == at
                    && self.joins_next(at - 1)
                    && self.sections[at].span.end - start < MAX_LEAD_LINES
                    && reason.filter(is_specific).zip(other).is_none_or(|(a, b)| a == b)
            };
            match runs.last_mut().filter(continues) {
                Some(run) => {
                    run.sections.end += 1;
                    run.clues.extend(reason);
                }
                None => runs.push(Run { sections: at..at + 1, clues: Vec::from_iter(reason) }),
            }
        }
        runs
    }
}
