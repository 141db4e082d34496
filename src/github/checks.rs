//! Everything that reports on one commit: workflow runs, check runs and commit statuses.

use std::cmp::Reverse;
use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::newest;
use super::{ApiResult, Client, NoAnswer, Unknown, WorkflowRun};
use crate::contract::{Material, keywords};
use crate::sys::ObjectId;

/// Each log costs a request or two, and the first few are enough to show the cause.
const MAX_LOGS: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub source: Source,
    pub outcome: Outcome,
    /// GitHub's own word, such as `timed_out`.
    pub conclusion: String,
    pub url: Option<String>,
    /// The end of a failed check's log, or the summary that it reported. It is untrusted, and
    /// secrets are masked.
    pub excerpt: Option<String>,
}

keywords! {
    pub enum Source {
        Workflow = "workflow",
        /// A job of a workflow that is listed too.
        Job = "job",
        CheckRun = "check_run",
        Status = "status",
        /// The base branch requires it, and nothing has reported under its name.
        Required = "required",
    }
}

keywords! {
    pub enum Outcome {
        Passed = "passed",
        Failed = "failed",
        Cancelled = "cancelled",
        Pending = "pending",
        Skipped = "skipped",
        /// A conclusion that this version of Selfdex does not know.
        Unknown = "unknown",
    }
}

impl Outcome {
    fn of(word: &str) -> Self {
        match word {
            "success" => Self::Passed,
            "failure" | "error" | "timed_out" | "startup_failure" => Self::Failed,
            "cancelled" | "stale" => Self::Cancelled,
            "neutral" | "skipped" => Self::Skipped,
            "queued" | "in_progress" | "waiting" | "requested" | "pending" | "expected"
            | "action_required" => Self::Pending,
            _ => Self::Unknown,
        }
    }
}

impl Check {
    fn new(source: Source, name: &str, word: &str, url: Option<&str>) -> Self {
        let shown = |text: &str| Material::new(text, "").source;
        Self {
            name: crate::sys::text::clip(&shown(name), 200).into_owned(),
            source,
            outcome: Outcome::of(word),
            conclusion: shown(word),
            url: url.map(shown),
            excerpt: None,
        }
    }

    fn explained_by(mut self, summary: &str) -> Self {
        let summary = Material::end_of("", summary).text;
        self.excerpt = (self.outcome == Outcome::Failed && !summary.is_empty()).then_some(summary);
        self
    }
}

/// The conclusion if the check has completed, and else its status. During a re-run, the conclusion
/// may be the old one.
fn word<'a>(status: &'a Option<String>, conclusion: &'a Option<String>) -> &'a str {
    match (status.as_deref(), conclusion.as_deref()) {
        (Some("completed") | None, Some(conclusion)) => conclusion,
        (status, _) => status.unwrap_or("pending"),
    }
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    status: Option<String>,
    conclusion: Option<String>,
    html_url: Option<String>,
    check_suite: Option<Suite>,
    #[serde(default)]
    output: Output,
}

impl CheckRun {
    fn suite(&self) -> Option<u64> {
        self.check_suite.as_ref().map(|suite| suite.id)
    }
}

#[derive(Deserialize)]
struct Suite {
    id: u64,
}

#[derive(Default, Deserialize)]
struct Output {
    title: Option<String>,
    summary: Option<String>,
}

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
    description: Option<String>,
    target_url: Option<String>,
}

/// The checks of a commit at one moment. The first ones are the workflows, in the order of `runs`.
pub(super) struct Listing {
    pub checks: Vec<Check>,
    /// What the token may not read.
    pub unread: Vec<Source>,
    runs: Vec<WorkflowRun>,
}

/// Collects what a token with few permissions is refused, so that the rest can still be read.
#[derive(Default)]
struct Refusals {
    sources: Vec<Source>,
    last: Option<Unknown>,
}

impl Refusals {
    fn or_empty<T>(&mut self, source: Source, answer: ApiResult<Vec<T>>) -> ApiResult<Vec<T>> {
        match answer {
            Err(NoAnswer::Unknown(why)) if why.is_missing_permission() => {
                self.sources.push(source);
                self.last = Some(why);
                Ok(Vec::new())
            }
            answer => answer,
        }
    }
}

