//! The contract: everything a person agrees to.
//!
//! It holds no timestamp, so the same plan gives the same id, and no path of the project, so it
//! can be shown to others.

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Boundary, ContractId, Grants, Hunt, Reproduction, Revision, Route, Slices, Start, Task, Zone,
    keywords, secret,
};
use crate::sys::ObjectId;
use crate::sys::sandbox::SandboxKind;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contract {
    pub project: Project,
    /// `None` for a folder that is not under git: it can be planned, but not approved.
    pub base: Option<ObjectId>,
    /// Present if the work starts from a ref or another run's commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<Start>,
    pub task: Task,
    pub write: Boundary,
    /// Paths that the team keeps closed, even inside the boundary.
    pub protected: Option<Boundary>,
    pub non_goals: Vec<String>,
    pub setup: Vec<String>,
    /// Ignored files that are copied from the checkout into both worktrees.
    pub include: Vec<String>,
    pub checks: Vec<String>,
    /// Those of the checks that were taken from CI, and are set aside if they fail on the base commit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub optional_checks: Vec<String>,
    /// The steps of the project's CI that no check stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_to_ci: Vec<String>,
    /// The JUnit XML files that the checks write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub junit: Option<Boundary>,
    /// Tests, files of tests and checks that a person accepts although they cannot run on the base commit.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unchecked: BTreeSet<String>,
    pub proof: Proof,
    /// Whether the proof was chosen from the task's wording, and not by a person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proof_is_inferred: bool,
    pub allow: BTreeSet<Zone>,
    pub agent: Agent,
    pub reviewers: Vec<Agent>,
    /// The worker's.
    pub model: Option<String>,
    pub effort: Option<Effort>,
    /// Takes over from `model` for the last repair.
    pub last_repair_model: Option<String>,
    /// The model and effort of one of the reviewers.
    pub review_route: Option<Route>,
    pub budget: Budget,
    pub network: bool,
    #[serde(default, skip_serializing_if = "Grants::is_empty")]
    pub grants: Grants,
    /// Whether `.selfdex.toml` was read from the checkout, where it differs from the base commit's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncommitted_settings: bool,
    pub confinement: Confinement,
    pub carried: Option<Carried>,
    /// What stopped earlier runs on this task, for the next worker.
    pub dead_ends: Vec<String>,
    /// What was added to the task in the runs that this one goes on from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<Revision>,
    /// Empty for a task that is done in one piece.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub slices: Slices,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunt: Option<Hunt>,
    /// Present if the task is to fix what a hunt found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduction: Option<Reproduction>,
}

impl Contract {
    /// Whether its checks were written for the joined work of slices.
    pub fn is_sliced(&self) -> bool {
        !self.slices.is_empty() || self.carried.as_ref().is_some_and(|carried| carried.sliced)
    }

    /// Whether no command of two trees could meet at a database or another service.
    pub fn reaches_no_service(&self) -> bool {
        let grants = &self.grants;
        grants.ports.is_empty()
            && grants.pass_env.is_empty()
            && !self.network
            && self.confinement.is_full()
    }

    /// The uncommitted edits of the checkout, if the work starts from those.
    pub fn own_edits(&self) -> Option<&Carried> {
        self.carried.as_ref().filter(|carried| carried.from.is_none())
    }

    /// Takes a path from the project root.
    pub fn is_protected(&self, path: &str) -> bool {
        self.protected
            .as_ref()
            .is_some_and(|protected| protected.contains_in_any_case(path.as_ref()))
    }

    /// A copy in which no command or variable holds a password.
    pub fn masked(&self) -> Self {
        let mut masked = Self { grants: self.grants.masked(), ..self.clone() };
        for command in masked
            .setup
            .iter_mut()
            .chain(&mut masked.checks)
            .chain(&mut masked.optional_checks)
            .chain(&mut masked.left_to_ci)
            .chain(masked.slices.checks_mut())
        {
            *command = secret::mask_command(command);
        }
        masked
    }

    /// Records the sandbox that this machine has. A weak one has to be named at approval.
    pub fn confine_with(&mut self, sandbox: &SandboxKind) {
        self.confinement = sandbox.into();
        self.allow.extend((!self.confinement.is_full()).then_some(Zone::Unconfined));
    }

