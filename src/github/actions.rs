//! Workflow runs, their jobs and their logs. Statuses stay strings, as GitHub keeps adding to them.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Deserialize;

use super::{ApiResult, Client};
use crate::sys::ObjectId;

/// A log goes on with clean-up after its error, so the excerpt ends at the error.
const EXCERPT_LINES: usize = 40;

#[derive(Debug)]
pub struct Branch {
    pub name: String,
    pub tip: ObjectId,
}

#[derive(Debug, Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    pub workflow_id: u64,
    pub name: Option<String>,
    /// The workflow's file.
    pub path: String,
    pub event: String,
    pub check_suite_id: Option<u64>,
    pub html_url: Option<String>,
    pub status: Option<String>,
    pub conclusion: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Job {
    pub id: u64,
    pub name: String,
    pub conclusion: Option<String>,
}

impl WorkflowRun {
    pub fn has_failed(&self) -> bool {
        is_failure(&self.conclusion) || is_failure(&self.status)
    }

    pub(super) fn has_passed(&self) -> bool {
        self.status.as_deref() == Some("completed") && self.conclusion.as_deref() == Some("success")
    }

    /// A schedule, an issue or Dependabot starts runs on whichever commit is the newest.
    pub(super) fn judges_the_commit(&self) -> bool {
        matches!(&*self.event, "push" | "pull_request" | "pull_request_target" | "merge_group")
    }

    fn was_skipped(&self) -> bool {
        self.status.as_deref() == Some("completed") && self.conclusion.as_deref() == Some("skipped")
    }
}

impl Job {
    pub fn has_failed(&self) -> bool {
        is_failure(&self.conclusion)
    }
}

fn is_failure(word: &Option<String>) -> bool {
    matches!(word.as_deref(), Some("failure" | "timed_out" | "startup_failure"))
}

impl Client {
    pub fn default_branch_name(&self) -> ApiResult<String> {
        self.get(&self.route(&[], &[]), "/default_branch")
    }

    pub fn default_branch(&self) -> ApiResult<Branch> {
        let name = self.default_branch_name()?;
        let tip = self.get(&self.route(&["branches", &name], &[]), "/commit/sha")?;
        Ok(Branch { name, tip })
    }

    pub fn workflow_runs(&self, commit: &ObjectId) -> ApiResult<Vec<WorkflowRun>> {
        Ok(newest(self.every_workflow_run(commit)?))
    }

    pub(super) fn every_workflow_run(&self, commit: &ObjectId) -> ApiResult<Vec<WorkflowRun>> {
        let url = self.route(&["actions", "runs"], &[("head_sha", commit.as_str())]);
        self.all(url, "/workflow_runs")
    }

    /// Lists the jobs of the run's latest attempt.
    pub fn jobs(&self, run: &WorkflowRun) -> ApiResult<Vec<Job>> {
        let url = self.route(&["actions", "runs", &run.id.to_string(), "jobs"], &[]);
        self.all(url, "/jobs")
    }

    /// The lines that lead up to the job's last error. They are untrusted.
    pub fn log_excerpt(&self, job: &Job) -> ApiResult<String> {
        let url = self.route(&["actions", "jobs", &job.id.to_string(), "logs"], &[]);
        Ok(excerpt(&self.download(&url)?))
    }
}

/// The newest run of each workflow and event. Older ones stay listed after they are replaced.
/// A skipped run, as a new label on a pull request can start, replaces none that did something.
pub(super) fn newest(mut runs: Vec<WorkflowRun>) -> Vec<WorkflowRun> {
    runs.sort_by_key(|run| (run.was_skipped(), Reverse(run.id)));
    let mut seen = HashSet::new();
    runs.retain(|run| seen.insert((run.workflow_id, run.event.clone())));
    runs
}

fn excerpt(log: &str) -> String {
    let lines: Vec<&str> = (log.trim_start_matches('\u{feff}').lines())
        .map(|line| match line.split_once("Z ") {
            Some((time, rest)) if time.len() == 27 && time.starts_with("20") => rest,
            _ => line,
        })
        .collect();
    let error = lines.iter().rposition(|line| line.starts_with("##[error]"));
    let end = error.map_or(lines.len(), |at| at + 1);
    let excerpt = lines[end.saturating_sub(EXCERPT_LINES)..end].join("\n");
    console::strip_ansi_codes(&excerpt).into_owned()
}
