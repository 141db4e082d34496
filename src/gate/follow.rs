//! After the push: waiting for CI, closing the run on green, and fixing it on red.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::{merge, message, push};
use crate::analysis::workflow::{self, Trigger};
use crate::contract::Attempt;
use crate::github::{Check, Ci, CiState, CiTimeout, Client, Watch};
use crate::run::{
    Event, LockedRun, Phase, Progress, Push, Report, Run, Shipping, Status, Step, Update, drive,
    preflight,
};
use crate::store::Context;
use crate::sys::{Problem, Stop, Stopped};

pub const DEFAULT_WAIT: Duration = Duration::from_secs(30 * 60);

/// A reading of CI, and where it leaves the run.
pub struct Followed {
    pub ci: Ci,
    pub is_on_github: bool,
    pub report: Report,
}

impl Serialize for Followed {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Flat<'a> {
            state: CiState,
            summary: &'a str,
            checks: &'a [Check],
            #[serde(flatten)]
            report: &'a Report,
        }
        let Self { ci, report, .. } = self;
        Flat { state: ci.state, summary: &ci.summary, checks: &ci.checks, report }
            .serialize(serializer)
    }
}

/// Reads CI for the run's last push. A run that is busy elsewhere is only looked at.
pub fn follow(
    context: &Context,
    run: &Run,
    timeout: CiTimeout,
    progress: &dyn Progress,
) -> Result<Followed> {
    let is_on_github = last_push(run)?.github.is_some();
    let (ci, mut report) = match LockedRun::take(context, run, progress) {
        Ok(mut locked) if locked.state.is_open() => {
            (settle(&mut locked, timeout)?, locked.report())
        }
        unchangeable => {
            drop(unchangeable);
            let ci = read(context, run, timeout, &context.stop, |update| progress.report(update))?;
            if !run.state.is_open() {
                note_on_closed(context, run, &ci)?;
            }
            (ci, run.report())
        }
    };
    report.ci = Some(ci.clone());
    Ok(Followed { ci, is_on_github, report })
}

/// The run stays closed, but the next task goes by what was last seen.
fn note_on_closed(context: &Context, run: &Run, ci: &Ci) -> Result<()> {
    let is_news = |locked: &LockedRun<'_>| {
        let push = locked.state.delivery.pushes.last();
        locked.state.stage.is_closed()
            && ci.state != CiState::Unknown
            && push.is_some_and(|push| push.commit == ci.commit && push.ci.as_ref() != Some(ci))
    };
    match LockedRun::take(context, run, &()) {
        Ok(mut locked) if is_news(&locked) => {
            locked.append(Event::Shipping(Shipping::CiRead(ci.clone())))
        }
        _ => Ok(()),
    }
}

/// Resumes a run in any stage. [`drive::resume`] alone does not push or follow CI.
pub fn resume(run: &mut LockedRun<'_>) -> Attempt<()> {
    let waiting = CiTimeout::new(DEFAULT_WAIT, &run.context.env)?;
    let was_red = run.state.delivery.is_fixable();
    if run.state.delivery.merging.is_some() {
        merge::finish(run)?;
    }
    if run.state.stage.phase() == Phase::Committed && run.state.delivery.granted.is_some() {
        push::push_or_refuse(run)?;
    }
    if run.state.stage.phase() != Phase::Pushed {
        return drive::resume(run);
    } else if run.state.delivery.lacks_pull_request() {
        return Ok(());
    }
    // A re-run may have passed meanwhile. And a repair is spent only on what was seen to be red.
    if settle(run, waiting)?.is_fixable() && was_red && run.state.stage.phase() == Phase::Pushed {
        preflight::require_workspace(run)?;
        run.ship(Shipping::Repairing)?;
        return drive::resume(run);
    }
    Ok(())
}

