//! The detector that found the task no longer finds it, and finds nothing new in the changed files.

use anyhow::Result;

use super::{Shown, refuted};
use crate::plan::{self, Candidate};
use crate::run::{Live, Update, Verification};

pub fn prove(run: &Live<'_>, seen: &Verification) -> Result<Shown> {
    run.tell(Update::Doing("scanning the change for the finding".to_owned()));
    let origin = &run.filed.contract.task.origin;
    let scan = |tree| plan::find_again(run.center, &run.filed, run.objects(), tree);
    let mut found = scan(&seen.tree)?;
    if let Some(same) = found.iter().find(|it| it.id == origin.candidate) {
        return Ok(still("A new scan still finds the problem.", same));
    }
    let is_changed = |path: &String| seen.changes.iter().any(|change| change.path == *path);
    found.retain(|candidate| candidate.evidence.iter().any(|it| is_changed(&it.path)));
    if let Some(base) = run.filed.contract.base.as_ref().filter(|_| !found.is_empty()) {
        let before = scan(base)?;
        let is_known = |now: &Candidate| {
            before.iter().any(|it| it.id == now.id && it.evidence.len() >= now.evidence.len())
        };
        if let Some(new) = found.iter().find(|it| !is_known(it)) {
            return Ok(still("The same kind of problem is new in a changed file.", new));
        }
    }
    Ok(Ok(format!(
        "the `{}` detector no longer finds it, and finds nothing new in the changed files",
        origin.detector
    )))
}

fn still(message: &str, candidate: &Candidate) -> Shown {
    let places = candidate.evidence.iter().map(|it| format!("{}: {}", it.place(), it.note));
    refuted(message).map_err(|finding| finding.with_detail(&Vec::from_iter(places).join("\n")))
}
