//! A run as it is on disk. Reading one takes no lock and writes nothing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::budget::Budget;
use super::change::Change;
use super::slices::{SliceOf, SliceRuns};
use super::trees::Trees;
use super::{Report, Stage, State, Status, journal, report};
use crate::contract::{Approved, Attempt, Code, ContractId, Finding, Revision, secret};
use crate::isolation::passed_variables;
use crate::store::{CommitSettings, Home, Lifecycle, StoredContract};
use crate::sys::{Env, ObjectId, Repo, fs, text};

pub(super) const JOURNAL: &str = "journal.jsonl";
const NOT_APPROVED: &str = "No person has approved this contract.";

#[derive(Debug, Clone)]
pub struct Run {
    pub stored: StoredContract,
    /// Counts the runs of this contract from 1.
    pub number: u32,
    pub state: State,
    pub(super) held_by_another: bool,
    pub(super) part: Option<SliceOf>,
    pub(super) home: Home,
}

impl Run {
    /// The latest run of the contract whose id starts with `prefix`.
    pub fn find(home: &Home, prefix: &str) -> Result<Self> {
        Self::latest(home, StoredContract::find(home, prefix)?)
    }

    /// For a contract that was never approved, this is its first run, still `planned`.
    pub fn latest(home: &Home, stored: StoredContract) -> Result<Self> {
        let folders = fs::list(&journals_of(home, stored.contract.id()))?;
        let numbers =
            folders.iter().filter_map(|folder| folder.file_name()?.to_str()?.parse().ok());
        Self::numbered(home, stored, numbers.max().unwrap_or(1))
    }

    pub fn numbered(home: &Home, stored: StoredContract, number: u32) -> Result<Self> {
        let mut run = Self::planned(home, stored, number);
        // The lock is tested before and after reading, or a run that starts or ends meanwhile would look interrupted.
        run.held_by_another = run.lifecycle().is_held();
        for entry in journal::read(&run.journal_file())? {
            run.state.apply(&run.stored.contract, entry.event, entry.at);
        }
        run.held_by_another |= run.lifecycle().is_held();
        Ok(run)
    }

    pub(super) fn planned(home: &Home, stored: StoredContract, number: u32) -> Self {
        Self {
            stored,
            number,
            state: State::default(),
            held_by_another: false,
            part: None,
            home: home.clone(),
        }
    }

    /// From now on, the values that the run's commands and its agent are given are masked.
    pub(super) fn remember_secrets(&self, env: &Env) {
        passed_variables(&self.stored.contract.grants, env);
        for agent in self.stored.contract.hunters() {
            if let crate::contract::Agent::Command(agent) = agent {
                crate::agent::own_variables(agent, env);
            }
        }
    }

    /// A slice goes by the id of its parent run.
    pub fn id(&self) -> &ContractId {
        self.top_level().stored.contract.id()
    }

    pub fn require_approval(&self) -> Result<(), Finding> {
        let refusal = |_| Finding::new(Code::NotApproved, NOT_APPROVED);
        self.approved().map(drop).map_err(refusal)
    }

    /// The contract with its approval. Commands call [`Self::require_approval`] first, for a refusal.
    pub fn approved(&self) -> Result<Approved> {
        let (top_level, base) = (self.top_level(), self.stored.contract.base.as_ref());
        let approval = top_level.state.approval.as_ref();
        (approval.and_then(|(approval, _)| Approved::new(&top_level.stored.contract, approval)))
            .and_then(|approved| match &self.part {
                Some(part) => approved.slice(&part.slice.name, base?),
                None => Some(approved.replayed(self.state.delivery.replayed_onto.as_ref())),
            })
            .context(NOT_APPROVED)
    }

    pub fn can_repair(&self) -> bool {
        self.budget().why_not_repair().is_none()
    }

    pub fn status(&self) -> Status {
        self.state.stage.status(self.held_by_another)
    }

    /// Whether another process had it when it was read.
    pub fn is_held(&self) -> bool {
        self.held_by_another
    }

    /// Whether a process was taking it through its steps when it was read.
    pub fn is_moving(&self) -> bool {
        self.held_by_another
            && (self.state.stage.is_active() || self.state.stage == Stage::Approved)
    }

    /// The checkout that was planned. If that was a linked worktree and is gone, its repository.
    pub fn repo(&self) -> Repo {
        let checkout = self.checkout();
        let shared = self.stored.git_dir.clone().filter(|dir| dir.exists() && !checkout.exists());
        Repo { top: shared.unwrap_or(checkout) }
    }

    /// The top of the checkout, whether or not it is still there.
    pub fn checkout(&self) -> PathBuf {
        let (dir, depth) = (&self.stored.project_dir, self.subdir().components().count());
        dir.ancestors().nth(depth).unwrap_or(dir).to_owned()
    }

    pub fn subdir(&self) -> &Path {
        Path::new(&self.stored.contract.project.subdir)
    }

