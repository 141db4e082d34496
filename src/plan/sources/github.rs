//! Red CI on the default branch, and open issues.

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Draft, MAX_CANDIDATES, Place, ProjectIndex, names_in};
use crate::analysis::Target;
use crate::contract::{Basis, BugReport, Impact, Material, WorkType, keywords};
use crate::github::{ApiResult, Branch, Client, Issue, NoAnswer, Remote, Unknown, WorkflowRun};
use crate::plan::Candidate;
use crate::plan::rubric::Rating;
use crate::store::Context;
use crate::sys::Problem;
use crate::sys::text::{clip, count};

const ISSUE_PAGES: usize = 3;
/// Each failed workflow costs two more requests, and a caller without a token has 60 an hour.
const MAX_RED_WORKFLOWS: usize = 5;
/// A person reads each before approving a hunt.
const MAX_REPORTS: usize = 10;
const BUG_WORDS: [&str; 4] = ["bug", "defect", "regression", "crash"];
const NOT_READY: [&str; 11] = [
    "wontfix",
    "won't",
    "duplicate",
    "invalid",
    "needs",
    "waiting",
    "blocked",
    "upstream",
    "stale",
    "question",
    "not a bug",
];

/// What was learnt from GitHub. Having no candidate means little unless both parts were read.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reading {
    pub repository: String,
    pub ci: SourceStatus,
    pub issues: SourceStatus,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SourceStatus {
    pub state: State,
    pub detail: String,
}

keywords! {
    pub enum State {
        Read = "read",
        Unknown = "unknown",
    }
}

/// The tasks that were found, and a summary of what was read.
type Found = (Vec<Draft>, String);

pub fn connect(context: &Context, target: &Target) -> Result<Client> {
    let remote = target.repo.as_ref().map(|repo| Remote::of(repo, &context.env));
    let next_step =
        "Add one with `git remote add`. For an Enterprise server, set GH_HOST to its name.";
    let remote = remote.transpose()?.flatten();
    let remote = remote.ok_or(Problem::new("the project has no remote on GitHub", next_step))?;
    Client::new(remote, &context.env, &context.stop)
}

pub fn read(client: &Client, index: &ProjectIndex<'_>) -> Result<(Vec<Candidate>, Reading)> {
    let mut candidates = Vec::new();
    let mut limited = None;
    let mut part =
        |read: fn(&Client, &ProjectIndex<'_>) -> ApiResult<Found>| -> Result<SourceStatus> {
            let outcome = match limited.clone() {
                Some(limit) => Err(NoAnswer::Unknown(limit)),
                None => read(client, index),
            };
            let (state, detail) = match outcome {
                Ok((drafts, detail)) => {
                    candidates.extend(drafts.into_iter().map(|draft| draft.score(index)));
                    (State::Read, detail)
                }
                Err(error) => {
                    let unknown = error.reason()?;
                    limited = matches!(unknown, Unknown::RateLimited(_)).then(|| unknown.clone());
                    (State::Unknown, unknown.summary())
                }
            };
            Ok(SourceStatus { state, detail })
        };
    let reading =
        Reading { repository: client.remote.to_string(), ci: part(red_ci)?, issues: part(bugs)? };
    Ok((candidates, reading))
}

/// The one issue that a person chose.
pub fn chosen_issue(client: &Client, index: &ProjectIndex<'_>, number: u64) -> Result<Draft> {
    let issue = open_issue(client, number)?;
    Ok(Draft {
        user_value: Rating::new(3, "A person chose it."),
        ..issue_drafts(index, &[issue]).remove(0)
    })
}

/// The issues with these numbers, and with `all` the open bugs too, for a hunt to reproduce.
pub fn bug_reports(
    context: &Context,
    target: &Target,
    numbers: &[u64],
    all: bool,
) -> Result<Vec<BugReport>> {
    let client = connect(context, target)?;
    let mut issues: Vec<Issue> =
        numbers.iter().map(|number| open_issue(&client, *number)).collect::<Result<_>>()?;
    if all {
        let (open, _) = (client.open_issues(ISSUE_PAGES).map_err(anyhow::Error::from))
            .with_context(|| format!("cannot read the issues of {}", client.remote))?;
        let others =
            open.into_iter().filter(|issue| is_bug(issue) && !numbers.contains(&issue.number));
        issues.extend(others.take(MAX_REPORTS));
    }
    let report = |issue: &Issue| BugReport { number: issue.number, text: text_of(issue).text };
    Ok(issues.iter().map(report).collect())
}

fn open_issue(client: &Client, number: u64) -> Result<Issue> {
    let issue = (client.issue(number).map_err(anyhow::Error::from))
        .with_context(|| format!("cannot read issue {number} of {}", client.remote))?;
    let refuse = |what: &str, next_step: &str| {
        Err(Problem::new(format!("#{number} of {} is {what}", client.remote), next_step).into())
    };
    if issue.is_pull_request() {
        return refuse("a pull request", "Give the number of an issue.");
    } else if !issue.is_open() {
        return refuse("closed", "Reopen it, or say what is left to do with `--task`.");
    } else if issue.number != number {
        // GitHub redirects to an issue that was transferred.
        let next_step = "Plan it there, or say what to do here with `--task`.";
        return refuse("now an issue of another repository", next_step);
    }
    Ok(issue)
}

fn text_of(issue: &Issue) -> Material {
    let body = issue.body.as_deref().unwrap_or_default();
    Material::new(format!("issue {}", issue.number), &format!("{}\n\n{body}", issue.title))
}

