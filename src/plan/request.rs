//! What a person can ask of the planner, and how that overrides what it would choose itself.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use itertools::chain;

use super::{Candidate, agents};
use crate::analysis::Target;
use crate::contract::{
    Basis, Carried, Contract, Effort, Grants, Proof, Revision, Start, WorkType, Zone,
};
use crate::store::{Config, Context, Registry, StoredContract, Tasks};
use crate::sys::{Problem, text};

const MAX_REPAIRS: u32 = 20;
const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
const MAX_TEXT_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub project: ProjectChoice,
    pub project_name: Option<String>,
    pub source: Source,
    /// Where to start, in place of the commit that is checked out.
    pub start: Option<Start>,
    /// Whether the work takes over the checkout's uncommitted edits.
    pub with_changes: bool,
    /// Reports to read.
    pub signals: Vec<PathBuf>,
    /// Whether to ask GitHub for red CI and open bugs.
    pub github: bool,
    /// Whether to pay a model for candidates, or for the boundary of a given task.
    pub explore: bool,
    /// Whether the explorer is to cut the given task into slices.
    pub split: bool,
    /// How many candidates to list.
    pub limit: usize,
    /// Whether to list those that are set aside too.
    pub lists_all: bool,
    pub terms: Terms,
}

impl Request {
    /// Edits apply only to the commit that they were made on, and only to a task in one piece.
    pub(super) fn require_one_start(&self) -> Result<(), Problem> {
        let is_one_task = matches!(self.source, Source::Task(_) | Source::Issue(_)) && !self.split;
        let (cause, next_step) = match (&self.source, &self.start) {
            (Source::Earlier(earlier), Some(_)) if earlier.carried.is_some() => (
                "that run has edits, which need the commit that they were made on",
                "Leave out `--on`. `selfdex gate --refresh` moves finished work to a newer commit.",
            ),
            (_, Some(_)) if self.with_changes => (
                "uncommitted edits belong to the commit that is checked out",
                "Leave out `--on` or `--with-changes`.",
            ),
            _ if self.with_changes && !is_one_task => (
                "`--with-changes` needs one new task of your own",
                "Give it with `--task \"…\"` or `--issue N`, without `--from` or slices.",
            ),
            _ => return Ok(()),
        };
        Err(Problem::new(cause, next_step))
    }
}

#[derive(Debug, Clone)]
pub enum ProjectChoice {
    Dir(PathBuf),
    Registered(String),
}

impl ProjectChoice {
    /// The registered project if there is an id, or else the folder, or else the current one.
    pub fn new(dir: Option<PathBuf>, id: Option<String>) -> Self {
        id.map(Self::Registered).or(dir.map(Self::Dir)).unwrap_or_default()
    }

    pub fn locate(&self, context: &Context) -> Result<Target> {
        let root = context.root();
        match self {
            Self::Dir(dir) => Target::locate(dir),
            Self::Registered(id) => Target::locate(&Registry::load(&root)?.by_id(id)?.dir(&root)),
        }
    }
}

impl Default for ProjectChoice {
    fn default() -> Self {
        Self::Dir(".".into())
    }
}

/// Where the task comes from.
#[derive(Debug, Clone, Default)]
pub enum Source {
    /// The first candidate, if it is worth doing.
    #[default]
    Best,
    /// The candidate at this place in the ranking, from 1, whatever its verdict.
    Ranked(usize),
    Task(String),
    Tasks(Tasks),
    /// An open issue of the project's repository on GitHub.
    Issue(u64),
    Earlier(Box<Earlier>),
}

/// An earlier contract, with what its run added to it.
#[derive(Debug, Clone)]
pub struct Earlier {
    pub stored: StoredContract,
    pub carried: Option<Carried>,
    pub start: Option<Start>,
    pub dead_ends: Vec<String>,
    pub revisions: Vec<Revision>,
    /// A new wording of the task.
    pub task: Option<String>,
}

impl Source {
    /// Whether a person gave the one task, so that nothing is scanned or ranked.
    pub(super) fn is_given(&self) -> bool {
        matches!(self, Self::Task(_) | Self::Tasks(_) | Self::Issue(_))
    }

    pub(super) fn choose_from(&self, candidates: &[Candidate]) -> Result<Option<usize>> {
        Ok(match *self {
            Self::Ranked(place) if !(1..=candidates.len()).contains(&place) => {
                let size = text::count(candidates.len(), "candidate");
                let cause = format!("there is no candidate {place}; the plan has {size}");
                let next_step = "Run `selfdex plan` to see them. They are counted from 1.";
                bail!(Problem::new(cause, next_step));
            }
            Self::Ranked(place) => Some(place - 1),
            _ if self.is_given() => (!candidates.is_empty()).then_some(0),
            _ => candidates.iter().position(|candidate| candidate.verdict.is_worth_doing()),
        })
    }
}

