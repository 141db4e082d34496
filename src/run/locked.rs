//! A run whose lock this process holds: the only kind that can be changed.

use std::cell::OnceCell;
use std::fs::File;

use anyhow::Result;

use super::cache::VerificationSlot;
use super::event::Opening;
use super::slices::Relay;
use super::{
    Event, Phase, Progress, Run, Shipping, Status, Step, Update, branch, journal, migrate,
    preflight, record, sharing,
};
use crate::agent::codex;
use crate::contract::{Approval, Code, Finding, secret};
use crate::store::{Campaign, Context, StoredContract};
use crate::sys::{Git, Lock, ObjectId, Origin, Stop, Store, fs};

#[derive(derive_more::Deref)]
pub struct LockedRun<'a> {
    pub context: &'a Context,
    /// Also triggers when another process cancels the run.
    pub stop: Stop,
    /// Whether a person waits at a terminal, and can be asked before a repair is spent.
    pub is_attended: bool,
    pub(super) progress: &'a dyn Progress,
    #[deref]
    run: Run,
    hold: Hold<'a>,
    /// It is leased when it is first needed, and kept for as long as the run is held.
    pub(super) verification_slot: OnceCell<VerificationSlot>,
}

enum Hold<'a> {
    Own {
        _lock: Lock,
    },
    /// A slice writes through the thread that holds its parent run.
    Slice(&'a Relay),
}

impl<'a> LockedRun<'a> {
    pub fn take(context: &'a Context, run: &Run, progress: &'a dyn Progress) -> Result<Self> {
        Self::with_lock(context, run, progress, run.lifecycle().lock()?)
    }

    fn with_lock(
        context: &'a Context,
        run: &Run,
        progress: &'a dyn Progress,
        lock: Lock,
    ) -> Result<Self> {
        // Read again: it may have moved on before the lock was ours.
        let mut run = Run::latest(&context.home, StoredContract::load(&context.home, run.id())?)?;
        run.held_by_another = false;
        migrate::migrate(&mut run, context)?;
        if run.state.is_prepared() {
            codex::restore_links(&run.trees().top_of_workspace());
        }
        run.remember_secrets(&context.env);
        let stop = run.lifecycle().stop(context);
        Ok(Self {
            context,
            stop,
            is_attended: false,
            progress,
            run,
            hold: Hold::Own { _lock: lock },
            verification_slot: OnceCell::new(),
        })
    }

    pub(super) fn for_slice(context: &'a Context, run: Run, stop: Stop, relay: &'a Relay) -> Self {
        Self {
            context,
            stop,
            is_attended: false,
            progress: relay,
            run,
            hold: Hold::Slice(relay),
            verification_slot: OnceCell::new(),
        }
    }

    /// Starts a new run if the last one has closed, and changes nothing if one is open.
    pub fn approve(&mut self, approval: Approval) -> Result<()> {
        if self.state.is_open() {
            return Ok(());
        }
        preflight::require_base(self)?;
        // From here on, the run no longer depends on what the user does to their history.
        if let Some(base) = &self.stored.contract.base {
            self.store().import(&self.origin()?, base)?;
        }
        if self.state.stage.is_closed() {
            self.run = Run::numbered(&self.context.home, self.stored.clone(), self.number + 1)?;
            self.stop = self.lifecycle().stop(self.context);
        }
        self.open()?;
        self.mark_open()?;
        self.append(Event::Approved(approval))
    }

    pub fn cancel(context: &'a Context, run: &Run) -> Result<Run> {
        Self::stop_run(context, run, "Cancelled by the user.")
    }

    /// Closes the run as `stopped`, ending its agent and checks first. Its edits are kept.
    pub fn stop_run(context: &'a Context, run: &Run, reason: &str) -> Result<Run> {
        let lifecycle = run.lifecycle();
        let lock = lifecycle.cancel(context, reason, || lifecycle.try_lock())?;
        let mut locked = Self::with_lock(context, run, &(), lock)?;
        if locked.state.stage.phase() == Phase::Committed {
            branch::complete(&mut locked)?;
        }
        if !locked.state.stage.is_closed() {
            locked.open()?;
            locked.close(Status::Stopped, reason)?;
        }
        fs::remove(&context.home.unanswered_plan(run.id()))?;
        lifecycle.forget_cancel()?;
        Ok(locked.run)
    }

    /// Writes the event down before anything acts on it, then brings the root's files up to date.
    pub fn append(&mut self, event: Event) -> Result<()> {
        let (at, changes_record) = match self.hold {
            Hold::Own { .. } => {
                (journal::append(&self.journal_file(), event.clone())?.at, event.changes_record())
            }
            Hold::Slice(relay) => (relay.journal(event.clone())?, false),
        };
        self.run.state.apply(&self.run.stored.contract, event, at);
        if !changes_record {
            return Ok(());
        }
        record::publish(self.context, &self.run, self.state.stage.status(true))
    }

