//! Where a run stands. [`State::apply`](super::State::apply) moves it from stage to stage.
//!
//! | From | Event | To |
//! |---|---|---|
//! | `Planned` | `Approved` | `Approved` |
//! | any open stage | `Began(step)` | `Running(step)` |
//! | `Running(Prepare)` | `BaselineTaken` | `Running(Carry, Slices or Work)`; `Blocked` if it has findings |
//! | `Running(Carry)` | `EditsCarried` | `Running(Work)`; `Running(Verify)` if the edits were finished or replayed; `Running(Repair)` after a conflict |
//! | `Running(Carry)` | `NotReproduced` | `Blocked` |
//! | `Running(Work, Verify or Review)` | `Hunt` | The next of a [hunt's steps](super::hunt); `Blocked` without a review |
//! | `Running(Slices)` | `Joined` | `Running(Verify)` |
//! | `Running(Slices)` | `SlicesLeft` | `Blocked` if a slice is blocked, else `HandedOver` |
//! | `Running(Work)` | `Worked` | `Running(Verify)`; `Blocked` if the agent failed or asks a question |
//! | `Running(Verify)` | `BaselineRenewed` | The same; `Blocked` with findings |
//! | `Running(Verify or Review)` | `Verified`, `Screened`, `Reviewed`, `Ready` | `Running(Repair)` with findings, `Running(Review)` until all have reviewed, then `Ready` |
//! | `Running(Review)` | `Reviewed`, without a review | `Blocked` |
//! | `Running(Repair)` | `RepairGranted` | `Running(Work)` |
//! | `Running(Repair)` | `WideningOffered` | `Blocked(Repair)` |
//! | any stage with a workspace, `Closed` too | `Revised` | `Running(Work)`. A commit becomes the parent of the next |
//! | `Running(Verify)`, after that | `Unchanged` | The stage in which the commit was revised |
//! | `Running(Repair)`, in a slice | `OutOfRepairs` | `Blocked(Work)` |
//! | `Running(Work or Repair)` | `HandedOver` | `HandedOver` |
//! | `Ready` | `GateRefused` | `HandedOver(Verify)` |
//! | `Ready`, or `Closed` with a waiver | `Committed` | `Delivering` |
//! | `Delivering` | `HandedOver`, `PushFailed` | `Committed` |
//! | any stage with a commit | `Routed` | `Committed`; `Pushed` if the remote has the commit already |
//! | any stage with a commit | `PushGranted`, `Merging` | `Delivering`; `MergeEnded` goes back |
//! | `Delivering`, `Pushed`, `Running(Ci)` | `Pushed`, `PullOpened`, `CiRead` | `Pushed` |
//! | `Pushed` | `Repairing` | `Running(Repair)` |
//! | any stage from `Ready` on | `Replayed` | `Running(Prepare)` |
//! | any | `Closed` | `Closed` |

use super::Step;
use crate::contract::keywords;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Planned,
    Approved,
    /// A process is taking this step, or died while it did.
    Running(Step),
    /// This step failed for a reason that a person must fix. `resume` takes it again.
    Blocked(Step),
    /// The run waits for a person's edits, and then goes on with this step.
    HandedOver(Step),
    /// The change is verified and reviewed, and waits at the gate.
    Ready,
    /// A process is giving the commit its branch, merging it or pushing it, or died while it did.
    Delivering,
    /// The commit waits to be pushed.
    Committed,
    /// The commit waits for a pull request or for green CI.
    Pushed,
    /// `step` is where the run was when it closed, which tells whether it has a workspace.
    Closed {
        status: Status,
        step: Step,
    },
}

keywords! {
    pub enum Phase {
        Planned = "planned",
        Approved = "approved",
        Working = "working",
        Verifying = "verifying",
        Reviewing = "reviewing",
        Ready = "ready",
        Committed = "committed",
        Pushed = "pushed",
        Closed = "closed",
    }
}

keywords! {
    pub enum Status {
        Open = "open",
        Interrupted = "interrupted",
        Completed = "completed",
        Failed = "failed",
        Blocked = "blocked",
        Stopped = "stopped",
    }
}

impl Stage {
    /// The step that the run is taking, or would take next.
    pub fn step(self) -> Step {
        match self {
            Self::Planned | Self::Approved => Step::Prepare,
            Self::Running(step)
            | Self::Blocked(step)
            | Self::HandedOver(step)
            | Self::Closed { step, .. } => step,
            Self::Ready | Self::Delivering | Self::Committed => Step::Gate,
            Self::Pushed => Step::Ci,
        }
    }

    /// The coarser name that reports and records show.
    pub fn phase(self) -> Phase {
        match self {
            Self::Planned => Phase::Planned,
            Self::Approved => Phase::Approved,
            Self::Running(Step::Verify) => Phase::Verifying,
            Self::Running(Step::Review) | Self::Blocked(Step::Review) => Phase::Reviewing,
            Self::Running(Step::Ci) | Self::Pushed => Phase::Pushed,
            Self::Running(_) | Self::Blocked(_) | Self::HandedOver(_) => Phase::Working,
            Self::Ready => Phase::Ready,
            Self::Delivering | Self::Committed => Phase::Committed,
            Self::Closed { .. } => Phase::Closed,
        }
    }

    /// Whether a process should be working on the run. If none holds its lock, it is interrupted.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Running(_) | Self::Delivering)
    }

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Closed { .. })
    }

    pub fn status(self, has_process: bool) -> Status {
        match self {
            Self::Closed { status, .. } => status,
            Self::Blocked(_) => Status::Blocked,
            _ if self.is_active() && !has_process => Status::Interrupted,
            _ => Status::Open,
        }
    }
}
