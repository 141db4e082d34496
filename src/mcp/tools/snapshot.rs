//! `selfdex_control_surface_snapshot`

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Tool, ToolCall, only_registered};
use crate::contract::{Approval, ContractId};
use crate::mcp::Access;
use crate::mcp::reply::{Advice, Reply};
use crate::plan::{self, Candidate, ProjectChoice, Request};
use crate::run::{Failure, Report, Stage, listing};
use crate::sys::Problem;
use crate::view::{self, Line, Page, Projects};

const MAX_RUNS: usize = 20;

/// Everything at a glance: the registered projects, the next task, recent runs, and what is
/// approved or waits for the person. It freezes no contract.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    /// How many recent runs to list. Default: 5.
    #[schemars(range(max = MAX_RUNS))]
    run_limit: Option<usize>,
    /// The registered project whose next task is wanted. Default: where the server was started,
    /// or over HTTP the first that is registered.
    project_id: Option<String>,
}

#[derive(Serialize)]
struct Surface {
    #[serde(flatten)]
    projects: Projects,
    next_task: Option<NextTask>,
    /// Why no next task could be looked for.
    next_task_failure: Option<Failure>,
    recent_runs: Vec<Report>,
    approval_status: ApprovalStatus,
}

#[derive(Serialize)]
struct NextTask {
    project_id: String,
    #[serde(flatten)]
    candidate: Candidate,
}

#[derive(Serialize)]
struct ApprovalStatus {
    /// The approvals of the open runs.
    approved: Vec<Approval>,
    awaiting_commit: Vec<ContractId>,
}

impl Tool for Snapshot {
    const NAME: &str = "selfdex_control_surface_snapshot";
    const EFFECT: Effect = Effect::Reads;

    fn call(self, call: &mut ToolCall) -> Result<Reply> {
        let limit = self.run_limit.unwrap_or(5);
        if limit > MAX_RUNS {
            let next_step = format!("Give one from 0 to {MAX_RUNS}.");
            return Err(Problem::new("`run_limit` is too large", next_step).into());
        }
        let (root, home, visible) = (call.context.root(), &call.context.home, call.visible()?);
        let projects = Projects::load(&root)?;
        let next_task = next_task(call, self.project_id, &projects);
        let (mut open, _) = listing::all_open(home)?;
        open.retain(&visible);
        let ready = open.iter().filter(|run| run.state.stage == Stage::Ready);
        let recent = listing::recent(home)?.filter(&visible).take(limit);
        let surface = Surface {
            projects,
            next_task_failure: next_task.as_ref().err().map(Failure::from),
            next_task: next_task.unwrap_or_default(),
            recent_runs: recent.map(|run| run.report()).collect(),
            approval_status: ApprovalStatus {
                awaiting_commit: ready.map(|run| run.id().clone()).collect(),
                approved: open.into_iter().filter_map(|run| Some(run.state.approval?.0)).collect(),
            },
        };
        let runs = surface.recent_runs.iter().map(view::outcome);
        let page = surface.summary().sections([surface.projects.page(&root)]).sections(runs);
        let advice = Advice::say(
            "`selfdex_plan` freezes the next task, and `selfdex_show` takes a run's `id`.",
        );
        Reply::new(&surface, page, advice)
    }
}

fn next_task(call: &ToolCall, id: Option<String>, known: &Projects) -> Result<Option<NextTask>> {
    let project = match id {
        Some(id) => ProjectChoice::Registered(id),
        None if call.access == Access::Remote => {
            let first = known.projects.first().ok_or_else(only_registered)?;
            ProjectChoice::Registered(first.project_id.clone())
        }
        None => ProjectChoice::default(),
    };
    let request = Request { project, ..Request::default() };
    let plan = plan::draft(&call.context, &request)?;
    let candidate = plan.selected.and_then(|at| plan.candidates.into_iter().nth(at));
    Ok(candidate.map(|candidate| NextTask { project_id: plan.project_id, candidate }))
}

impl Surface {
    fn summary(&self) -> Page {
        let next = match (&self.next_task, &self.next_task_failure) {
            (Some(task), _) => {
                Line::Prose(format!("{} ({})", task.candidate.title, task.project_id))
            }
            (None, Some(failure)) => Line::Alert(format!("unknown: {}", failure.error)),
            (None, None) => Line::Prose("nothing worth doing".to_owned()),
        };
        let status = &self.approval_status;
        Page::titled("Selfdex")
            .field("Next task", [next])
            .code("Approved", status.approved.iter().map(|approval| approval.contract().short()))
            .code("At the gate", status.awaiting_commit.iter().map(ContractId::short))
    }
}
