//! Running the slices that are ready side by side, each on a thread.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, FixedOffset};

use super::{join, standing};
use crate::contract::Slice;
use crate::run::drive::Fixer;
use crate::run::{Event, LockedRun, Progress, RunWorktrees, Stage, Step, Update, drive};
use crate::sys::text;

enum Message {
    /// An event to write, and a channel for the time at which it was written.
    Event(Box<Event>, SyncSender<Result<DateTime<FixedOffset>>>),
    Update(Update),
    Ended,
}

/// A slice's channel to the thread of its parent run.
pub struct Relay {
    name: String,
    to: Sender<(String, Message)>,
}

impl Relay {
    pub fn journal(&self, event: Event) -> Result<DateTime<FixedOffset>> {
        let (reply, written) = mpsc::sync_channel(1);
        self.send(Message::Event(Box::new(event), reply));
        written.recv()?
    }

    fn send(&self, message: Message) {
        // The receiver outlives every slice's thread.
        let _ = self.to.send((self.name.clone(), message));
    }
}

impl Progress for Relay {
    fn report(&self, update: Update) {
        self.send(Message::Update(update));
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.send(Message::Ended);
    }
}

/// Works on each unfinished slice once. If all have then passed, the workspace gets their join.
pub fn work_on_slices(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    fixer: Fixer,
) -> Result<()> {
    let slices = &worktrees.contract.slices;
    let mut waiting: Vec<&Slice> =
        slices.iter().filter(|slice| !run.slices().has_passed(&slice.name)).collect();
    let at_once = worktrees.contract.budget.subagents.max(1) as usize;
    let what = format!("{} to do, up to {at_once} at once", text::count(waiting.len(), "slice"));
    run.begin(Step::Slices, what)?;

    let (to, messages) = mpsc::channel();
    let mut outcome: Result<()> = Ok(());
    thread::scope(|scope| {
        let mut running = BTreeMap::new();
        loop {
            let is_ready =
                |slice: &&Slice| slice.after.iter().all(|name| run.slices().has_passed(name));
            let may_start = outcome.is_ok() && running.len() < at_once;
            if let Some(at) = waiting.iter().position(is_ready).filter(|_| may_start) {
                let slice = waiting.remove(at);
                let (context, stop) = (run.context, run.stop.clone());
                outcome = join::begin_slice(run, slice)
                    .and_then(|()| run.slices().get(&slice.name))
                    .map(|part| {
                        let relay = Relay { name: slice.name.clone(), to: to.clone() };
                        let work = move || {
                            take_up(LockedRun::for_slice(context, part, stop, &relay), fixer)
                        };
                        running.insert(slice.name.clone(), scope.spawn(work));
                    });
                continue;
            }
            let Some((name, message)) =
                (!running.is_empty()).then(|| messages.recv().ok()).flatten()
            else {
                break;
            };
            match message {
                Message::Event(event, reply) => drop(reply.send(journal_for(run, name, event))),
                Message::Update(update) => run.tell(Update::Slice(name, Box::new(update))),
                Message::Ended => {
                    let ended = running.remove(&name).map_or(Ok(Ok(())), |thread| thread.join());
                    let ended = ended.unwrap_or_else(|_| Err(anyhow!("its thread died")));
                    run.tell(Update::SliceEnded(name.clone(), standing::slice_status(run, &name)));
                    if outcome.is_ok() {
                        outcome = ended.with_context(|| format!("slice `{name}`"));
                    }
                }
            }
        }
    });

    outcome.and(run.save_edits())?;
    let have_passed = slices.iter().all(|slice| run.slices().has_passed(&slice.name));
    let Some(saved) = run.state.saved.as_ref().filter(|_| have_passed) else {
        return run.append(Event::SlicesLeft);
    };
    worktrees.workspace.check_out(&saved.tree)?;
    run.append(Event::Joined)
}

fn journal_for(
    run: &mut LockedRun<'_>,
    name: String,
    event: Box<Event>,
) -> Result<DateTime<FixedOffset>> {
    let costs = matches!(*event, Event::Spent { .. });
    run.append(Event::InSlice { name, event })?;
    if costs {
        run.tell(Update::Tokens(run.state.tokens()));
    }
    if run.budget().tokens_are_spent() {
        run.stop.limit_to(Some(Duration::ZERO));
    }
    run.state.updated.context("the event has no time")
}

fn take_up(mut run: LockedRun<'_>, fixer: Fixer) -> Result<()> {
    let by_hand = fixer == Fixer::Person && run.state.is_prepared() && !run.state.stage.is_active();
    if by_hand && matches!(run.state.stage, Stage::Blocked(_)) {
        // What an agent left when it failed is not a person's work until they have changed it.
        let left = run.state.saved.as_ref().map(|saved| saved.tree.clone());
        if run.change().read_edits(run.context)? == left {
            return Ok(());
        }
    }
    if by_hand {
        run.append(Event::Began(Step::Verify))?;
    }
    let taken = drive::take_steps(&mut run, if by_hand { Fixer::Person } else { Fixer::Agent });
    if taken.is_err() {
        // The first error is the one to report, and the edits are in the workspace in any case.
        let _ = run.save_edits();
    }
    taken
}