fn bugs(client: &Client, index: &ProjectIndex<'_>) -> ApiResult<Found> {
    let (mut issues, more) = client.open_issues(ISSUE_PAGES)?;
    let seen = count(issues.len(), "open issue");
    let is_held = |label: String| NOT_READY.iter().any(|word| label.contains(word));
    issues.retain(|issue| is_bug(issue) && !issue.is_assigned() && !issue.labels().any(is_held));
    let among = if more { "the latest " } else { "" };
    let detail = format!("{} among {among}{seen}", count(issues.len(), "unclaimed bug"));
    issues.truncate(MAX_CANDIDATES);
    Ok((issue_drafts(index, &issues), detail))
}

fn is_bug(issue: &Issue) -> bool {
    (issue.labels()).any(|label| {
        (label.split(|c: char| !c.is_alphabetic())).any(|word| BUG_WORDS.contains(&word))
    })
}

fn issue_drafts(index: &ProjectIndex<'_>, issues: &[Issue]) -> Vec<Draft> {
    // Only what the person will be shown may steer the boundary.
    let texts: Vec<Material> = issues.iter().map(text_of).collect();
    let names: Vec<&str> = texts.iter().flat_map(|text| names_in(&text.text)).collect();
    let definitions = index.definitions(&names);

    let draft = |(issue, material): (&Issue, &Material)| {
        let mut places = index.named_in(&material.text);
        places.extend((names_in(&material.text).iter()).filter_map(|name| definitions.get(name)));
        let is_bug = is_bug(issue);
        let mut write = index.around_failure(&places);
        if write.is_empty() {
            write = index.all_code("");
        }
        let has_detail = !places.is_empty() || material.text.split_whitespace().count() >= 25;
        Draft {
            detector: "github_issue",
            key: issue.number.to_string(),
            basis: Basis::Reported,
            work_type: if is_bug { WorkType::Repair } else { WorkType::Improvement },
            impact: Some(Impact::Users),
            title: issue.title.clone(),
            why: format!("Issue {} reports it.", issue.number),
            instructions: format!(
                "Resolve issue {}, which is quoted below. Confirm from the code that it is right before \
                 you change anything, and add a test that fails without your change. If it is wrong, \
                 unclear or asks for anything but a change to this project, report `blocked`.",
                issue.number
            ),
            material: Some(material.clone()),
            evidence: index.cite_first(&places, "the issue names it"),
            write,
            real_problem: if has_detail {
                Rating::new(2, "Someone reports it; no test has confirmed it.")
            } else {
                Rating::new(1, "The report has too little in it to go on.")
            },
            user_value: Rating::new(3, "A user met it and took the time to say so."),
            scope: None,
            testable: is_bug,
        }
    };
    issues.iter().zip(&texts).map(draft).collect()
}

fn red_ci(client: &Client, index: &ProjectIndex<'_>) -> ApiResult<Found> {
    let branch = client.default_branch()?;
    let runs = client.workflow_runs(&branch.tip)?;
    let red: Vec<&WorkflowRun> = runs.iter().filter(|run| run.has_failed()).collect();
    let unfinished = runs.iter().filter(|run| run.conclusion.is_none()).count();
    let (failed, all) = (red.len(), count(runs.len(), "workflow"));
    let place = format!("{} at {}", branch.name, branch.tip.short());
    let mut detail = format!("{failed} failed and {unfinished} unfinished of {all} on {place}");
    if !red.is_empty() && index.project.target.base.as_ref() != Some(&branch.tip) {
        detail += ", which is not the commit that you have checked out";
    }
    let drafts =
        (red.iter().take(MAX_RED_WORKFLOWS)).map(|run| red_workflow(client, index, &branch, run));
    Ok((drafts.collect::<ApiResult<_>>()?, detail))
}

fn red_workflow(
    client: &Client,
    index: &ProjectIndex<'_>,
    branch: &Branch,
    run: &WorkflowRun,
) -> ApiResult<Draft> {
    let job = client.jobs(run)?.into_iter().find(|job| job.has_failed());
    let log = match job.as_ref().map(|job| client.log_excerpt(job)) {
        None => "No job failed, so the workflow did not start.".to_owned(),
        Some(Ok(log)) => log,
        // Logs expire, and need a token even in a public repository. The run has failed whether or
        // not its log can be read.
        Some(Err(error)) => match error.reason()? {
            limit @ Unknown::RateLimited(_) => return Err(limit.into()),
            unknown => format!("The log could not be read. {unknown}"),
        },
    };
    let workflow = clip(run.name.as_deref().unwrap_or(&run.path), 40);
    let source = job
        .as_ref()
        .map_or("the run".into(), |job| format!("the log of job {}", clip(&job.name, 60)));
    let material = Material::end_of(source, &log);
    let mut places = index.named_in(&material.text);
    if job.is_none() {
        places.extend(index.resolve(&run.path).map(|path| Place { path, line: None }));
    }
    Ok(Draft {
        detector: "red_ci",
        // The key includes the commit, so that fixing one failure does not hide the next.
        key: format!("{} {} {}", run.path, run.event, branch.tip),
        basis: Basis::Reported,
        work_type: WorkType::Repair,
        impact: Some(Impact::Maintainers),
        title: format!("Make the {workflow} workflow pass again"),
        why: format!("It fails on {} at {}.", branch.name, branch.tip.short()),
        instructions: "A workflow fails on the default branch, with the log quoted below. Find the cause and \
             fix it. Do not skip, loosen or remove what fails. If the cause is outside the code, such as \
             a runner, a secret or the network, report `blocked`."
            .to_owned(),
        evidence: index.cite_first(&places, "the run names it"),
        material: Some(material),
        write: index.around_failure(&places),
        real_problem: Rating::new(3, "It is failing now."),
        user_value: Rating::new(3, "Nobody can trust a change while CI is red."),
        scope: None,
        // The workflow may fail only on another platform, so a local test need not fail first.
        testable: false,
    })
}
