//! The order in which candidates are offered.

use std::cmp::Reverse;

use super::direction::ROADMAP;
use super::{Candidate, Request};
use crate::contract::Origin;
use crate::sys::text::{clip, count};

const TOP: usize = 5;
const PER_DETECTOR: usize = 2;
/// How many unlisted roadmap items the note names.
const NAMED: usize = 5;

/// Sorts the candidates by these keys in turn: worth doing, not set aside, not held back, queued by
/// a person, total, and recent fixes. Ties keep their order. The top places then get a mix of
/// detectors.
pub fn rank(candidates: &mut Vec<Candidate>) {
    candidates.sort_by_key(|candidate| {
        let worth_doing = candidate.verdict.is_worth_doing();
        Reverse((
            worth_doing,
            !candidate.is_set_aside,
            candidate.held_back.is_none(),
            worth_doing && candidate.detector == Origin::QUEUE,
            candidate.total,
            candidate.recent_fixes,
        ))
    });

    let mut top: Vec<Candidate> = Vec::new();
    while top.len() < TOP {
        let may_join = |next: &Candidate| {
            let same = top.iter().filter(|other| other.detector == next.detector);
            next.verdict.is_worth_doing() && next.held_back.is_none() && same.count() < PER_DETECTOR
        };
        let Some(at) = candidates.iter().position(may_join) else {
            break;
        };
        top.push(candidates.remove(at));
    }
    candidates.splice(..0, top);
}

/// Cuts a ranking down to what is listed, and names the roadmap items that were set aside.
pub(super) fn shortlist(
    candidates: &mut Vec<Candidate>,
    selected: Option<usize>,
    request: &Request,
) -> Option<String> {
    let is_hidden = |candidate: &Candidate| candidate.is_set_aside && !request.lists_all;
    let offered = candidates.iter().filter(|candidate| !is_hidden(candidate)).count();
    let listed = offered.min(request.limit).max(selected.map_or(0, |at| at + 1));
    let items: Vec<Candidate> = (candidates.drain(listed..))
        .filter(|candidate| {
            is_hidden(candidate)
                && candidate.detector == ROADMAP
                && !candidate.scores.verdict().is_worth_doing()
        })
        .collect();
    let mut names: Vec<String> = (items.iter().take(NAMED))
        .map(|item| clip(item.title.trim_end_matches('.'), 40).into_owned())
        .collect();
    names.extend((items.len() > NAMED).then(|| "…".to_owned()));
    (!items.is_empty()).then(|| {
        format!(
            "Not listed: {} with no small first step ({}). `--limit N` lists them.",
            count(items.len(), "roadmap item"),
            names.join("; ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::WorkType;
    use crate::plan::Verdict::{self, Defer, Strong, Usable};

    /// Each is given as its detector, verdict, total and recent fixes, and named by its position.
    fn order(given: &[(&str, Verdict, u8, u32)]) -> String {
        let mut candidates: Vec<Candidate> = (given.iter().enumerate())
            .map(|(at, &(detector, verdict, total, recent_fixes))| Candidate {
                detector: detector.into(),
                verdict,
                total,
                recent_fixes,
                ..Candidate::requested(&at.to_string(), WorkType::Repair, &[], true, false)
            })
            .collect();
        rank(&mut candidates);
        candidates.into_iter().map(|candidate| candidate.title).collect()
    }

    #[test]
    fn worth_comes_before_requests_totals_and_fixes() {
        let given = [
            ("a", Defer, 14, 9),
            ("b", Usable, 10, 0),
            ("c", Usable, 10, 1),
            ("d", Strong, 13, 0),
            ("campaign_queue", Usable, 9, 0),
            ("campaign_queue", Defer, 8, 0),
        ];
        assert_eq!(order(&given), "432105");
    }

    #[test]
    fn a_detector_yields_after_two_but_only_to_usable_candidates() {
        let many = ("a", Strong, 14, 0);
        let given = [many, many, many, many, ("b", Usable, 9, 0), ("c", Defer, 8, 0)];
        assert_eq!(order(&given), "014235");
    }
}