    /// A copy for others to read. An agent's arguments may hold a key, so only its program is kept.
    pub fn fit_to_share(&self) -> Self {
        let mut shared = self.masked();
        let routed = shared.review_route.iter_mut().map(|route| &mut route.agent);
        for agent in routed
            .chain(&mut shared.reviewers)
            .chain([&mut shared.agent])
            .chain(shared.slices.agents_mut())
            .chain(shared.hunt.iter_mut().flat_map(|hunt| &mut hunt.other_agents))
        {
            if let Agent::Command(tool) = agent {
                tool.command.truncate(1);
            }
        }
        shared
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Project {
    pub id: String,
    /// Names the project's folder of records.
    pub key: String,
    /// From the top of the repository to the project root; empty when they are the same.
    pub subdir: String,
    /// A digest of the project's path, so that an approval holds for one clone only.
    pub location: String,
}

keywords! {
    /// How the change shows that it did its job, besides passing the checks.
    pub enum Proof {
        Checks = "checks",
        FindingGone = "finding-gone",
        RedGreen = "red-green",
        Mutation = "mutation",
    }
}

impl Proof {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Checks => "the checks pass",
            Self::Mutation => {
                "the new tests catch a small fault, planted in the code under test, that the old tests miss"
            }
            Self::FindingGone => "a new scan no longer finds the problem",
            Self::RedGreen => "a test or check fails on the base code and passes on the change",
        }
    }
}

keywords! {
    pub enum Effort {
        Low = "low",
        Medium = "medium",
        High = "high",
        ExtraHigh = "xhigh",
        Max = "max",
        Ultra = "ultra",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    Codex,
    Claude,
    Gemini,
    /// A person edits the workspace, or reviews at the gate.
    Manual,
    #[serde(untagged)]
    Command(CommandAgent),
}

impl Agent {
    pub fn name(&self) -> &str {
        match self {
            Self::Codex => "codex",
            Self::Claude => "claude",
            Self::Gemini => "gemini",
            Self::Manual => "manual",
            Self::Command(agent) => &agent.name,
        }
    }
}

/// Copied from the home's `config.toml`, so that a later edit there cannot change what runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CommandAgent {
    pub name: String,
    pub command: Vec<String>,
    /// Where it may write besides the workspace, as absolute paths.
    pub writable: Vec<String>,
    /// What it may read besides its own program, as absolute paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<String>,
    /// The user's variables that it gets, besides those of the well-known model providers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pass_env: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    pub repairs: u32,
    /// For each turn of an agent, and for each setup or check command.
    pub timeout_seconds: u64,
    /// How many subagents the worker may have at once.
    pub subagents: u32,
    /// For the whole run, reviewers and subagents included.
    pub tokens: Option<u64>,
    /// For the whole run, not counting the time in which it waits for a person.
    pub total_seconds: Option<u64>,
}

impl Budget {
    pub fn timeout(self) -> Duration {
        Duration::from_secs(self.timeout_seconds)
    }
}

keywords! {
    /// How checks and command agents are confined, from weakest to strongest.
    pub enum Confinement {
        Unconfined = "none",
        Landlock = "landlock",
        Seatbelt = "seatbelt",
        /// Contracts of 0.2 on macOS have this. It promised to close loopback, which Seatbelt does not.
        Codex = "codex",
        Bubblewrap = "bubblewrap",
    }
}

impl Confinement {
    /// Whether it confines the network and other processes, as well as files.
    pub fn is_full(self) -> bool {
        self >= Self::Seatbelt
    }
}

impl From<&SandboxKind> for Confinement {
    fn from(sandbox: &SandboxKind) -> Self {
        match sandbox {
            SandboxKind::Bubblewrap(_) => Self::Bubblewrap,
            SandboxKind::Landlock => Self::Landlock,
            SandboxKind::Seatbelt { .. } => Self::Seatbelt,
            SandboxKind::Unavailable => Self::Unconfined,
        }
    }
}

/// Edits taken over from an earlier run, or from the checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Carried {
    /// `None` for the person's own uncommitted edits.
    pub from: Option<ContractId>,
    /// The commit that the edits were made on, or last replayed on.
    pub base: ObjectId,
    pub tree: ObjectId,

    /// They passed verification and no reviewer objected, so the worker need not be paid again.
    pub finished: bool,
    /// They began as the work of slices.
    pub sliced: bool,
}

impl Carried {
    /// Stands in the store where the name of a run would.
    pub const NAME_IN_STORE: &str = "carried";

    /// Whose edits they are, in words.
    pub fn describe(&self) -> String {
        match &self.from {
            Some(run) => format!("the edits of run {}", run.short()),
            None => "your uncommitted edits".to_owned(),
        }
    }
}
