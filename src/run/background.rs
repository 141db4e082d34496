//! Taking a run's steps in a process of its own, which outlives whoever started it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Failure, LockedRun, NextStep, Phase, Report, Run, Stage, admission, preflight, queue};
use crate::contract::{Attempt, keywords};
use crate::store::{Context, poll};
use crate::sys::{Problem, fs};

/// A job that has finished holds the run a moment longer, and the next command would find it
/// busy. A person at the gate's prompt holds it for as long as they like.
const RELEASE_WAIT: Duration = Duration::from_secs(3);

keywords! {
    /// The command that the other process runs.
    pub enum Move {
        Run = "run",
        Resume = "resume",
        Verify = "verify",
    }
}

/// Returns once the job is past its preflight and holds the run, or has ended. So a job that
/// cannot start fails here, and a wait that follows never finds the run still at rest.
pub fn detach(run: &Run, context: &Context, job: Move) -> Attempt<()> {
    run.require_approval()?;
    let locked = LockedRun::take(context, run, &())?;
    if job != Move::Resume {
        locked.require_open()?;
    }
    if locked.state.stage == Stage::Approved {
        admission::require_green_ci(&locked, &context.home)?;
    }
    let before = locked.clone();
    drop(locked);
    let lifecycle = before.lifecycle();
    let _launching = lifecycle.lock_launch()?;
    let journal_size = || before.journal_file().metadata().map(|metadata| metadata.len());
    let size_at_rest = journal_size()?;

    let now = || Run::numbered(&context.home, before.stored.clone(), before.number);
    let has_begun = || Ok(journal_size()? > size_at_rest && now()?.is_moving());

    let Some(exit) = lifecycle.launch(context, job.as_str(), &[run.id().as_str()], has_begun)?
    else {
        return Ok(());
    };
    let now = now()?;
    match background_failure(&now) {
        Some(Failure { error, next_step }) => {
            Err(Problem::new(error, next_step.unwrap_or_else(|| lifecycle.log_hint())).into())
        }
        None if background_answer(&now).is_some() => Ok(()),
        None => Err(lifecycle.died_error(exit).into()),
    }
}

/// As [`detach`], for one process that works through several runs. It returns once one has begun.
/// A run that cannot start is left out, and its report says why.
pub fn detach_all(runs: &[Run], context: &Context) -> Result<Vec<Report>> {
    let admit = |run: &Run| -> Attempt<bool> {
        run.require_approval()?;
        if run.state.stage == Stage::Approved {
            preflight::check(run, context)?;
            admission::require_green_ci(run, &context.home)?;
        }
        Ok(queue::has_work(run) && !run.is_held())
    };
    let admitted = Vec::from_iter(runs.iter().map(|run| (run, admit(run))));
    let waiting = admitted.iter().filter(|(_, admitted)| matches!(admitted, Ok(true)));
    let waiting = Vec::from_iter(waiting.map(|(run, _)| *run));
    let mut has_ended = false;
    if let Some(first) = waiting.first() {
        let lifecycle = first.lifecycle();
        let _launching = lifecycle.lock_launch()?;
        let journal_size = |run: &&Run| Ok(run.journal_file().metadata()?.len());
        let size = || waiting.iter().map(journal_size).sum::<Result<u64>>();
        let size_at_rest = size()?;
        // Every id is passed on, since with a single one the process would wait out no limit.
        let ids = Vec::from_iter(runs.iter().map(|run| run.id().as_str()));
        let has_begun = || Ok(size()? > size_at_rest);
        has_ended = lifecycle.launch(context, Move::Run.as_str(), &ids, has_begun)?.is_some();
    }
    let report = |(run, admitted): (&Run, Attempt<bool>)| {
        let is_queued = !has_ended && matches!(admitted, Ok(true));
        let mut report = queue::report(context, run, admitted.map(drop));
        if is_queued && report.phase == Phase::Approved {
            (report.next, report.next_step) =
                (Some("selfdex status".to_owned()), Some(NextStep::Wait));
        }
        let was_refused = has_ended && report.phase == Phase::Approved && report.failure.is_none();
        let failure = was_refused.then(|| Failure {
            error: "it did not start".to_owned(),
            next_step: Some(format!("See why with `selfdex run {}`.", run.id().short())),
        });
        Report { failure: failure.or(report.failure.clone()), ..report }
    };
    Ok(admitted.into_iter().map(report).collect())
}

/// The run when it next needs a person, or as it is after `timeout`.
pub fn wait(run: &Run, context: &Context, timeout: Duration) -> Result<Run> {
    let started = Instant::now();
    let mut moved = started;
    poll(context, || {
        let latest = Run::find(&context.home, run.id().as_str())?;
        let goes_on = if latest.is_moving() {
            moved = Instant::now();
            started.elapsed() < timeout
        } else {
            latest.is_held() && moved.elapsed() < RELEASE_WAIT
        };
        Ok((!goes_on).then_some(latest))
    })
}

/// The error that ended the last job, which had no terminal to say it at.
pub(super) fn background_failure(run: &Run) -> Option<Failure> {
    let written = |file: &Path| file.metadata().and_then(|metadata| metadata.modified()).ok();
    let is_current = written(&run.lifecycle().answer_file()) >= written(&run.journal_file());
    serde_json::from_str(&background_answer(run).filter(|_| is_current)?).ok()
}

fn background_answer(run: &Run) -> Option<String> {
    let answer = fs::read_text(&run.lifecycle().answer_file()).ok()?;
    answer.filter(|answer| !answer.is_empty())
}
