//! The end of a hunt: what stands is stored for later plans, and the rest is dropped with its reason.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Conclusion, HuntEvent, HuntState, Tried};
use crate::isolation::is_download;
use crate::plan::{Candidate, findings};
use crate::review::Verdict;
use crate::run::{Event, LockedRun, Run, RunWorktrees, Side, Status};
use crate::store::{Bug, Dropped, Memory};
use crate::sys::fs;
use crate::sys::text::count;

/// Both lists are empty until the hunt has ended.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct HuntOutcome {
    /// The reproduced bugs, as `plan` lists them.
    pub candidates: Vec<Candidate>,
    pub dropped: Vec<Dropped>,
}

impl HuntOutcome {
    /// `None` unless the run is a hunt.
    pub(in crate::run) fn of(run: &Run) -> Option<Self> {
        run.stored.contract.hunt.as_ref()?;
        let Conclusion { bugs, dropped } = run.state.hunt.conclusion.clone().unwrap_or_default();
        Some(Self { candidates: bugs.iter().map(findings::candidate).collect(), dropped })
    }
}

pub(super) fn conclude(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<()> {
    let outcome = keep_findings(run, worktrees)?;
    run.close(Status::Completed, &outcome)
}

/// Stores what has been reproduced and not refuted so far, and returns a sentence that counts it.
pub fn keep_findings(run: &mut LockedRun<'_>, worktrees: &RunWorktrees) -> Result<String> {
    let conclusion = run.state.hunt.weigh();
    let memory = Memory::of(&run.context.home, &worktrees.contract.project.location);
    findings::keep(&memory, &conclusion.bugs)?;
    forget_holdouts(worktrees)?;
    let (kept, dropped) = (count(conclusion.bugs.len(), "bug"), conclusion.dropped.len());
    run.append(Event::Hunt(HuntEvent::Concluded(conclusion)))?;
    Ok(format!("The hunt reproduced {kept}, and dropped {dropped}."))
}

/// The worker who fixes a bug may get this cache, in which a compiler may have left its holdout.
fn forget_holdouts(worktrees: &RunWorktrees) -> Result<()> {
    let cache = worktrees.dirs(Side::Workspace).cache;
    let is_kept = |entry: &std::path::Path| entry.strip_prefix(&cache).is_ok_and(is_download);
    fs::list(&cache)?.iter().filter(|entry| !is_kept(entry)).try_for_each(|entry| fs::remove(entry))
}

impl HuntState {
    fn weigh(&self) -> Conclusion {
        let mut conclusion = Conclusion::default();
        for (index, claim) in self.claims.iter().enumerate() {
            match self.verdict_on(index, &conclusion.bugs) {
                Ok(bug) => conclusion.bugs.push(bug),
                Err(reason) => conclusion.dropped.push(Dropped {
                    title: claim.title.clone(),
                    path: claim.path.clone(),
                    reason,
                }),
            }
        }
        conclusion
    }

    fn verdict_on(&self, claim: usize, earlier: &[Bug]) -> Result<Bug, String> {
        let mut bug = match self.tried.get(&claim) {
            Some(Tried::Reproduced(bug)) => Bug::clone(bug),
            Some(Tried::Dropped(reason)) => return Err(reason.clone()),
            None => return Err("It was not tried.".to_owned()),
        };
        for (_, turn) in self.reviews.iter().filter(|(of, _)| *of == Some(claim)) {
            match &turn.review {
                Some(review) if review.verdict == Verdict::NeedsAttention => {
                    let objection = review.findings.first().map(|finding| &finding.title);
                    let why = Some(&review.summary).filter(|why| !why.is_empty()).or(objection);
                    return Err(format!(
                        "{} objects: {}",
                        turn.reviewer,
                        why.map_or("", |why| why)
                    ));
                }
                Some(_) => bug.upheld_by.push(turn.reviewer.clone()),
                None => {}
            }
        }
        let shares = |other: &&Bug| {
            let files = other.reproduction.files();
            other.key == bug.key || bug.reproduction.files().iter().any(|file| files.contains(file))
        };
        match earlier.iter().find(shares) {
            Some(first) if first.key == bug.key => Err(format!(
                "It is merged into {:?}, which accuses the same function. Once that is fixed, a hunt can find what is left.",
                first.title
            )),
            Some(first) => {
                Err(format!("It is merged into {:?}, which has the same test.", first.title))
            }
            None => Ok(bug),
        }
    }
}
