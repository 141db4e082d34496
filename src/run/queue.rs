//! Working through several approved contracts, a few at a time, until each needs a person.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use anyhow::Result;
use chrono::{DateTime, FixedOffset, Local, TimeDelta};

use super::{Failure, LockedRun, Progress, Report, Run, Stage, Update, background, drive};
use crate::contract::{Attempt, Code};
use crate::store::Context;

const AT_ONCE: usize = 3;
/// Long enough for a subscription's five-hour window. A weekly limit is left to the person.
const MAX_WAIT: TimeDelta = TimeDelta::hours(6);
/// How many limits are waited out for one run.
const MAX_WAITS: usize = 3;
const LOOK_AGAIN: Duration = Duration::from_millis(500);

/// Returns a report for each run, in their order. One that fails does not end the others.
pub fn work_through(
    context: &Context,
    runs: &[Run],
    progress: &dyn Progress,
) -> Result<Vec<Report>> {
    let (next, (updates, received)) = (AtomicUsize::new(0), mpsc::channel());
    let (reports, ended) = mpsc::channel();
    std::thread::scope(|scope| {
        for _ in 0..AT_ONCE.min(runs.len()) {
            let (next, updates, reports) = (&next, updates.clone(), reports.clone());
            scope.spawn(move || {
                while context.stop.check().is_ok() {
                    let at = next.fetch_add(1, Ordering::Relaxed);
                    let Some(run) = runs.get(at) else { break };
                    let _ =
                        reports.send((at, report(context, run, work_on(context, run, &updates))));
                }
            });
        }
        drop(updates);
        received.iter().for_each(|update| progress.report(update));
    });
    context.stop.check()?;
    let mut reports = Vec::from_iter(ended.try_iter());
    reports.sort_by_key(|(at, _)| *at);
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}

/// Where a run stands now, with the refusal or the error that an attempt to move it met.
pub fn report(context: &Context, run: &Run, attempt: Attempt<()>) -> Report {
    let now = Run::find(&context.home, run.id().as_str()).unwrap_or_else(|_| run.clone());
    now.report_after(attempt)
        .unwrap_or_else(|error| Report { failure: Some(Failure::from(&error)), ..now.report() })
}

/// Whether a run can get further without a person's edit, answer or consent.
pub fn has_work(run: &Run) -> bool {
    let is_providers = |code: Code| matches!(code, Code::AgentFailed | Code::ReviewUnavailable);
    match run.state.stage {
        Stage::Approved | Stage::Running(_) => run.state.commit.is_none(),
        Stage::Blocked(_) => run.state.findings.iter().any(|finding| is_providers(finding.code)),
        _ => false,
    }
}

fn work_on(context: &Context, run: &Run, updates: &Sender<Update>) -> Attempt<()> {
    let read = || Run::find(&context.home, run.id().as_str());
    for waits_left in (0..=MAX_WAITS).rev() {
        let run = read()?;
        run.require_approval()?;
        if run.is_held() {
            background::wait(&run, context, Duration::MAX)?;
            break;
        } else if !has_work(&run) {
            break;
        }
        let relay = Relay { id: run.id().short(), updates, may_wait: waits_left > 0 };
        let mut locked = LockedRun::take(context, &run, &relay)?;
        drive::resume(&mut locked)?;
        let Some(until) = relay.waits_until(&locked) else { break };
        locked.tell_result(format!("waiting until {} for a usage limit", until.format("%H:%M")));
        // The lock is released, so that the person can cancel or resume the run meanwhile.
        drop(locked);
        while Local::now() < until && lifts_at(&read()?).is_some() {
            context.stop.check().map_err(anyhow::Error::from)?;
            std::thread::sleep(LOOK_AGAIN);
        }
    }
    Ok(())
}

/// When the limits that block a run lift, if nothing else blocks it.
fn lifts_at(run: &Run) -> Option<DateTime<FixedOffset>> {
    let findings =
        run.state.findings.iter().filter(|_| matches!(run.state.stage, Stage::Blocked(_)));
    findings.map(|finding| finding.lifts_at).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Passes one run's updates to the thread that shows them, each marked with the run's id.
struct Relay<'a> {
    id: &'a str,
    updates: &'a Sender<Update>,
    may_wait: bool,
}

impl Relay<'_> {
    fn waits_until(&self, run: &Run) -> Option<DateTime<FixedOffset>> {
        lifts_at(run).filter(|time| self.may_wait && *time <= Local::now() + MAX_WAIT)
    }
}

impl Progress for Relay<'_> {
    fn report(&self, update: Update) {
        let update = match update {
            Update::Step(_, line) | Update::Result(line) => {
                Update::Result(format!("{}: {line}", self.id))
            }
            Update::NeedsPerson(_) => update,
            _ => return,
        };
        let _ = self.updates.send(update);
    }

    fn will_resume(&self, run: &Run) -> bool {
        self.waits_until(run).is_some()
    }
}