/// The terms that a person set. An empty list or `None` keeps the default.
#[derive(Debug, Clone, Default)]
pub struct Terms {
    pub work_type: Option<WorkType>,
    pub write: Vec<String>,
    pub setup: Vec<String>,
    pub checks: Vec<String>,
    pub unchecked: Vec<String>,
    pub allow: Vec<Zone>,
    pub agent: Option<String>,
    pub reviewers: Vec<String>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub proof: Option<Proof>,
    pub repairs: Option<u32>,
    pub timeout: Option<Duration>,
    pub max_tokens: Option<u64>,
    pub max_time: Option<Duration>,
    pub network: bool,
    pub grants: Grants,
}

impl Terms {
    /// The boundary is not applied here: it decides which checks are found, so it comes first.
    pub(super) fn apply(&self, contract: &mut Contract, config: &Config) -> Result<()> {
        // `--check ''` is how a person says "none".
        let commands = |given: &[String]| -> Vec<String> {
            given.iter().filter(|text| !text.trim().is_empty()).cloned().collect()
        };
        if !self.setup.is_empty() {
            contract.setup = commands(&self.setup);
        }
        if !self.checks.is_empty() {
            contract.checks = commands(&self.checks);
        }
        leave_the_rest_to_ci(contract, !self.checks.is_empty());
        agents::as_asked(contract, self, config)?;
        contract.allow.extend(&self.allow);
        contract.network |= self.network;
        contract.grants.extend(&self.grants);
        contract.grants.require_sound()?;
        contract.unchecked.extend(commands(&self.unchecked));
        contract.proof_is_inferred &= self.proof.is_none() && self.work_type.is_none();
        contract.proof = self.proof.unwrap_or(contract.proof);
        contract.task.work_type = self.work_type.unwrap_or(contract.task.work_type);
        contract.budget.tokens = self.max_tokens.or(contract.budget.tokens);
        contract.budget.total_seconds =
            self.max_time.map(|time| time.as_secs()).or(contract.budget.total_seconds);
        contract.budget.repairs = self.repairs.unwrap_or(contract.budget.repairs);
        contract.budget.timeout_seconds =
            self.timeout.unwrap_or(contract.budget.timeout()).as_secs();
        Ok(require_sound(contract)?)
    }
}

/// Moves the optional checks that the contract does not run to `left_to_ci`. If a person gave the
/// checks, none of them is optional.
pub(super) fn leave_the_rest_to_ci(contract: &mut Contract, are_given: bool) {
    let Contract { checks, optional_checks, left_to_ci, .. } = contract;
    left_to_ci.retain(|step| !checks.iter().any(|check| step.ends_with(&format!(": {check}"))));
    left_to_ci.extend(optional_checks.extract_if(.., |check| !checks.contains(check)));
    if are_given {
        optional_checks.clear();
    }
}

fn require_sound(contract: &Contract) -> Result<(), Problem> {
    let of_slices = contract.slices.iter().flat_map(|slice| &slice.checks);
    let mut commands = chain!(&contract.setup, &contract.checks, of_slices);
    let (cause, next_step) = if contract.task.instructions.trim().is_empty() {
        ("the task is empty".to_owned(), "Say what is to be done: `--task \"…\"`.")
    } else if contract.task.instructions.len() > MAX_TEXT_BYTES {
        (
            format!("the task is longer than {} KiB", MAX_TEXT_BYTES >> 10),
            "Commit the detail as a file, and name it in the task.",
        )
    } else if commands.any(|command| command.len() > MAX_TEXT_BYTES || command.contains('\0')) {
        (
            format!("a command holds a NUL or is longer than {} KiB", MAX_TEXT_BYTES >> 10),
            "Commit it as a script, and run that.",
        )
    } else if contract.budget.repairs > MAX_REPAIRS {
        (
            format!("the repair budget is above {MAX_REPAIRS}"),
            "Give a smaller `--repairs`, or lower the campaign's `repair_attempts`.",
        )
    } else if contract.budget.timeout().is_zero() || contract.budget.timeout() > MAX_TIMEOUT {
        ("the timeout is not between 1s and 24h".to_owned(), "Give one such as `--timeout 30m`.")
    } else if [contract.budget.tokens, contract.budget.total_seconds].contains(&Some(0)) {
        ("a budget of nothing allows no work".to_owned(), "Raise `--max-tokens` or `--max-time`.")
    } else if matches!(contract.proof, Proof::RedGreen | Proof::Mutation)
        && contract.checks.is_empty()
    {
        (format!("the proof `{}` needs a check", contract.proof), "Add `--check CMD`.")
    } else if contract.proof == Proof::FindingGone && contract.task.origin.basis != Basis::Detected
    {
        (
            "the proof `finding-gone` needs a task that a detector found".to_owned(),
            "Use `--proof checks` or `--proof red-green`.",
        )
    } else {
        return Ok(());
    };
    Err(Problem::new(cause, next_step))
}
