//! The explorer's proposals, kept in the home so that later plans rank them without a model.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::claims::Proposed;
use crate::plan::Candidate;
use crate::plan::sources::{MAX_CANDIDATES, ProjectIndex};
use crate::store::{Context, Fate, Memory};

/// A proposal, and the candidate that it gives at the base commit.
pub type Confirmed = (Proposed, Candidate);

/// It is stored under its candidate's id.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// The latest answer comes first, in the model's order.
    place: usize,
    proposal: Proposed,
}

/// The kept proposals whose every claim still holds. The others stay stored, since they may hold
/// on another branch.
pub fn load(context: &Context, index: &ProjectIndex<'_>) -> Result<Vec<Confirmed>> {
    let stored: BTreeMap<String, Stored> = memory(context, index).proposals()?;
    let confirm = |(id, Stored { mut proposal, .. }): (String, Stored)| {
        proposal.follow_moved_lines(index);
        let candidate = proposal.confirm(index).ok()?;
        // The id changes with the first line that is cited, and the proposal was about the old one.
        (candidate.id == id).then_some((proposal, candidate))
    };
    Ok(stored.into_iter().sorted_by_key(|(_, kept)| kept.place).filter_map(confirm).collect())
}

/// Stores new proposals ahead of the earlier ones that are still open.
pub fn save(context: &Context, index: &ProjectIndex<'_>, new: &[Confirmed]) -> Result<()> {
    let earlier = load(context, index)?;
    let is_open = |(_, candidate): &&Confirmed| {
        !matches!(index.project.fates.get(&candidate.id), Some(Fate::Finished { .. }))
    };
    let all = new.iter().chain(earlier.iter().filter(is_open));
    let kept = all.unique_by(|(_, candidate)| &candidate.id).take(MAX_CANDIDATES).enumerate();
    let stored = kept.map(|(place, (proposal, candidate))| {
        (candidate.id.clone(), Stored { place, proposal: proposal.clone() })
    });
    memory(context, index).keep_proposals(stored.collect())
}

fn memory<'a>(context: &'a Context, index: &ProjectIndex<'_>) -> Memory<'a> {
    Memory::of(&context.home, &index.project.identity.location)
}
