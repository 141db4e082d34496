//! The tidy items of a project as one task, so that they take one place and one approval.

use std::fmt::Write as _;

use super::candidate::{Proposal, commit_type, id_of};
use super::detect::unique;
use super::rubric::{Rating, Reach};
use super::{Candidate, Impact, Scores};
use crate::contract::{Origin, Proof, WorkType};
use crate::sys::text::count;

const MAX_ITEMS: usize = 5;
/// More evidence than this would not be read before approving.
const MAX_EVIDENCE: usize = 12;

/// A project has one bundle, whose id does not depend on what is in it.
pub(super) fn id() -> String {
    id_of(Origin::BUNDLE, "")
}

/// Whether a candidate belongs in a bundle. One scan has to prove all of its items.
pub(super) fn takes(candidate: &Candidate) -> bool {
    candidate.impact == Impact::Tidy
        && candidate.verdict.is_worth_doing()
        && candidate.proof == Proof::FindingGone
}

/// Replaces the tidy items of a ranking with one candidate, and says how many did not fit.
pub(super) fn apply(ranked: &mut Vec<Candidate>) -> Option<String> {
    let place = ranked.iter().position(takes)?;
    let (mut items, mut waiting) = (Vec::new(), 0);
    for item in ranked.extract_if(.., |candidate| takes(candidate)) {
        if fits(&items, &item) {
            items.push(item);
        } else {
            waiting += 1;
        }
    }
    ranked.insert(place, if items.len() == 1 { items.remove(0) } else { combine(items) });
    (waiting > 0)
        .then(|| format!("Not listed: {} for a later bundle.", count(waiting, "more tidy item")))
}

fn fits(items: &[Candidate], next: &Candidate) -> bool {
    let evidence: usize = items.iter().chain([next]).map(|item| item.evidence.len()).sum();
    // An item that is held back would hold back the others too.
    items.first().is_none_or(|first| {
        items.len() < MAX_ITEMS && evidence <= MAX_EVIDENCE && first.held_back == next.held_back
    })
}

fn combine(items: Vec<Candidate>) -> Candidate {
    let write = unique(items.iter().flat_map(|item| &item.write));
    let reach = Reach::of(&write);
    let weakest = |of: fn(&Scores) -> u8, reason: &str| {
        Rating::new(items.iter().map(|item| of(&item.scores)).min().unwrap_or(0), reason)
    };
    let mut instructions = "Do each of these items.".to_owned();
    for (number, item) in (1..).zip(&items) {
        let Candidate { title, instructions: steps, non_goals, .. } = item;
        let _ = write!(instructions, "\n\n{number}. {title}. {steps}");
        if !non_goals.is_empty() {
            let _ = write!(instructions, " Not part of this item: {}", non_goals.join(" "));
        }
    }
    let titles = Vec::from_iter(items.iter().map(|item| item.title.as_str()));
    let proposal = Proposal {
        work_type: WorkType::Improvement,
        impact: Impact::Tidy,
        title: format!("Tidy up {}", count(items.len(), "small thing")),
        commit_type: commit_type(reach, WorkType::Improvement),
        why: format!("None is worth a change of its own: {}.", titles.join("; ")),
        instructions,
        evidence: items.iter().flat_map(|item| item.evidence.clone()).collect(),
        write,
        non_goals: vec!["Anything that the items do not ask for."],
        real_problem: weakest(|scores| scores.real_problem, "A detector found each item."),
        user_value: Rating::new(1, "The project is a little neater."),
        reach,
        scope: Rating::new(2, format!("It is {}.", count(items.len(), "small item"))),
    };
    let verifiability =
        weakest(|scores| scores.local_verifiability, "A new scan shows whether each item is gone.");
    Candidate {
        proof: Proof::FindingGone,
        held_back: items.first().and_then(|item| item.held_back.clone()),
        items,
        ..Candidate::new(Origin::BUNDLE, "", proposal, verifiability)
    }
}