    pub fn branch(&self) -> String {
        let (commit, delivery) = (self.state.commit.as_ref(), &self.state.delivery);
        let superseded = delivery.superseded.as_ref().map(|(commit, _)| commit);
        if let Some(commit) = commit.or(delivery.fixed.last()).or(superseded) {
            return commit.branch.clone();
        }
        // The gate reports settings that cannot be read.
        let settings = self.commit_settings().unwrap_or_default();
        let slug = text::slug(&secret::mask(&self.stored.contract.task.title), 40);
        let slug = if slug.is_empty() { slug } else { slug + "-" };
        let again = if self.number > 1 { format!("-{}", self.number) } else { String::new() };
        format!("{}{slug}{}{again}", settings.branch_prefix(), &self.id().short()[..6])
    }

    pub fn commit_settings(&self) -> Result<CommitSettings> {
        CommitSettings::load(&self.home, &self.stored.project_dir)
    }

    pub fn record(&self) -> Option<PathBuf> {
        self.state.opening.as_ref().map(|opening| opening.root.join(&opening.record))
    }

    pub fn lifecycle(&self) -> Lifecycle {
        // All runs of a contract share one lock, since only the latest can be open.
        let lock_file = journals_of(&self.home, self.id()).join("lock");
        Lifecycle { noun: "run", id: self.id().short().to_owned(), dir: self.dir(), lock_file }
    }

    /// Names this run among all others.
    pub(super) fn name(&self) -> String {
        let slice = self.part.iter().map(|part| format!("-{}", part.slice.name));
        format!("{}-{}{}", self.id().short(), self.number, slice.collect::<String>())
    }

    /// The name of the run that made its trees. A tree cannot move, since setup wrote its path into files.
    pub(super) fn trees_name(&self) -> String {
        match &self.state.takeover {
            Some(takeover) => format!("{}-{}", takeover.made_by.short(), takeover.number),
            None => self.name(),
        }
    }

    pub(super) fn worktrees(&self) -> PathBuf {
        self.home.worktrees_of(&self.trees_name())
    }

    /// Where the index of its workspace is.
    pub(super) fn index_dir(&self) -> PathBuf {
        self.state.takeover.as_ref().map_or_else(
            || self.dir(),
            |takeover| journals_of(&self.home, &takeover.made_by).join(takeover.number.to_string()),
        )
    }

    /// What was added to the task. Before the approval, only the contract has any.
    pub fn revisions(&self) -> &[Revision] {
        if self.state.approval.is_some() {
            &self.state.revisions
        } else {
            &self.stored.contract.revisions
        }
    }

    pub fn dir(&self) -> PathBuf {
        let mut dir = journals_of(&self.home, self.id()).join(self.number.to_string());
        dir.extend(self.part.iter().flat_map(|part| ["slices", &part.slice.name]));
        dir
    }

    pub(super) fn journal_file(&self) -> PathBuf {
        self.top_level().dir().join(JOURNAL)
    }

    pub(super) fn open_marker(&self) -> PathBuf {
        self.home.open_runs().join(self.id().as_str())
    }

    pub fn in_project(&self, repo_path: &Path) -> PathBuf {
        pathdiff::diff_paths(repo_path, self.subdir()).unwrap_or_else(|| repo_path.to_owned())
    }

    /// What the change is measured against: the contract's base, or where it was last replayed.
    pub fn base(&self) -> Result<&ObjectId> {
        (self.state.delivery.replayed_onto.as_ref())
            .or(self.stored.contract.base.as_ref())
            .context("the run has no base commit")
    }

    /// The commit of the person's own on which setup may run outside the sandbox, if there is one.
    pub(super) fn trusted_commit(&self) -> Option<&ObjectId> {
        let run = self.top_level();
        match &run.stored.contract.start {
            Some(start) => start.trusted.as_ref(),
            None => run.base().ok(),
        }
    }

    /// The commit that the run's next one follows.
    pub fn parent(&self) -> Result<&ObjectId> {
        self.state.delivery.parent.as_ref().map_or_else(|| self.base(), Ok)
    }

    /// The run that this slice belongs to, or this run if it is no slice.
    pub(super) fn top_level(&self) -> &Self {
        self.part.as_ref().map_or(self, |part| &part.parent)
    }

    pub(super) fn is_slice(&self) -> bool {
        self.part.is_some()
    }

    pub(super) fn needs_migration(&self) -> bool {
        self.top_level().state.linked_worktrees.is_some()
    }

    /// Where the run stands after an attempt to move it. A refusal is an answer too.
    pub fn report_after(&self, attempt: Attempt<()>) -> Result<Report> {
        Ok(match attempt {
            Ok(()) => self.report(),
            Err(error) => self.report().refused(error.into_findings()?),
        })
    }

    pub fn report(&self) -> Report {
        report::of(self)
    }

    pub fn trees(&self) -> Trees<'_> {
        Trees { run: self }
    }

    pub fn change(&self) -> Change<'_> {
        Change { run: self }
    }

    pub(super) fn budget(&self) -> Budget<'_> {
        Budget { run: self }
    }

    pub(super) fn slices(&self) -> SliceRuns<'_> {
        SliceRuns { run: self }
    }
}

fn journals_of(home: &Home, id: &ContractId) -> PathBuf {
    home.journals().join(id.as_str())
}
