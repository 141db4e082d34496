//! `selfdex_plan`

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool, ToolCall, only_registered};
use crate::contract::{Effort, Grants, Proof, WorkType, Zone};
use crate::mcp::Access;
use crate::mcp::reply::{Advice, Reply};
use crate::plan::{self, ProjectChoice, Request, Source, Terms};
use crate::run::{self, NextStep};
use crate::store::{TaskSlice, Tasks};
use crate::sys::{Hint, Problem};
use crate::view::{self, PlanJson};

/// Always call this first when the person invokes Selfdex. It reads the project, ranks what is
/// worth doing, and freezes one task as a contract. It changes nothing in the project. With no
/// arguments it chooses the task; for the person's own task give `task`. Show the
/// person the plan and end your turn. Never edit the checkout yourself for a Selfdex task.
/// Read-only subagents are permitted. Approval and commit each need the person.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// The project's folder. Default: where the server was started.
    project_root: Option<PathBuf>,
    /// A registered project, in place of `project_root`.
    project_id: Option<String>,
    /// The name under which its records are kept.
    project_name: Option<String>,
    /// How many candidates to list. Default: 5.
    #[schemars(range(max = MAX_LISTED))]
    limit: Option<usize>,
    /// Freeze this candidate, counted from 1, in place of the best.
    candidate_index: Option<usize>,
    /// The person's own task, in full. Without `write`, Selfdex proposes the boundary.
    task: Option<String>,
    /// With `task`, in place of `write`: parts for separate agents to do side by side.
    #[serde(default)]
    slices: Vec<TaskSlice>,
    /// The id of an earlier contract to start from, with its edits. `write` then widens it.
    from: Option<String>,
    /// Start on the commit of the run with this id, or on this branch, tag or commit. Default: HEAD.
    on: Option<String>,
    /// Start from the person's uncommitted edits too, except secrets and ignored files.
    #[serde(default)]
    with_changes: bool,
    /// Reports to find tasks in: SARIF, JUnit XML, LCOV or Cobertura files, by absolute path.
    #[serde(default)]
    signals: Vec<PathBuf>,
    /// The files, folders or globs that may change, relative to the project root.
    #[serde(default)]
    write: Vec<String>,
    /// repair, hardening, improvement, capability, automation or direction.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    work_type: Option<WorkType>,
    /// Commands that must pass, in place of the project's own.
    #[serde(default)]
    checks: Vec<String>,
    /// Commands that prepare a fresh worktree, in place of the project's own.
    #[serde(default)]
    setup: Vec<String>,
    /// Zones that the task must open: secrets, deploy, database, dependencies, tests, agent-config.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    allow: Vec<Zone>,
    /// Tests that the person accepts as unchecked, although the sandbox cuts them off.
    #[serde(default)]
    unchecked: Vec<String>,
    /// checks, red-green, finding-gone or mutation.
    #[schemars(with = "Option<String>")]
    proof: Option<Proof>,
    /// Who works: codex, claude, gemini, manual, or an agent that the person has configured. Name one
    /// only if the person did: it is sent their code.
    agent: Option<String>,
    /// Who reviews. Default: the person's setting, else codex, or manual when the agent is manual.
    #[serde(default)]
    reviewers: Vec<String>,
    /// The worker's model. Default: the person's own.
    model: Option<String>,
    /// The worker's effort: low, medium, high, xhigh, max or ultra.
    #[schemars(with = "Option<String>")]
    effort: Option<Effort>,
    /// How often findings may go back to the worker. Default: 2.
    repairs: Option<u32>,
    /// The deadline for each agent turn and each command, such as "30m".
    timeout: Option<String>,
    /// Stop the run once its agents have used this many tokens.
    max_tokens: Option<u64>,
    /// Give the agent and the checks the network.
    #[serde(default)]
    network: bool,
    /// Variables with a literal value, for setup, checks and the agent's commands.
    #[serde(default)]
    env: BTreeMap<String, String>,
    /// Names of the person's own variables to pass on. Only if a check needs them.
    #[serde(default)]
    pass_env: BTreeSet<String>,
    /// Ports of the person's loopback that the checks need, such as a database's.
    #[serde(default)]
    ports: BTreeSet<u16>,
    /// Folders outside the project that the checks need to read.
    #[serde(default)]
    read: BTreeSet<String>,
}

const MAX_LISTED: usize = 50;

