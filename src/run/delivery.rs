//! What becomes of a verified change: a replay on a newer base, a push, a pull request and CI.

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};

use super::change::Saved;
use super::{Commit, Stage, State, Step};
use crate::contract::{Code, Finding, Via};
use crate::github::{Check, Ci, CiState, PullRequest, PullTarget, Remote};
use crate::sys::ObjectId;

const MAX_CI_FINDINGS: usize = 10;

/// The journal's events from the gate on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shipping {
    /// The change is to be verified again, on a newer base.
    Replayed {
        onto: ObjectId,
        saved: Saved,
        /// The files in which the replay left a conflict, for the worker to resolve.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        conflicts: Vec<Finding>,
    },
    /// A revision has changed nothing since the last commit, so that commit stands.
    Unchanged,
    /// What the person has asked for. It keeps a committed run open, and grants nothing.
    Routed(Option<Destination>),
    /// The person has consented to a merge into this branch, and it is about to begin.
    Merging(String),
    /// The merge is complete, or has left no trace.
    MergeEnded,
    /// Consent for this commit and this route.
    PushGranted(Via),
    PushFailed(Finding),
    Pushed,
    PullOpened(PullRequest),
    CiRead(Ci),
    /// The pushed commit is red, and is to be fixed by another.
    #[serde(rename = "mending")]
    Repairing,
    /// The person lets this run start while another's CI is not green.
    DespiteCi(Via),
}

/// Where a commit is to go.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub remote: String,
    /// The person's own branch, after a merge into it. Otherwise the run's is pushed.
    pub through: Option<String>,
    pub github: Option<Remote>,
    pub pull: Option<PullTarget>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Push {
    pub commit: ObjectId,
    pub remote: String,
    pub branch: String,
    #[serde(skip)]
    pub github: Option<Remote>,
    pub via: Option<Via>,
    pub at: DateTime<FixedOffset>,
    /// The latest reading.
    pub ci: Option<Ci>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Delivery {
    /// Stands in for the contract's base.
    pub replayed_onto: Option<ObjectId>,
    /// The commit that a replay has replaced, and how many revisions it had.
    #[serde(skip)]
    pub superseded: Option<(Commit, usize)>,
    /// The replayed tree, until it is in the workspace.
    #[serde(skip)]
    pub(super) replaying: Option<ObjectId>,
    /// What the replay left in conflict, until the workspace is next verified.
    #[serde(skip)]
    pub(super) conflicts: Vec<Finding>,
    /// Where the run stood when a revision followed its commit.
    #[serde(skip)]
    pub(super) reopened: Option<Reopened>,
    /// The commits that a repair or a revision has followed, oldest first.
    #[serde(rename = "mended")]
    pub fixed: Vec<Commit>,
    /// What the next commit follows, if not the base.
    #[serde(skip)]
    pub parent: Option<ObjectId>,
    #[serde(skip)]
    pub route: Option<Destination>,
    #[serde(skip)]
    pub granted: Option<Via>,
    #[serde(skip)]
    pub merging: Option<Merge>,
    pub pushes: Vec<Push>,
    pub pull_request: Option<PullRequest>,
    pub despite_ci: Option<Via>,
    #[serde(skip)]
    pub(super) despite_ci_at: Option<DateTime<FixedOffset>>,
}

/// A merge that has begun and not ended. It keeps the run open, so that `resume` finds it.
#[derive(Debug, Clone)]
pub struct Merge {
    pub into: String,
    /// Where the run goes back to afterwards.
    before: Stage,
}

#[derive(Debug, Clone)]
pub(super) struct Reopened {
    stage: Stage,
    stop_reason: Option<String>,
    merged_into: Option<String>,
    parent: Option<ObjectId>,
}

impl Delivery {
    /// The branch on the remote. A repair goes where the commit that it fixes went.
    pub fn branch<'a>(&'a self, route: &'a Destination, commit: &'a Commit) -> &'a str {
        (route.through.as_ref()).unwrap_or(&self.fixed.first().unwrap_or(commit).branch)
    }

    pub fn ci(&self) -> Option<&Ci> {
        self.pushes.last()?.ci.as_ref()
    }

    /// Whether CI was last seen to fail in a way that a repair could fix.
    pub fn is_fixable(&self) -> bool {
        self.ci().is_some_and(Ci::is_fixable)
    }

    /// Whether the last push went to GitHub, and has not been seen to pass or to have no CI.
    pub fn awaits_green(&self) -> bool {
        let is_done = |ci: &Ci| matches!(ci.state, CiState::Passed | CiState::Absent);
        (self.pushes.last()).is_some_and(|push| push.github.is_some())
            && !self.ci().is_some_and(is_done)
    }

    pub fn lacks_pull_request(&self) -> bool {
        let wanted = self.route.as_ref().and_then(|route| route.pull.as_ref());
        wanted.is_some_and(|wanted| {
            (self.pull_request.as_ref()).is_none_or(|pull_request| {
                (&pull_request.repository, &pull_request.base) != (&wanted.repository, &wanted.base)
            })
        })
    }
}