/// Reads CI, puts that on the record, and completes the run if it is done.
pub(super) fn settle(run: &mut LockedRun<'_>, timeout: CiTimeout) -> Result<Ci> {
    let push = last_push(run)?.clone();
    if run.state.is_pushed() && !timeout.wait.is_zero() {
        // The wait is recorded as a step, so that `status --wait` follows it.
        run.append(Event::Began(Step::Ci))?;
    }
    let ci = match read(run.context, run, timeout, &run.stop, |update| run.tell(update)) {
        Err(error) if Stopped::causing(&error) == Some(Stopped::Cancelled) => {
            run.close_as_cancelled()?;
            return Ok(Ci::unknown(&push.commit, "The run was cancelled."));
        }
        ci => ci?,
    };
    let is_current = run.state.is_pushed()
        || (ci.state == CiState::Passed
            && run.state.commit.is_none()
            && run.state.uncommitted_revisions().is_empty()
            && run.parent()? == &push.commit
            && run.workspace_tree()? == run.trees().objects().tree_of(&push.commit)?);
    if !is_current {
        return Ok(ci);
    }
    run.ship(Shipping::CiRead(ci.clone()))?;
    let delivery = &run.state.delivery;
    // A pull request that was asked for starts CI of its own.
    if !delivery.awaits_green() && !delivery.lacks_pull_request() {
        let Push { commit, remote, branch, .. } = &push;
        let reason = format!("Pushed {} to {remote}/{branch}. {}", commit.short(), ci.summary);
        run.close(Status::Completed, &reason)?;
    }
    Ok(ci)
}

fn read(
    context: &Context,
    run: &Run,
    timeout: CiTimeout,
    stop: &Stop,
    tell: impl Fn(Update),
) -> Result<Ci> {
    let push = last_push(run)?;
    let Some(pushed_to) = &push.github else {
        let summary = format!("CI was not checked, because `{}` is not on GitHub.", push.remote);
        return Ok(Ci::unknown(&push.commit, summary));
    };
    let delivery = &run.state.delivery;
    let is_merged = delivery.route.as_ref().is_some_and(|route| route.through.is_some());
    // A pull request from a fork is checked in the repository that it is made to.
    let pull = delivery.pull_request.as_ref().filter(|_| !is_merged);
    let repository = pull.map_or(pushed_to, |pull| &pull.repository);
    if !timeout.wait.is_zero() {
        tell(Update::Step(Step::Ci, format!("{repository} at {}", push.commit.short())));
    }
    let watch = Watch {
        commit: &push.commit,
        age: Some((chrono::Utc::now() - push.at.to_utc()).to_std().unwrap_or_default()),
        has_started: push.ci.as_ref().is_some_and(|ci| ci.has_started),
        base: pull.map(|pull| pull.base.as_str()),
        likely_cause: &likely_cause(run, push, pull.is_some()),
        timeout,
    };
    Client::new(repository.clone(), &context.env, stop)?
        .watch(&watch, |line| tell(Update::Doing(line.to_owned())))
}

/// Why nothing would start, going by the commit's own workflows.
fn likely_cause(run: &Run, push: &Push, has_pull_request: bool) -> String {
    let commit = run.state.commit.as_ref().or(run.state.delivery.fixed.last());
    if commit.is_some_and(|commit| message::skips_ci(&commit.message)) {
        return "The commit's message tells GitHub to skip it.".to_owned();
    }
    let workflows = || -> Result<Vec<String>> {
        let git = run.trees().objects().open()?;
        let tree = push.commit.tree_in(&git)?;
        let folder = git.find_tree(tree.get_path(Path::new(".github/workflows"))?.id())?;
        let files = folder.iter().flat_map(|entry| git.find_blob(entry.id()));
        Ok(files.map(|file| String::from_utf8_lossy(file.content()).into_owned()).collect())
    };
    let workflows = workflows().unwrap_or_default();
    let starts_on = |event| workflows.iter().any(|text| workflow::starts_on(text, event));
    if workflows.is_empty() {
        "The project has no GitHub workflow.".to_owned()
    } else if has_pull_request {
        "A filter may leave this change out, the pull request may have conflicts, or Actions may be turned off.".to_owned()
    } else if starts_on(Trigger::PullRequest) && !starts_on(Trigger::AnyPush) {
        format!(
            "Its workflows probably run only on pull requests: `selfdex gate {} --pr` opens one.",
            run.id().short()
        )
    } else {
        "A filter may leave this branch or change out, or Actions may be turned off.".to_owned()
    }
}

fn last_push(run: &Run) -> Result<&Push, Problem> {
    run.state.delivery.pushes.last().ok_or_else(|| {
        let id = run.id().short();
        let next_step = format!("Push it with `selfdex gate {id} --push`.");
        Problem::new(format!("run {id} has pushed nothing"), next_step)
    })
}
