//! What a journal can say. These types are a stored format: add to them, do not reshape them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::{ByProducts, Saved};
use super::hunt::HuntEvent;
use super::sealed::Sealed;
use super::takeover::Takeover;
use super::{Shipping, Status};
use crate::agent::{Usage, WorkerReport};
use crate::contract::{Approval, ContractId, Finding, Revision, Via, keywords};
use crate::review::{LocalReview, Review};
use crate::sys::ObjectId;
use crate::verify::checks::Check;
use crate::verify::{ChangedFile, Execution, Notice};

keywords! {
    pub enum Step {
        Prepare = "prepare",
        Carry = "carry",
        Slices = "slices",
        Work = "work",
        Verify = "verify",
        Review = "review",
        Repair = "repair",
        Gate = "gate",
        Ci = "ci",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Opened(Opening),
    Approved(Approval),
    Began(Step),
    /// Selfdex 0.2 made the two trees as linked worktrees of the user's repository.
    WorktreesAdded(GitDirs),
    /// Such a run has been moved into the store.
    Migrated,
    TreesCreated,
    BaselineTaken(Baseline),
    /// A kept baseline was taken again. With findings it blocks the run, and replaces nothing.
    BaselineRenewed(Baseline),
    /// The tests that the contract brings have failed on the base commit, or a hook has reformatted them.
    Sealed(Sealed),
    /// Those tests neither fail nor pass there.
    NotReproduced(Finding),
    EditsCarried,
    Hunt(HuntEvent),
    SliceBegan {
        name: String,
        base: ObjectId,
    },
    InSlice {
        name: String,
        event: Box<Event>,
    },
    /// A slice has used all its repairs. `resume` gives it one more turn.
    OutOfRepairs,
    /// Nothing more can be done for the unfinished slices without a person.
    SlicesLeft,
    /// All slices have passed, and the workspace holds them.
    Joined,
    /// A correction that Selfdex 0.2 recorded. Another event sent the run back to its worker.
    Noted(String),
    /// An addition to the task. The worker gets a turn for it, and no repair is spent.
    Revised(Revision),
    /// The run goes on in the trees of the one that it follows.
    TookOver(Box<Takeover>),
    /// The run of this contract has the trees now.
    TreesPassedOn(ContractId),
    /// A person is asked whether to allow what verification found, before a repair undoes it.
    WideningOffered,
    SessionOpened(String),
    /// What the turn under way has cost so far, in case it never ends.
    Spent {
        tokens: u64,
    },
    /// The time that a step had taken when its process died.
    Lost {
        seconds: u64,
    },
    Saved(Saved),
    Worked(WorkerTurn),
    /// One round of the repair budget is spent.
    RepairGranted,
    Verified(Verification),
    /// The rules and the memory have been consulted on the verified tree.
    Screened(LocalReview),
    Reviewed(ReviewTurn),
    /// The last round has no objection left, and the workspace still holds its tree.
    Ready,
    /// The next move is a person's.
    HandedOver,
    GateRefused(Vec<Finding>),
    Committed(Commit),
    Merged {
        into: String,
    },
    Shipping(Shipping),
    Closed {
        status: Status,
        reason: String,
    },
    /// The worktrees are gone.
    Cleaned,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub root: PathBuf,
    /// Relative to the root.
    pub record: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitDirs {
    pub workspace: PathBuf,
    #[serde(rename = "proving")]
    pub verification: PathBuf,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub setup: Vec<Execution>,
    pub checks: Vec<Check>,
    pub by_products: ByProducts,
    /// The optional checks that fail on the base commit, and so are not run on a change.
    #[serde(default, rename = "set_aside")]
    pub skipped_checks: Vec<String>,
    /// The `core.hooksPath` that setup asked for, as husky's does.
    pub hooks_path: Option<String>,
    pub findings: Vec<Finding>,
    /// Whether setup failed in the sandbox, and ran again outside it.
    #[serde(default)]
    pub setup_ran_as_user: bool,
    /// The names of the user's variables that no command got.
    #[serde(default)]
    pub withheld: Vec<String>,
    /// The names of those that were granted and set.
    #[serde(default)]
    pub passed: Vec<String>,
    /// The flags of `plan` that would grant what a failed command lacked.
    #[serde(default)]
    pub wanted_flags: Vec<String>,
    /// Whether the checks' results are those of an earlier run on the same tree.
    #[serde(default)]
    pub is_kept: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkerTurn {
    pub usage: Usage,
    /// The agent's own account. It is recorded, and decides nothing but whether it is blocked.
    pub report: Option<WorkerReport>,
    pub stopped_by: Option<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    pub tree: ObjectId,
    pub changes: Vec<ChangedFile>,
    /// New files inside the boundary that git ignores.
    pub left_out: Vec<String>,
    /// What does not block, and must not be overlooked, such as a changed expected value.
    #[serde(default)]
    pub notices: Vec<Notice>,
    /// Setup runs again when a file that it read has changed.
    pub setup: Vec<Execution>,
    /// What setup put in the tree.
    pub provided: Vec<String>,
    /// Whether setup was seen to leave git's own folder of hooks empty.
    #[serde(default)]
    pub is_free_of_hooks: bool,
    pub checks: Vec<Check>,
    /// What was left unchecked, such as a step of CI that cannot run here.
    #[serde(default)]
    pub not_run: Vec<String>,
    /// What was seen that makes the proof hold.
    pub proof: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReviewTurn {
    pub reviewer: String,
    pub usage: Usage,
    pub review: Option<Review>,
    /// Why there is no review.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: ObjectId,
    pub branch: String,
    pub message: String,
    pub via: Via,
    pub waiver: Option<Waiver>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub why: String,
    pub findings: Vec<Finding>,
}

impl Verification {
    /// The tests that failed on the base commit and still do, each with its first error line.
    pub fn old_failures(&self) -> impl Iterator<Item = String> {
        let checks = self.checks.iter().filter(|check| check.has_no_new_failure());
        checks.flat_map(|check| check.execution.tests.failures())
    }
}

impl Event {
    /// Whether to rewrite the record now. Some events are soon followed by one that does it anyway.
    pub(super) fn changes_record(&self) -> bool {
        match self {
            Self::InSlice { event, .. } => matches!(**event, Self::Verified(_)),
            Self::TreesCreated
            | Self::SliceBegan { .. }
            | Self::SessionOpened(_)
            | Self::Spent { .. }
            | Self::Saved(_)
            | Self::RepairGranted
            | Self::Committed(_) => false,
            _ => true,
        }
    }
}
