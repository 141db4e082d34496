//! The state of a run, folded from its journal.

use std::collections::BTreeMap;

use chrono::{DateTime, FixedOffset};
use schemars::JsonSchema;
use serde::Serialize;

use super::Stage;
use super::change::Saved;
use super::delivery::Delivery;
use super::event::{
    Baseline, Commit, Event, GitDirs, Opening, ReviewTurn, Step, Verification, WorkerTurn,
};
use super::hunt::{HuntEvent, HuntState};
use super::sealed::Sealed;
use super::slices::Begun;
use super::takeover::Takeover;
use crate::contract::{Agent, Approval, Contract, ContractId, Finding, Revision};
use crate::review::{self, LocalReview, MergedComment};
use crate::sys::ObjectId;

#[derive(Debug, Clone, Default)]
pub struct State {
    pub stage: Stage,
    /// What stands in the way now.
    pub findings: Vec<Finding>,
    /// The flags of a new contract that would get past a baseline which stands in the way.
    pub(super) wanted_flags: Vec<String>,
    pub opening: Option<Opening>,
    pub approval: Option<(Approval, DateTime<FixedOffset>)>,
    pub has_trees: bool,
    /// The worktrees of a run that Selfdex 0.2 started, until the run is migrated.
    pub(super) linked_worktrees: Option<GitDirs>,
    /// It is empty until the baseline has been taken.
    pub baseline: Baseline,
    pub session: Option<String>,
    pub turns: Vec<WorkerTurn>,
    pub rounds: Vec<Round>,
    pub repairs: u32,
    pub(super) slices: BTreeMap<String, Begun>,
    pub(super) hunt: HuntState,
    pub(super) sealed: Option<Sealed>,
    /// All that was added to the task, oldest first.
    pub revisions: Vec<Revision>,
    /// How many of them the last commit had.
    committed_revisions: usize,
    /// Whether one has come since the worker's last turn.
    is_revised: bool,
    pub(super) takeover: Option<Takeover>,
    pub trees_passed_to: Option<ContractId>,
    /// The time spent on steps. Waiting for a person does not count.
    pub seconds: u64,
    /// The same by step, without what crashes have lost.
    pub seconds_by_step: BTreeMap<Step, u64>,
    /// The tokens of the turn under way, and of earlier ones that were cut short.
    unsettled_tokens: u64,
    lost_tokens: u64,
    /// The workspace as it was last read.
    pub saved: Option<Saved>,
    pub commit: Option<Commit>,
    pub merged_into: Option<String>,
    pub delivery: Delivery,
    pub stop_reason: Option<String>,
    pub updated: Option<DateTime<FixedOffset>>,
}

/// The evidence about one tree.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Round {
    pub verification: Verification,
    pub screening: Option<LocalReview>,
    pub reviews: Vec<ReviewTurn>,
    /// What CI found once the tree was pushed.
    pub red_ci: Vec<Finding>,
    /// Whether the task has been revised since, so that its reviews no longer hold.
    #[serde(skip)]
    pub(super) is_outdated: bool,
    /// A review names files from the top of the repository, and a finding from here.
    #[serde(skip)]
    subdir: String,
}

/// A tree that passed verification and that every reviewer has seen. Only this can be committed.
#[derive(Debug, Clone, PartialEq)]
pub struct VerifiedTree(ObjectId);

impl VerifiedTree {
    pub fn id(&self) -> &ObjectId {
        &self.0
    }
}

