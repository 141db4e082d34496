//! What earlier runs and the user's own edits mean for a candidate, whatever its scores.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Candidate, bundle};
use crate::contract::Boundary;
use crate::store::Fate;
use crate::sys::text;

/// Drops what is rejected or finished, holds back what is risky now, and says what it dropped.
pub fn apply(
    candidates: &mut Vec<Candidate>,
    fates: &BTreeMap<String, Fate>,
    uncommitted: &[PathBuf],
) -> Vec<String> {
    let (mut rejected, mut finished) = (Vec::new(), 0);
    // Whoever rejects the bundle wants no tidying, whatever a later bundle would hold.
    if matches!(fates.get(&bundle::id()), Some(Fate::Rejected { .. }))
        && candidates.iter().any(bundle::takes)
    {
        candidates.retain(|candidate| !bundle::takes(candidate));
        rejected.push(bundle::id());
    }
    candidates.retain_mut(|candidate| {
        let quoted = candidate.evidence.iter().map(Fate::quote);
        match fates.get(&candidate.id) {
            Some(Fate::Rejected { .. }) => {
                rejected.push(candidate.id.clone());
                return false;
            }
            Some(Fate::Finished { quotes })
                if quoted.clone().all(|quote| quotes.contains(&quote)) =>
            {
                finished += 1;
                return false;
            }
            Some(Fate::Failed { .. }) => {
                candidate.held_back = Some("an earlier run on it failed".to_owned())
            }
            _ => {}
        }
        if let Some(file) = edited_file(candidate, uncommitted) {
            candidate.held_back = Some(format!("you have uncommitted edits to {}", file.display()));
        }
        true
    });

    let mut notes = Vec::new();
    if finished > 0 {
        let tasks = text::count(finished, "task");
        notes.push(format!("Not listed: {tasks} that a run has already finished."));
    }
    if !rejected.is_empty() {
        let (count, ids) = (text::count(rejected.len(), "rejected candidate"), rejected.join(", "));
        let ids = text::clip(&ids, 70);
        notes.push(format!(
            "Not listed: {count} ({ids}). `selfdex reject ID --undo` brings one back."
        ));
    }
    notes
}

fn edited_file<'a>(candidate: &Candidate, uncommitted: &'a [PathBuf]) -> Option<&'a Path> {
    uncommitted.first()?;
    let boundary = Boundary::new(&candidate.write).ok()?;
    uncommitted.iter().map(PathBuf::as_path).find(|file| boundary.contains(file))
}