impl Client {
    pub(super) fn checks(&self, commit: &ObjectId, required: &[String]) -> ApiResult<Listing> {
        // Check runs are read first, so that the workflow run of every job is in the list that
        // follows.
        let mut refusals = Refusals::default();
        let check_runs = refusals.or_empty(Source::CheckRun, self.check_runs(commit))?;
        let runs = refusals.or_empty(Source::Workflow, self.every_workflow_run(commit))?;
        let statuses = refusals.or_empty(Source::Status, self.statuses(commit))?;
        let Refusals { sources: unread, last } = refusals;
        if let Some(why) = last.filter(|_| unread.len() == 3) {
            return Err(why.into());
        }
        let suites: HashSet<u64> = runs.iter().flat_map(|run| run.check_suite_id).collect();
        let (runs, others): (Vec<_>, Vec<_>) =
            newest(runs).into_iter().partition(WorkflowRun::judges_the_commit);

        let mut checks: Vec<Check> = runs.iter().map(workflow).collect();
        let mut names: HashSet<String> = HashSet::new();
        for run in check_runs {
            let suite = run.suite();
            let owner =
                (runs.iter()).position(|run| suite.is_some() && run.check_suite_id == suite);
            let word = word(&run.status, &run.conclusion);
            let check = |source, word| Check::new(source, &run.name, word, run.html_url.as_deref());
            checks.push(match owner.map(|at| checks[at].outcome) {
                // While a workflow is re-run, its earlier attempt's jobs are still listed.
                Some(Outcome::Pending) if Outcome::of(word) != Outcome::Passed => {
                    check(Source::Job, "pending")
                }
                Some(Outcome::Failed | Outcome::Cancelled | Outcome::Pending) => {
                    check(Source::Job, word)
                }
                // A branch may require a job that no push starts, as with CodeQL's default setup.
                None if required.contains(&run.name)
                    && others.iter().any(|other| other.check_suite_id == suite) =>
                {
                    check(Source::CheckRun, word)
                }
                None if suite.is_some_and(|suite| suites.contains(&suite)) => continue,
                Some(Outcome::Skipped)
                    if Outcome::of(word) == Outcome::Passed && !required.contains(&run.name) =>
                {
                    Check { outcome: Outcome::Skipped, ..check(Source::Job, word) }
                }
                Some(_) if Outcome::of(word) != Outcome::Failed => check(Source::Job, word),
                // This check run is another app's, or a report that failed although its workflow
                // passed.
                _ => {
                    let parts = [&run.output.title, &run.output.summary];
                    let summary: Vec<&str> = parts.into_iter().flat_map(Option::as_deref).collect();
                    check(Source::CheckRun, word).explained_by(&summary.join("\n"))
                }
            });
            names.insert(run.name);
        }
        for status in statuses {
            let url = status.target_url.as_deref();
            let check = Check::new(Source::Status, &status.context, &status.state, url);
            checks.push(check.explained_by(&status.description.unwrap_or_default()));
            names.insert(status.context);
        }
        let has_ended =
            !checks.is_empty() && checks.iter().all(|check| check.outcome != Outcome::Pending);
        if has_ended && !required.is_empty() && unread.contains(&Source::CheckRun) {
            for run in runs.iter().chain(others.iter().filter(|run| run.has_passed())) {
                names.extend(self.jobs(run)?.into_iter().map(|job| job.name));
            }
        }
        // A required check that is still missing may have reported where the token cannot look.
        let word = if has_ended && !unread.is_empty() { "unreadable" } else { "expected" };
        let missing = required.iter().filter(|name| !names.contains(*name));
        checks.extend(missing.map(|name| Check::new(Source::Required, name, word, None)));
        Ok(Listing { checks, unread, runs })
    }

    /// Gives each failed workflow the log of its first failed job.
    pub(super) fn with_logs(&self, listing: Listing) -> ApiResult<Vec<Check>> {
        let Listing { mut checks, runs, .. } = listing;
        let failed =
            (checks.iter_mut().zip(&runs)).filter(|(check, _)| check.outcome == Outcome::Failed);
        for (check, run) in failed.take(MAX_LOGS) {
            // Logs expire, and need a token even in a public repository. The check has failed
            // whether or not its log can be read.
            let log = match self.failing_log(run) {
                Ok(log) => log,
                Err(error) => format!("The log could not be read. {}", error.reason()?),
            };
            *check = check.clone().explained_by(&log);
        }
        Ok(checks)
    }

