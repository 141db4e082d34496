//! `CAMPAIGN_STATE.json`: the goal, the budgets, and the tasks that people queued.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Root, document};
use crate::contract::{WorkType, Zone};

const FILE: &str = "CAMPAIGN_STATE.json";
const VERSION: u32 = 2;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Campaign {
    campaign: Terms,
    hard_approval_zones: Vec<String>,
    candidate_queue: Vec<Queued>,
    pub latest_run: Option<LatestRun>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Terms {
    goal: String,
    repair_attempts: u32,
    max_subagent_threads: u32,
}

impl Default for Terms {
    fn default() -> Self {
        Self { goal: String::new(), repair_attempts: 2, max_subagent_threads: 3 }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a queued task: text, or an object with `title` and optionally `write`, `work_type`, `project_id`"
)]
enum Queued {
    Text(String),
    Task(QueuedTask),
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct QueuedTask {
    #[serde(alias = "task")]
    pub title: String,
    pub instructions: Option<String>,
    #[serde(default)]
    pub write: Vec<String>,
    pub work_type: Option<WorkType>,
    /// Without it the task is offered for every project of the root.
    pub project_id: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LatestRun {
    pub id: Option<String>,
    pub status: Option<String>,
    pub project_key: Option<String>,
    /// The record, relative to the root.
    pub artifact_path: Option<String>,
    pub summary: Option<String>,
}

impl Campaign {
    pub fn load(root: &Root) -> Result<Self> {
        Ok(document::read_json(&root.dir().join(FILE), VERSION)?.unwrap_or_default())
    }

    pub fn goal(&self) -> Option<&str> {
        Some(self.campaign.goal.trim()).filter(|goal| !goal.is_empty())
    }

    pub fn repair_attempts(&self) -> u32 {
        self.campaign.repair_attempts
    }

    pub fn max_subagents(&self) -> u32 {
        self.campaign.max_subagent_threads
    }

    /// Zones written as free text cannot be enforced, so the agent and the reviewer are told them.
    pub fn non_goals(&self) -> impl Iterator<Item = String> {
        (self.hard_approval_zones.iter())
            .filter(|zone| zone.parse::<Zone>().is_err())
            .map(|zone| format!("Nothing that involves: {zone}"))
    }

    pub fn queue_for(&self, project_id: &str) -> Vec<QueuedTask> {
        let tasks = self.candidate_queue.iter().map(|queued| match queued {
            Queued::Text(title) => QueuedTask { title: title.clone(), ..QueuedTask::default() },
            Queued::Task(task) => task.clone(),
        });
        tasks
            .filter(|task| !task.title.trim().is_empty())
            .filter(|task| task.project_id.as_ref().is_none_or(|id| id == project_id))
            .collect()
    }

    pub fn set_latest_run(root: &Root, run: &LatestRun) -> Result<()> {
        let _lock = root.lock()?;
        let fields: serde_json::Map<String, Value> =
            serde_json::from_value(root.fit_to_share(run)?)?;
        document::edit_json(&root.dir().join(FILE), VERSION, |campaign| {
            match campaign.entry("latest_run").or_insert(Value::Null) {
                Value::Object(latest) => latest.extend(fields),
                other => *other = Value::Object(fields),
            }
        })
    }

    pub(super) fn create_if_missing(root: &Root) -> Result<()> {
        let path = root.dir().join(FILE);
        if path.exists() {
            return Ok(());
        }
        let blank = json!({
            "schema_version": VERSION,
            "campaign": Terms::default(),
            "hard_approval_zones": Zone::ALL,
            "candidate_queue": [],
            "latest_run": null,
        });
        document::write_json(&path, &blank)
    }
}
