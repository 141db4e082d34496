//! What the gate does for a run that started on a ref, or on another run's commit.

use anyhow::Result;

use super::Request;
use super::replay::base_is_dropped;
use super::three_way::three_way;
use crate::contract::{Attempt, Code, Finding, Start};
use crate::run::{LockedRun, Run};
use crate::sys::ObjectId;

/// The commit that the change is to stand on: `head`, or the latest of the branch that it started on.
///
/// A merge into a branch that lacks the work below the change is refused. It would either bring
/// that work along unasked, or leave it out.
pub fn tip(run: &LockedRun<'_>, request: &Request, head: ObjectId) -> Attempt<ObjectId> {
    let Some(start) = &run.stored.contract.start else { return Ok(head) };
    if base_is_dropped(run)? {
        return Ok(head);
    }
    let is_in_head = has_the_work_below(run, start, &head)?;
    if request.merge {
        return if is_in_head { Ok(head) } else { Err(not_merged(run, start).into()) };
    }
    Ok(match branch_tip(run, start)? {
        Some(tip) if start.run.is_none() || !is_in_head => tip,
        None if !is_in_head => run.base()?.clone(),
        _ => head,
    })
}

/// Whether the ref that the run started on still holds its base.
pub fn holds_base(run: &LockedRun<'_>) -> Result<bool> {
    let start = run.stored.contract.start.as_ref();
    let Some(reference) = start.and_then(|start| start.reference.as_ref()) else {
        return Ok(false);
    };
    let listed = run.git().args(["for-each-ref", "--contains", run.base()?.as_str(), reference]);
    Ok(!listed.line()?.is_empty())
}

/// The start on whose branch a pull request belongs. Once the person's branch has the commit of the
/// run below, that is nothing to stack on any more.
pub fn below<'r>(run: &'r LockedRun<'_>) -> Result<Option<&'r Start>> {
    let (Some(start), Some(head)) = (&run.stored.contract.start, run.repo().commit_at("HEAD")?)
    else {
        return Ok(None);
    };
    let is_settled = start.run.is_some() && has_the_work_below(run, start, &head)?;
    Ok((!is_settled).then_some(start))
}

fn branch_tip(run: &LockedRun<'_>, start: &Start) -> Result<Option<ObjectId>> {
    match start.reference.as_ref().filter(|_| start.branch().is_some()) {
        Some(reference) => run.repo().commit_at(reference),
        None => Ok(None),
    }
}

/// The work may also have arrived as another commit, through a replay, a squash or a rebase.
fn has_the_work_below(run: &LockedRun<'_>, start: &Start, head: &ObjectId) -> Result<bool> {
    let (repo, base) = (run.repo(), run.base()?);
    let below = start.run.as_ref().and_then(|id| Run::find(&run.context.home, id.as_str()).ok());
    let its_commit = below.and_then(|below| below.state.commit).map(|commit| commit.id);
    for commit in [base].into_iter().chain(&its_commit) {
        if repo.contains(head, commit)? {
            return Ok(true);
        }
    }
    let Some(fork) = repo.merge_base(&[head, base]) else { return Ok(false) };
    run.import(head)?;
    let merged = three_way(&run.trees().objects().open()?, [&fork, head, base])?;
    Ok(merged.conflicts.is_empty() && merged.tree == repo.tree_of(head)?)
}

fn not_merged(run: &LockedRun<'_>, start: &Start) -> Finding {
    let how = match &start.run {
        Some(below) => format!("Merge that first, with `selfdex gate {} --merge`", below.short()),
        None => "Switch to a branch that has it".to_owned(),
    };
    let otherwise = match run.state.commit {
        Some(_) => String::new(),
        None => format!(", or commit without merging: `selfdex gate {}`", run.id().short()),
    };
    let message = format!(
        "The change stands on {}, which your branch lacks. {how}{otherwise}.",
        start.name()
    );
    Finding::new(Code::NotMerged, message)
}