    /// The names that rulesets and branch protection require before a merge into `branch`.
    pub(super) fn required_checks(&self, branch: &str) -> ApiResult<Vec<String>> {
        #[derive(Deserialize)]
        struct Rule {
            #[serde(default)]
            parameters: Parameters,
        }
        #[derive(Default, Deserialize)]
        struct Parameters {
            #[serde(default)]
            required_status_checks: Vec<Named>,
        }
        #[derive(Deserialize)]
        struct Named {
            context: String,
        }
        #[derive(Deserialize)]
        struct Branch {
            protection: Option<Protection>,
        }
        #[derive(Deserialize)]
        struct Protection {
            required_status_checks: Option<Contexts>,
        }
        #[derive(Deserialize)]
        struct Contexts {
            enforcement_level: Option<String>,
            contexts: Vec<String>,
        }
        let url = self.route(&["rules", "branches", branch], &[]);
        let rules = if_supported(self.all::<Rule>(url, ""))?;
        let branch = if_supported(self.get::<Branch>(&self.route(&["branches", branch], &[]), ""))?;
        let classic = (branch.and_then(|branch| branch.protection?.required_status_checks))
            .filter(|checks| checks.enforcement_level.as_deref() != Some("off"));
        let mut names: Vec<String> = (rules.into_iter().flatten())
            .flat_map(|rule| rule.parameters.required_status_checks)
            .map(|named| named.context)
            .chain(classic.into_iter().flat_map(|checks| checks.contexts))
            .collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// Expands an abbreviated commit id.
    pub fn resolve(&self, start: &str) -> ApiResult<ObjectId> {
        self.get(&self.route(&["commits", start, "status"], &[]), "/sha")
    }

    fn failing_log(&self, run: &WorkflowRun) -> ApiResult<String> {
        Ok(match self.jobs(run)?.iter().find(|job| job.has_failed()) {
            Some(job) => format!("{}\n(job {})", self.log_excerpt(job)?, job.name),
            None => format!("No job failed, so {} did not start.", run.path),
        })
    }

    /// The newest check run of each name in each suite. One name in two workflows is two checks.
    fn check_runs(&self, commit: &ObjectId) -> ApiResult<Vec<CheckRun>> {
        // `latest` goes by the time of completion, and so hides a re-run that has not ended.
        let url = self.route(&["commits", commit.as_str(), "check-runs"], &[("filter", "all")]);
        let mut runs = self.all::<CheckRun>(url, "/check_runs")?;
        runs.sort_by_key(|run| Reverse(run.id));
        let mut seen = HashSet::new();
        runs.retain(|run| seen.insert((run.suite(), run.name.clone())));
        Ok(runs)
    }

    /// Lists the single statuses. GitHub's combined state is ignored, since it is `pending` when
    /// there is no status at all.
    fn statuses(&self, commit: &ObjectId) -> ApiResult<Vec<Status>> {
        let url = self.route(&["commits", commit.as_str(), "status"], &[]);
        self.all(url, "/statuses")
    }
}

fn workflow(run: &WorkflowRun) -> Check {
    let name = format!("{} ({})", run.name.as_ref().unwrap_or(&run.path), run.event);
    let word = word(&run.status, &run.conclusion);
    let check = Check::new(Source::Workflow, &name, word, run.html_url.as_deref());
    // This event runs the base's code, such as a labeler, even when a conflict keeps the tests from starting.
    let shows_nothing = run.event == "pull_request_target" && check.outcome == Outcome::Passed;
    if shows_nothing { Check { outcome: Outcome::Skipped, ..check } } else { check }
}

/// Turns a 403 or 404 into `None`: older servers have no rulesets, and free plans refuse to list
/// them.
fn if_supported<T>(answer: ApiResult<T>) -> ApiResult<Option<T>> {
    match answer {
        // The branch may require checks that this token is not told of.
        Err(NoAnswer::Unknown(why)) if why.is_missing_permission() => Err(why.into()),
        Err(NoAnswer::Unknown(Unknown::Refused { status: 403 | 404, .. })) => Ok(None),
        answer => answer.map(Some),
    }
}
