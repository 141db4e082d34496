//! The order in which candidates are offered.

use std::cmp::Reverse;

use super::direction::ROADMAP;
use super::{Candidate, Impact, RefutationOutcome, Request, Verdict};
use crate::contract::Origin;
use crate::sys::text::{clip, count};

const TOP: usize = 5;
const PER_DETECTOR: usize = 2;
/// How many unlisted roadmap items the note names.
const NAMED: usize = 5;

/// What a candidate's scores cannot make up for. The fields count in this order, and less is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tier {
    is_not_worth_doing: bool,
    is_set_aside: bool,
    is_tidy: bool,
    is_held_back: bool,
    is_not_queued: bool,
    is_not_reproduced: bool,
    impact: Impact,
    is_doubted: bool,
}

impl Tier {
    fn of(candidate: &Candidate) -> Self {
        let is_worth_doing = candidate.verdict.is_worth_doing();
        Self {
            is_not_worth_doing: !is_worth_doing,
            is_set_aside: candidate.is_set_aside,
            is_tidy: candidate.impact == Impact::Tidy && candidate.detector != Origin::HUNT,
            is_held_back: candidate.held_back.is_some(),
            is_not_queued: !(is_worth_doing && candidate.detector == Origin::QUEUE),
            is_not_reproduced: candidate.detector != Origin::HUNT,
            impact: candidate.impact,
            is_doubted: candidate.outcome() == Some(RefutationOutcome::Doubted),
        }
    }
}

/// Sorts the candidates by tier, then by verdict, total and recent fixes. Ties keep their order.
/// The top places then get a mix of detectors, as far as their tier has one.
pub fn rank(candidates: &mut [Candidate]) {
    candidates.sort_by_key(|candidate| {
        let Candidate { verdict, total, recent_fixes, .. } = *candidate;
        (Tier::of(candidate), Reverse((verdict == Verdict::Strong, total, recent_fixes)))
    });
    for place in 0..TOP.min(candidates.len()) {
        let (top, rest) = candidates.split_at_mut(place);
        let has_room = |next: &Candidate| {
            top.iter().filter(|other| other.detector == next.detector).count() < PER_DETECTOR
        };
        let tier = Tier::of(&rest[0]);
        if let Some(at) = rest.iter().take_while(|next| Tier::of(next) == tier).position(has_room) {
            rest[..=at].rotate_right(1);
        }
    }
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

    /// Each is given as its detector, impact and total, and named by its position.
    fn order_by_impact(given: &[(&str, Impact, u8)]) -> String {
        let mut candidates: Vec<Candidate> = (given.iter().enumerate())
            .map(|(at, &(detector, impact, total))| Candidate {
                detector: detector.into(),
                verdict: Usable,
                impact,
                total,
                ..Candidate::requested(&at.to_string(), WorkType::Repair, &[], true, false)
            })
            .collect();
        rank(&mut candidates);
        candidates.into_iter().map(|candidate| candidate.title).collect()
    }

    #[test]
    fn the_queue_leads_then_reproduced_bugs_then_whoever_gains() {
        let given = [
            ("a", Impact::Tidy, 15),
            ("b", Impact::Maintainers, 14),
            ("c", Impact::Users, 13),
            (Origin::HUNT, Impact::Maintainers, 10),
            (Origin::QUEUE, Impact::Maintainers, 9),
        ];
        assert_eq!(order_by_impact(&given), "43210");
    }

    #[test]
    fn the_mix_lifts_nothing_over_a_reproduced_bug_or_a_higher_impact() {
        for detector in [Origin::HUNT, "a"] {
            let many = (detector, Impact::Users, 9);
            let other = if detector == "a" { Impact::Maintainers } else { Impact::Users };
            assert_eq!(order_by_impact(&[("b", other, 15), many, many, many]), "1230");
        }
    }
}