impl Tool for Plan {
    const NAME: &str = "selfdex_plan";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let request = self.request(call)?;
        let plan = if call.access == Access::Remote {
            let mut plan = plan::draft(&call.context, &request)?;
            plan.not_saved =
                (plan.stored.is_some()).then(|| "nothing is saved over HTTP".to_owned());
            plan
        } else {
            plan::plan(&call.context, &request)?
        };
        let advice = match &plan.stored {
            Some(stored) if plan.not_saved.is_none() && plan.base.is_some() => {
                Advice::towards(NextStep::Approve, stored.contract.id())
            }
            Some(_) => Advice::say(
                "Show the person this plan. It cannot be approved as it is, and you must not do the task yourself.",
            ),
            None => Advice::say(
                "Tell the person that reading found nothing worth doing. Offer a hunt for bugs (`selfdex_hunt`, or `selfdex hunt` in their terminal), ask whether they have a task in mind, and end your turn. Invent no task.",
            ),
        };
        Reply::new(&PlanJson::new(&plan, None)?, view::plan(&plan, true), advice)
    }
}

impl Plan {
    fn request(self, call: &ToolCall) -> Result<Request> {
        if call.access == Access::Remote && self.project_id.is_none() {
            return Err(only_registered().into());
        }
        if call.access == Access::Remote && !self.signals.is_empty() {
            let cause = "`signals` names files of this machine, which are not read over HTTP";
            return Err(Problem::new(cause, "Leave it out.").into());
        }
        if call.access == Access::Remote && !self.read.is_empty() {
            let cause = "`read` names folders of this machine, which are not looked at over HTTP";
            return Err(Problem::new(cause, "Leave it out.").into());
        }
        if call.access == Access::Remote && (self.with_changes || self.on.is_some()) {
            let cause = "only the commit that is checked out is read over HTTP";
            return Err(Problem::new(cause, "Leave out `on` and `with_changes`.").into());
        }
        self.require_no_conflict()?;
        let timeout = (self.timeout.as_deref().map(humantime::parse_duration).transpose())
            .hint("Give a `timeout` such as \"30m\".")?;
        let project = ProjectChoice::new(self.project_root, self.project_id);
        let source = match (self.from, self.task) {
            (Some(id), task) => run::carry_on(&call.context, &id, task)?,
            (None, Some(task)) if self.slices.is_empty() => Source::Task(task),
            (None, Some(task)) => Source::Tasks(Tasks::new(task, self.slices)),
            (None, None) => self.candidate_index.map(Source::Ranked).unwrap_or_default(),
        };
        let start = self.on.map(|name| run::start_on(&call.context, &project, &source, &name));
        Ok(Request {
            project,
            project_name: self.project_name,
            source,
            start: start.transpose()?,
            with_changes: self.with_changes,
            signals: self.signals,
            // A tool that only reads neither goes online nor pays a model.
            github: false,
            explore: false,
            split: false,
            limit: self.limit.unwrap_or(5).min(MAX_LISTED),
            lists_all: self.limit.is_some(),
            terms: Terms {
                unchecked: self.unchecked,
                work_type: self.work_type,
                write: self.write,
                setup: self.setup,
                checks: self.checks,
                allow: self.allow,
                agent: self.agent,
                reviewers: self.reviewers,
                model: self.model,
                effort: self.effort,
                proof: self.proof,
                repairs: self.repairs,
                timeout,
                max_tokens: self.max_tokens,
                max_time: None,
                network: self.network,
                grants: Grants {
                    env: self.env,
                    pass_env: self.pass_env,
                    ports: self.ports,
                    read: self.read,
                },
            },
        })
    }

    fn require_no_conflict(&self) -> Result<(), Problem> {
        let root = self.project_root.is_some().then_some("project_root");
        let id = self.project_id.is_some().then_some("project_id");
        let name = self.project_name.is_some().then_some("project_name");
        let index = self.candidate_index.map(|_| "candidate_index");
        let task = self.task.is_some().then_some("task");
        let from = self.from.is_some().then_some("from");
        let signals = self.signals.first().map(|_| "signals");
        let (slices, write) =
            (self.slices.first().map(|_| "slices"), self.write.first().map(|_| "write"));
        if slices.is_some() && task.is_none() {
            return Err(Problem::new("`slices` needs a `task`", "Say there what they add up to."));
        }
        let conflicts = [
            (root, id),
            (signals, task.or(from)),
            (task, index),
            (slices, write.or(from)),
            (from, root.or(id).or(name).or(index)),
        ];
        if let Some((one, other)) = conflicts.into_iter().find_map(|(one, other)| one.zip(other)) {
            let cause = format!("`{one}` cannot be used with `{other}`");
            return Err(Problem::new(cause, "Leave one of them out."));
        }
        Ok(())
    }
}
