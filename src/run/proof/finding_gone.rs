//! The detector that found the task no longer finds it, and finds nothing new in the changed files.
//! Of a bundle, that holds for every item.
//!
//! A detector finds nothing in a file that it cannot read, so such a file proves nothing.

use std::path::Path;

use super::refuted;
use crate::analysis::{Facts, Files, Target};
use crate::contract::{Attempt, Finding};
use crate::lang::Class;
use crate::plan::{self, Candidate};
use crate::run::{LockedRun, Verification};
use crate::verify::{ChangeKind, ChangedFile};

pub fn prove(run: &LockedRun<'_>, seen: &Verification) -> Attempt<String> {
    run.tell_doing("scanning the change for the finding");
    let task = &run.stored.contract.task;
    let target = Target { base: Some(run.base()?.clone()), ..run.trees().target() };
    let (base, changed) = (Files::read(&target)?, Files::at_tree(&target, &seen.tree)?);
    let scan = |files| plan::find_again(run.context, &task.origin, &target, &base, files);
    let mut found = scan(&changed)?;
    let items = task.origin.resolves();
    let remaining = Vec::from_iter(
        found.iter().filter(|now| items.iter().any(|item| item.candidate == now.id)),
    );
    if !remaining.is_empty() {
        return Err(still("A new scan still finds the problem.", &remaining).into());
    }
    for change in seen.changes.iter().filter(|change| change.kind != ChangeKind::Deleted) {
        let old_path = change.renamed_from.as_ref().unwrap_or(&change.path);
        let is_evidence = task.evidence.iter().any(|evidence| evidence.path == *old_path);
        if let Some(why) = escape(change, is_evidence, &base, &changed) {
            let message =
                format!("A new scan cannot tell whether the problem is gone: this file {why}.");
            return Err(refuted(message).at(&change.path).into());
        }
    }
    let is_changed = |path: &String| seen.changes.iter().any(|change| change.path == *path);
    found.retain(|candidate| candidate.evidence.iter().any(|evidence| is_changed(&evidence.path)));
    if !found.is_empty() {
        let before = scan(&base)?;
        let is_known = |now: &Candidate| {
            before.iter().any(|old| old.id == now.id && old.evidence.len() >= now.evidence.len())
        };
        if let Some(new) = found.iter().find(|now| !is_known(now)) {
            return Err(still("The same kind of problem is new in a changed file.", &[new]).into());
        }
    }
    let gone = match items {
        [item] => format!("the `{}` detector no longer finds it", item.detector),
        _ => format!("a new scan finds none of the {} items", items.len()),
    };
    Ok(format!("{gone}, and finds nothing new in the changed files"))
}

/// How the change has put a file out of the detectors' sight, if it has.
fn escape(
    change: &ChangedFile,
    is_evidence: bool,
    base: &Files,
    changed: &Files,
) -> Option<String> {
    let old_path = change.renamed_from.as_ref().unwrap_or(&change.path);
    let kind = |path: &str| {
        (Class::of(Path::new(path)), crate::lang::is_aside(path), Facts::are_read_from(path))
    };
    if is_evidence && kind(old_path) != kind(&change.path) {
        return Some("has moved to where the detector does not look".to_owned());
    }
    let was_in_sight = !base.contains(old_path) || Facts::obstacle(base, old_path).is_none();
    Facts::obstacle(changed, &change.path).filter(|_| was_in_sight)
}

fn still(message: &str, candidates: &[&Candidate]) -> Finding {
    let evidence = candidates.iter().flat_map(|candidate| &candidate.evidence);
    let places = evidence.map(|found| format!("{}: {}", found.place(), found.note));
    refuted(message).with_detail(&Vec::from_iter(places).join("\n"))
}