impl Round {
    /// A `manual` reviewer is not waited for: that review happens at the gate.
    pub fn awaited<'a>(&self, contract: &'a Contract) -> Vec<&'a Agent> {
        let answered = |agent: &Agent| self.answered().any(|turn| turn.reviewer == agent.name());
        let reviewers = contract.reviewers.iter();
        reviewers.filter(|agent| **agent != Agent::Manual && !answered(agent)).collect()
    }

    /// A slice has no reviewer, and meets the rules as part of its parent run, where a person can waive.
    fn is_reviewed(&self, contract: &Contract) -> bool {
        contract.reviewers.is_empty()
            || (self.screening.is_some() && self.awaited(contract).is_empty())
    }

    pub fn answered(&self) -> impl Iterator<Item = &ReviewTurn> {
        self.reviews.iter().filter(|turn| turn.review.is_some())
    }

    /// The findings of the rules and the reviewers, merged.
    pub fn points(&self) -> Vec<MergedComment> {
        let reviews = (self.reviews.iter())
            .filter_map(|turn| Some((turn.reviewer.as_str(), turn.review.as_ref()?)));
        let by_rules = self.screening.as_ref().map_or(&[][..], |screening| &screening.remarks);
        review::merge(by_rules, &Vec::from_iter(reviews))
    }

    /// The review findings that block the commit. A person may waive them.
    pub fn objections(&self) -> Vec<Finding> {
        let points = self.points().into_iter().filter(|point| point.remark.blocks());
        let in_project = |mut finding: Finding| {
            let path =
                (finding.path.as_ref()).and_then(|path| pathdiff::diff_paths(path, &self.subdir));
            finding.path = path.map(|path| path.to_string_lossy().into_owned());
            finding
        };
        points.map(|point| in_project(point.to_finding())).collect()
    }

    pub fn findings(&self) -> Vec<Finding> {
        [self.verification.findings.clone(), self.objections(), self.red_ci.clone()].concat()
    }

    pub fn verified_tree(&self, contract: &Contract) -> Option<VerifiedTree> {
        let complete = self.verification.findings.is_empty() && self.is_reviewed(contract);
        (complete && self.red_ci.is_empty() && !self.is_outdated)
            .then(|| VerifiedTree(self.verification.tree.clone()))
    }
}

