//! What a worker is told of the slices around its own.

use crate::plan::{FinishedSlice, SliceBrief};
use crate::run::Run;

pub(in crate::run) fn slice_brief(run: &Run) -> Option<SliceBrief> {
    let part = run.part.as_ref()?;
    let needed = part.parent.stored.contract.slices.needed_by(&part.slice);
    let groundwork = needed.into_iter().filter_map(|slice| {
        let state = &part.parent.state.slices.get(&slice.name)?.state;
        let changes = &state.rounds.last()?.verification.changes;
        let report = state.turns.last().and_then(|turn| turn.report.as_ref());
        Some(FinishedSlice {
            name: slice.name.clone(),
            files: changes.iter().map(|file| file.path.clone()).collect(),
            signatures: slice.signatures.clone(),
            summary: report.map(|report| report.summary.clone()),
            risks: report.map(|report| report.risks.clone()).unwrap_or_default(),
        })
    });
    Some(SliceBrief {
        name: part.slice.name.clone(),
        signatures: part.slice.signatures.clone(),
        groundwork: groundwork.collect(),
    })
}

/// The dead ends that the other slices ran into.
pub(in crate::run) fn dead_ends_of_slices(run: &Run) -> impl Iterator<Item = String> {
    let own = run.part.as_ref().map(|part| &part.slice.name);
    let others = (run.top_level().state.slices.iter()).filter(move |(name, _)| Some(*name) != own);
    others.flat_map(|(name, slice)| {
        slice.state.dead_ends().map(move |dead_end| format!("In slice {name}: {dead_end}"))
    })
}