impl State {
    pub(super) fn ship(&mut self, event: Shipping, at: DateTime<FixedOffset>) {
        let delivery = &mut self.delivery;
        match event {
            Shipping::Replayed { onto, saved, conflicts } => {
                (delivery.conflicts, delivery.reopened) = (conflicts, None);
                (delivery.replayed_onto, delivery.parent) = (Some(onto), None);
                if let Some(commit) = &self.commit {
                    delivery.superseded = Some((commit.clone(), self.revisions.len()));
                }
                delivery.replaying = Some(saved.tree.clone());
                self.saved = Some(saved);
                self.uncommit(Step::Prepare);
            }
            Shipping::Unchanged => {
                if let Some(before) = delivery.reopened.take() {
                    (self.commit, delivery.parent) = (delivery.fixed.pop(), before.parent);
                    self.enter(before.stage);
                    (self.stop_reason, self.merged_into) = (before.stop_reason, before.merged_into);
                }
            }
            Shipping::Routed(route) => {
                (delivery.route, delivery.granted) = (route, None);
                if self.commit.is_some() {
                    self.enter(if self.is_pushed() { Stage::Pushed } else { Stage::Committed });
                }
            }
            Shipping::Merging(into) => {
                delivery.merging = Some(Merge { into, before: self.stage });
                self.stage = Stage::Delivering;
            }
            Shipping::MergeEnded => {
                if let Some(merge) = delivery.merging.take() {
                    self.stage = merge.before;
                }
            }
            Shipping::PushGranted(via) => {
                delivery.granted = Some(via);
                self.enter(Stage::Delivering);
            }
            Shipping::PushFailed(finding) => {
                delivery.granted = None;
                self.enter(Stage::Committed);
                self.findings = vec![finding];
            }
            Shipping::Pushed => {
                if let (Some(route), Some(commit)) = (&delivery.route, &self.commit) {
                    delivery.pushes.push(Push {
                        commit: commit.id.clone(),
                        remote: route.remote.clone(),
                        branch: delivery.branch(route, commit).to_owned(),
                        github: route.github.clone(),
                        via: delivery.granted.take(),
                        at,
                        ci: None,
                    });
                }
                self.enter(Stage::Pushed);
            }
            Shipping::PullOpened(pull_request) => {
                delivery.pull_request = Some(pull_request);
                // It starts workflows of its own, so the time for CI to start runs anew.
                if let Some(push) = delivery.pushes.last_mut() {
                    (push.at, push.ci) = (at, None);
                }
                self.enter(Stage::Pushed);
            }
            Shipping::CiRead(ci) => {
                let is_open = !self.stage.is_closed();
                if is_open && self.commit.is_none() && ci.state == CiState::Passed {
                    // It passed on a re-run, so there is nothing to fix after all.
                    (self.commit, delivery.parent) = (delivery.fixed.pop(), None);
                    self.merged_into =
                        delivery.route.as_ref().and_then(|route| route.through.clone());
                    self.rounds.iter_mut().rev().take(1).for_each(|round| round.red_ci.clear());
                }
                if let Some(push) = delivery.pushes.last_mut() {
                    push.ci = Some(ci);
                }
                if is_open && self.is_pushed() {
                    self.enter(Stage::Pushed);
                }
            }
            Shipping::Repairing => {
                delivery.parent = self.commit.as_ref().map(|commit| commit.id.clone());
                delivery.fixed.extend(self.commit.clone());
                let findings = delivery.ci().map(findings_of).unwrap_or_default();
                self.uncommit(Step::Repair);
                if let Some(round) = self.rounds.last_mut() {
                    round.red_ci.clone_from(&findings);
                }
                self.findings = findings;
            }
            Shipping::DespiteCi(via) => {
                (delivery.despite_ci, delivery.despite_ci_at) = (Some(via), Some(at));
            }
        }
    }

    /// Makes the commit the parent of the next one, as a repair of red CI does.
    pub(super) fn reopen(&mut self, at: DateTime<FixedOffset>) {
        self.delivery.reopened = Some(Reopened {
            stage: self.stage,
            stop_reason: self.stop_reason.clone(),
            merged_into: self.merged_into.clone(),
            parent: self.delivery.parent.clone(),
        });
        self.ship(Shipping::Repairing, at);
    }

    /// Whether the current commit is where the route leads.
    pub fn is_pushed(&self) -> bool {
        let delivery = &self.delivery;
        let (Some(commit), Some(push)) = (&self.commit, delivery.pushes.last()) else {
            return false;
        };
        let arrived = |to: &Destination| {
            to.remote == push.remote && delivery.branch(to, commit) == push.branch
        };
        push.commit == commit.id && delivery.route.as_ref().is_none_or(arrived)
    }

    /// From the commit on, the only findings are those of CI.
    fn enter(&mut self, stage: Stage) {
        (self.stage, self.stop_reason) = (stage, None);
        let ci = self.delivery.ci().filter(|_| stage == Stage::Pushed);
        self.findings = ci.map(findings_of).unwrap_or_default();
    }

    fn uncommit(&mut self, next: Step) {
        (self.commit, self.merged_into, self.stop_reason) = (None, None, None);
        self.delivery.granted = None;
        self.findings.clear();
        self.go_on_to(next);
    }
}

fn findings_of(ci: &Ci) -> Vec<Finding> {
    let failures = ci.failures().filter(|_| ci.state == CiState::Failed);
    let advice = if ci.is_fixable() { "" } else { " Run it again on GitHub." };
    let finding = |Check { name, conclusion, excerpt, .. }: &Check| {
        let message = format!("The check `{name}` ended in `{conclusion}` on GitHub.{advice}");
        Finding::new(Code::CiFailed, message).with_detail(excerpt.as_deref().unwrap_or_default())
    };
    failures.take(MAX_CI_FINDINGS).map(finding).collect()
}