impl State {
    pub fn apply(&mut self, contract: &Contract, event: Event, at: DateTime<FixedOffset>) {
        self.account_for(&event, at);
        match event {
            Event::Opened(opening) => self.opening = Some(opening),
            Event::Approved(approval) => {
                self.stage = Stage::Approved;
                self.approval = Some((approval, at));
                self.revisions.clone_from(&contract.revisions);
            }
            Event::Began(step) => {
                self.go_on_to(step);
                self.findings.clear();
                self.wanted_flags.clear();
            }
            Event::WorktreesAdded(git_dirs) => {
                (self.has_trees, self.linked_worktrees) = (true, Some(git_dirs))
            }
            Event::Migrated => self.linked_worktrees = None,
            Event::TreesCreated => self.has_trees = true,
            Event::BaselineTaken(baseline) => {
                if !baseline.findings.is_empty() {
                    self.block_at(&baseline);
                } else if self.delivery.replaying.is_some()
                    || contract.carried.is_some()
                    || contract.reproduction.is_some()
                {
                    self.go_on_to(Step::Carry);
                } else if contract.slices.is_empty() {
                    self.go_on_to(Step::Work);
                } else {
                    self.go_on_to(Step::Slices);
                }
                self.baseline = baseline;
            }
            Event::BaselineRenewed(baseline) if baseline.findings.is_empty() => {
                self.baseline = baseline
            }
            Event::BaselineRenewed(baseline) => self.block_at(&baseline),
            Event::Sealed(sealed) => self.sealed = Some(sealed),
            Event::NotReproduced(finding) => self.block(vec![finding]),
            Event::Hunt(event) => self.hunt(contract, event),
            Event::EditsCarried => {
                let was_replayed = self.delivery.replaying.take().is_some();
                let is_finished = contract.agent != Agent::Manual
                    && contract.carried.as_ref().is_some_and(|carried| carried.finished);
                self.findings.clone_from(&self.delivery.conflicts);
                self.go_on_to(if !self.findings.is_empty() {
                    Step::Repair
                } else if (was_replayed || is_finished) && !self.is_revised {
                    Step::Verify
                } else {
                    Step::Work
                });
            }
            Event::SliceBegan { name, base } => {
                if let Some(slice) = contract.slices.named(&name) {
                    let contract = contract.narrowed_to(slice, base);
                    self.slices.insert(name, Begun { contract, state: Self::default() });
                }
            }
            Event::InSlice { name, event } => {
                if let Some(Begun { contract, state }) = self.slices.get_mut(&name) {
                    state.apply(contract, *event, at);
                }
            }
            Event::OutOfRepairs => self.stage = Stage::Blocked(Step::Work),
            Event::SlicesLeft => self.leave_slices(),
            Event::Joined => self.go_on_to(Step::Verify),
            Event::Noted(note) => self.revisions.push(Revision::Wish(note)),
            Event::Revised(revision) => self.revise(revision, at),
            Event::TookOver(takeover) => {
                self.has_trees = true;
                self.baseline = takeover.baseline.clone();
                self.session.clone_from(&takeover.session);
                self.takeover = Some(*takeover);
            }
            Event::TreesPassedOn(to) => (self.has_trees, self.trees_passed_to) = (false, Some(to)),
            Event::WideningOffered => self.stage = Stage::Blocked(Step::Repair),
            Event::SessionOpened(session) => self.session = Some(session),
            Event::Spent { tokens } => self.unsettled_tokens = tokens,
            Event::Lost { seconds } => self.seconds = self.seconds.saturating_add(seconds),
            Event::Saved(saved) => self.saved = Some(saved),
            Event::Worked(turn) => {
                match &turn.stopped_by {
                    Some(finding) => self.block(vec![finding.clone()]),
                    None => self.go_on_to(Step::Verify),
                }
                self.turns.push(turn);
            }
            Event::RepairGranted => {
                self.repairs += 1;
                self.go_on_to(Step::Work);
            }
            Event::Verified(verification) => {
                self.is_revised = false;
                self.delivery.conflicts.clear();
                self.saved = Some(Saved {
                    tree: verification.tree.clone(),
                    changes: verification.changes.clone(),
                });
                self.rounds.push(Round {
                    verification,
                    screening: None,
                    reviews: Vec::new(),
                    red_ci: Vec::new(),
                    is_outdated: false,
                    subdir: contract.project.subdir.clone(),
                });
                self.conclude_round(contract);
            }
            Event::Screened(screening) => {
                if let Some(round) = self.rounds.last_mut() {
                    round.screening = Some(screening);
                }
                self.conclude_round(contract);
            }
            Event::Reviewed(turn) => {
                let unavailable = turn.review.is_none().then(|| turn.findings.clone());
                if let Some(round) = self.rounds.last_mut() {
                    round.reviews.push(turn);
                }
                match unavailable {
                    // Several reviewers may be down at once.
                    Some(findings) => self.block([self.findings.clone(), findings].concat()),
                    None => self.conclude_round(contract),
                }
            }
            Event::Ready => self.conclude_round(contract),
            Event::HandedOver => {
                self.stage = match self.stage {
                    Stage::Delivering | Stage::Committed => Stage::Committed,
                    stage => Stage::HandedOver(stage.step()),
                }
            }
            Event::GateRefused(findings) => {
                // A failed run reaches the gate with a waiver, and stays failed if that is refused.
                if !self.stage.is_closed() {
                    self.stage = Stage::HandedOver(Step::Verify);
                }
                self.findings = findings;
            }
            Event::Committed(commit) => {
                self.stage = Stage::Delivering;
                self.findings.clear();
                self.commit = Some(commit);
                self.committed_revisions = self.revisions.len();
                self.delivery.reopened = None;
            }
            Event::Shipping(event) => self.ship(event, at),
            Event::Merged { into } => self.merged_into = Some(into),
            Event::Closed { status, reason } => {
                self.stage = Stage::Closed { status, step: self.stage.step() };
                self.stop_reason = Some(reason);
            }
            Event::Cleaned => self.has_trees = false,
        }
    }

