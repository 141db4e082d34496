//! Running the slices that are ready side by side, each on a thread.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, FixedOffset};

use crate::contract::Slice;
use crate::run::change::Saved;
use crate::run::drive::Fixer;
use crate::run::{Event, LockedRun, Progress, RunWorktrees, Stage, Step, Update};
use crate::sys::text;

enum Message {
    /// With where to say when it was written.
    Event(Box<Event>, SyncSender<Result<DateTime<FixedOffset>>>),
    Update(Update),
    Ended,
}

/// A slice's line to the thread of the whole run.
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

/// Gives each unfinished slice one go. If all have then passed, the workspace gets their join.
pub fn work_on_slices(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    fixer: Fixer,
) -> Result<()> {
    let slices = &worktrees.contract.slices;
    let mut waiting: Vec<&Slice> =
        slices.iter().filter(|slice| !run.has_passed(&slice.name)).collect();
    let at_once = worktrees.contract.budget.subagents.max(1) as usize;
    let what = format!("{} to do, up to {at_once} at once", text::count(waiting.len(), "slice"));
    run.begin(Step::Slices, what)?;

    let (to, messages) = mpsc::channel();
    let mut outcome: Result<()> = Ok(());
    thread::scope(|scope| {
        let mut running = BTreeMap::new();
        loop {
            let is_ready = |slice: &&Slice| slice.after.iter().all(|name| run.has_passed(name));
            let may_start = outcome.is_ok() && running.len() < at_once;
            if let Some(at) = waiting.iter().position(is_ready).filter(|_| may_start) {
                let slice = waiting.remove(at);
                let (context, stop) = (run.context, run.stop.clone());
                outcome =
                    run.begin_slice(slice).and_then(|()| run.slice(&slice.name)).map(|part| {
                        let relay = Relay { name: slice.name.clone(), to: to.clone() };
                        let work = move || {
                            LockedRun::for_slice(context, part, stop, &relay).take_up(fixer)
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
                Message::Event(event, reply) => drop(reply.send(run.journal_for(name, event))),
                Message::Update(update) => run.tell(Update::Slice(name, Box::new(update))),
                Message::Ended => {
                    let ended = running.remove(&name).map_or(Ok(Ok(())), |thread| thread.join());
                    let ended = ended.unwrap_or_else(|_| Err(anyhow!("its thread died")));
                    run.tell(Update::SliceEnded(name.clone(), run.slice_status(&name)));
                    if outcome.is_ok() {
                        outcome = ended.with_context(|| format!("slice `{name}`"));
                    }
                }
            }
        }
    });

    let saved = run.save_edits();
    outcome.and(saved)?;
    match run.state.saved.clone() {
        Some(Saved { tree, .. }) if slices.iter().all(|slice| run.has_passed(&slice.name)) => {
            worktrees.workspace.check_out(&tree)?;
            run.append(Event::Joined)
        }
        _ => run.append(Event::SlicesLeft),
    }
}

impl LockedRun<'_> {
    fn journal_for(&mut self, name: String, event: Box<Event>) -> Result<DateTime<FixedOffset>> {
        let costs = matches!(*event, Event::Spent { .. });
        self.append(Event::InSlice { name, event })?;
        if costs {
            self.tell(Update::Tokens(self.state.tokens()));
        }
        if self.tokens_are_spent() {
            self.stop.limit_to(Some(Duration::ZERO));
        }
        self.state.updated.context("the event has no time")
    }

    fn take_up(mut self, fixer: Fixer) -> Result<()> {
        let by_hand =
            fixer == Fixer::Person && self.state.is_prepared() && !self.state.stage.is_active();
        if by_hand && matches!(self.state.stage, Stage::Blocked(_)) {
            // What an agent left when it failed is not a person's work until they have changed it.
            let left = self.state.saved.as_ref().map(|saved| saved.tree.clone());
            if self.read_edits(self.context)? == left {
                return Ok(());
            }
        }
        if by_hand {
            self.append(Event::Began(Step::Verify))?;
        }
        let taken = self.take_steps(if by_hand { Fixer::Person } else { Fixer::Agent });
        if taken.is_err() {
            // The error in hand says more, and the edits are in the workspace in any case.
            let _ = self.save_edits();
        }
        taken
    }
}
