//! The order in which candidates are offered.

use std::cmp::Reverse;

use super::Candidate;
use crate::contract::Origin;

const TOP: usize = 5;
const PER_DETECTOR: usize = 2;

/// Worth doing first, with what is held back last; of the rest, what a person queued; then by total
/// and by recent fixes. Full ties keep their order, which is the queue's, or the detectors' and then the paths'.
pub fn rank(candidates: &mut Vec<Candidate>) {
    candidates.sort_by_key(|it| {
        let worth_doing = it.verdict.is_worth_doing();
        Reverse((
            worth_doing,
            it.held_back.is_none(),
            worth_doing && it.detector == Origin::QUEUE,
            it.total,
            it.recent_fixes,
        ))
    });

    let mut top: Vec<Candidate> = Vec::new();
    while top.len() < TOP {
        let has_room = |next: &Candidate| {
            let same = top.iter().filter(|it| it.detector == next.detector);
            next.verdict.is_worth_doing() && next.held_back.is_none() && same.count() < PER_DETECTOR
        };
        let Some(at) = candidates.iter().position(has_room) else {
            break;
        };
        top.push(candidates.remove(at));
    }
    candidates.splice(..0, top);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::WorkType;
    use crate::plan::Verdict::{self, Defer, Strong, Usable};

    /// Each is given as its detector, verdict, total and recent fixes, and named by its position.
    fn order(given: &[(&str, Verdict, u8, u32)]) -> String {
        let mut candidates: Vec<Candidate> = (given.iter().enumerate())
            .map(
                |(at, &(detector, verdict, total, recent_fixes))| Candidate {
                    detector: detector.into(),
                    verdict,
                    total,
                    recent_fixes,
                    ..Candidate::requested(&at.to_string(), WorkType::Repair, &[], true, false)
                },
            )
            .collect();
        rank(&mut candidates);
        candidates.into_iter().map(|it| it.title).collect()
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
        let given = [
            many,
            many,
            many,
            many,
            ("b", Usable, 9, 0),
            ("c", Defer, 8, 0),
        ];
        assert_eq!(order(&given), "014235");
    }
}
