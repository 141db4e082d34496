//! The command that goes on from a gate which has stopped short.

use anyhow::Result;

use super::{Request, replay};
use crate::contract::Code;
use crate::run::{LockedRun, NextStep, Report};

/// Keeps what was asked for and is not done yet, less whatever would be refused again.
pub fn keeping(asked: &Request, run: &LockedRun<'_>, mut report: Report) -> Result<Report> {
    let has = |code: Code| report.findings.iter().any(|finding| finding.code == code);
    let can_resolve = has(Code::ReplayConflict) && run.can_repair();
    if !can_resolve && !matches!(report.next_step, Some(NextStep::Gate | NextStep::Push)) {
        return Ok(report);
    }
    let mut next = asked.clone();
    if !asked.push && !asked.pull {
        let Request { merge, push, pull, base, remote, .. } =
            Request::along(run.state.delivery.route.as_ref());
        next = Request { merge: merge || asked.merge, push, pull, base, remote, ..next };
    }
    if run.state.commit.is_some() {
        (next.message, next.branch, next.waive) = (None, None, None);
    }
    next.message.take_if(|_| has(Code::BadMessage));
    // Before the commit, only a branch that lacks the work below the change refuses a merge.
    next.merge &= !has(Code::NotMerged) || run.state.commit.is_some();
    next.refresh |= (next.push || next.pull) && !next.merge && replay::base_is_dropped(run)?;
    next.resolve = can_resolve;
    if has(Code::ReplayConflict) && !next.resolve {
        (next.merge, next.refresh) = (false, false);
    }
    report.next = Some(if has(Code::NoChange) {
        format!("selfdex cancel {}", run.id().short())
    } else {
        next.command(run.id())
    });
    Ok(report)
}