    /// Hands the run back to the person, who may now have work to do in its workspace.
    pub fn refuse_at_gate(&mut self, findings: Vec<Finding>) -> Result<()> {
        self.append(Event::GateRefused(findings))?;
        sharing::end(self)
    }

    pub(super) fn save_edits(&mut self) -> Result<()> {
        let saved = self.change().save(self.context)?;
        saved.map_or(Ok(()), |saved| self.append(Event::Saved(saved)))
    }

    pub fn close(&mut self, status: Status, reason: &str) -> Result<()> {
        // Neither a lost repository nor a damaged campaign file may keep a run from closing.
        if status != Status::Completed
            && let Err(why) = self.save_edits()
        {
            self.tell_result(format!("the edits are only in the workspace: {why:#}"));
        }
        self.append(Event::Closed { status, reason: secret::mask(reason) })?;
        fs::remove(&self.open_marker())?;
        super::rejection::remember(self.context, &self.run)?;
        if let Err(why) = record::note_as_latest(self.context, &self.run) {
            self.tell_result(format!("the campaign's latest run was not updated: {why:#}"));
        }
        Ok(())
    }

    /// Tells whoever is watching, and the run's log.
    pub fn tell(&self, update: Update) {
        update.publish(&self.lifecycle(), self.progress);
    }

    pub fn tell_result(&self, line: impl Into<String>) {
        self.tell(Update::Result(line.into()));
    }

    pub fn tell_doing(&self, line: impl Into<String>) {
        self.tell(Update::Doing(line.into()));
    }

    pub fn open_log(&self) -> Result<File> {
        self.lifecycle().open_log()
    }

    pub fn store(&self) -> Store {
        self.trees().store(self.context)
    }

    pub fn origin(&self) -> Result<Origin> {
        self.trees().origin(self.context)
    }

    /// Git in the user's repository, with their settings and without their hooks.
    pub fn git(&self) -> Git {
        Git::new(&self.repo().top, &self.context.env)
    }

    fn open(&mut self) -> Result<()> {
        fs::remove(&self.context.home.unanswered_plan(self.id()))?;
        if self.state.opening.is_some() {
            return Ok(());
        }
        let root =
            self.context.root_at(self.context.chosen_root.as_ref().unwrap_or(&self.stored.root));
        // Found now, a damaged file costs nothing; found at the close, it would cost the answer.
        Campaign::load(&root)?;
        let contract = &self.stored.contract;
        let record = root.claim_record(&contract.project.key, &contract.task.title)?;
        fs::create_private_dir(&self.dir())?;
        self.append(Event::Opened(Opening { root: root.dir().to_owned(), record }))
    }

    /// Closes the run with the reason that the cancelling process gave.
    pub fn close_as_cancelled(&mut self) -> Result<()> {
        let reason = self.lifecycle().cancel_reason()?;
        self.close(Status::Stopped, &reason)
    }

    pub(super) fn require_open(&self) -> Result<(), Finding> {
        if self.state.stage.is_closed() {
            let message = "This run has closed, and one approval starts one run. Approve it again for a new one.";
            return Err(Finding::new(Code::NotApproved, message));
        }
        self.require_approval()
    }

    pub(super) fn begin(&mut self, step: Step, what: impl Into<String>) -> Result<()> {
        self.append(Event::Began(step))?;
        self.tell(Update::Step(step, what.into()));
        Ok(())
    }

    /// Appends a shipping event. That may open a closed run again, as when a commit is pushed the next day.
    pub fn ship(&mut self, event: Shipping) -> Result<()> {
        self.mark_open()?;
        self.append(Event::Shipping(event))
    }

    /// Comes before any event that opens the run, so that a listing never misses it.
    pub(super) fn mark_open(&self) -> Result<()> {
        if !self.state.is_open() {
            fs::create_private_dir(&self.context.home.open_runs())?;
            File::create(self.open_marker())?;
        }
        Ok(())
    }

    /// The workspace as a tree, kept in the store.
    pub fn workspace_tree(&self) -> Result<ObjectId> {
        preflight::require_workspace(self)?;
        self.snapshot()
    }

    /// The same, also while the workspace is being prepared.
    pub fn snapshot(&self) -> Result<ObjectId> {
        let tree = self.change().snapshot(&self.trees().workspace(self.context)?)?.tree;
        self.trees().keep(&tree, self.context)?;
        Ok(tree)
    }

    /// Copies a commit of the user's into the store, with all that a checkout of it needs.
    pub fn import(&self, commit: &ObjectId) -> Result<()> {
        let store = Store::at(self.store().dir().to_owned(), &self.context.env, &self.stop);
        let origin = self.origin()?;
        store.import(&origin, commit)?;
        for missing in store.import_files(&origin, commit)? {
            self.tell_result(missing);
        }
        Ok(())
    }
}