    fn revise(&mut self, revision: Revision, at: DateTime<FixedOffset>) {
        self.revisions.push(revision);
        self.is_revised = true;
        self.rounds.iter_mut().rev().take(1).for_each(|round| round.is_outdated = true);
        if self.commit.is_some() {
            self.reopen(at);
        }
        if self.is_prepared() {
            self.stop_reason = None;
            self.go_on_to(Step::Work);
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Planned | Stage::Closed { .. })
    }

    /// The revisions that the next commit is the first to have.
    pub fn uncommitted_revisions(&self) -> &[Revision] {
        let has_committed = !self.delivery.fixed.is_empty();
        &self.revisions[if has_committed { self.committed_revisions } else { 0 }..]
    }

    /// Whether the workspace is ready to be edited.
    pub fn is_prepared(&self) -> bool {
        !matches!(self.stage.step(), Step::Prepare | Step::Carry | Step::Slices) && self.has_trees
    }

    pub fn tokens(&self) -> u64 {
        let reviews = self.rounds.iter().flat_map(|round| &round.reviews);
        let reviews =
            reviews.chain(self.hunt.reviews.iter().map(|(_, turn)| turn)).map(|turn| &turn.usage);
        let usages = self.turns.iter().map(|turn| &turn.usage).chain(reviews);
        let in_slices = self.slices.values().map(|slice| slice.state.tokens());
        usages
            .map(|usage| usage.total_tokens())
            .chain(in_slices)
            .fold(self.unsettled_tokens.saturating_add(self.lost_tokens), u64::saturating_add)
    }

    fn account_for(&mut self, event: &Event, at: DateTime<FixedOffset>) {
        // The gap before any other event may be a pause, or the time after a crash.
        let within_step = matches!(
            event,
            Event::BaselineTaken(_)
                | Event::BaselineRenewed(_)
                | Event::InSlice { .. }
                | Event::Hunt(_)
                | Event::SessionOpened(_)
                | Event::Spent { .. }
                | Event::Saved(_)
                | Event::Worked(_)
                | Event::Verified(_)
                | Event::Screened(_)
                | Event::Reviewed(_)
        );
        if let Some(before) = self.updated.replace(at).filter(|_| within_step) {
            let seconds = u64::try_from((at - before).num_seconds()).unwrap_or(0);
            self.seconds += seconds;
            *self.seconds_by_step.entry(self.stage.step()).or_default() += seconds;
        }
        match event {
            Event::Worked(_)
            | Event::Reviewed(_)
            | Event::Hunt(HuntEvent::Answered { .. } | HuntEvent::Challenged { .. }) => {
                self.unsettled_tokens = 0
            }
            Event::Began(_) => {
                self.lost_tokens =
                    self.lost_tokens.saturating_add(std::mem::take(&mut self.unsettled_tokens))
            }
            _ => {}
        }
    }

    pub(super) fn go_on_to(&mut self, step: Step) {
        // Only a person takes the gate.
        self.stage = if step == Step::Gate { Stage::Ready } else { Stage::Running(step) };
    }

    pub(super) fn block(&mut self, findings: Vec<Finding>) {
        self.stage = Stage::Blocked(self.stage.step());
        self.findings = findings;
    }

    fn block_at(&mut self, baseline: &Baseline) {
        self.block(baseline.findings.clone());
        self.wanted_flags.clone_from(&baseline.wanted_flags);
    }

    fn conclude_round(&mut self, contract: &Contract) {
        let Some(round) = self.rounds.last() else {
            return;
        };
        let is_reviewed = round.is_reviewed(contract);
        // The reviewers' objections count only once all have answered.
        let objections = if is_reviewed { round.objections() } else { Vec::new() };
        let blocking = [&round.verification.findings, &round.red_ci, &objections];
        let (step, findings) = match blocking.into_iter().find(|findings| !findings.is_empty()) {
            Some(findings) => (Step::Repair, findings.clone()),
            None if is_reviewed => (Step::Gate, Vec::new()),
            None => (Step::Review, Vec::new()),
        };
        self.go_on_to(step);
        self.findings = findings;
    }
}

#[cfg(test)]
mod tests;
