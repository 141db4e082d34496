//! The loop: take whichever step the journal says is next, until a person is needed.

use std::time::Duration;

use anyhow::Result;

use super::{
    Event, LockedRun, Phase, Run, RunWorktrees, Shipping, Side, Stage, Status, Step, Update, carry,
    prepare, record, review, slices, verify, work,
};
use crate::agent::{self, without_checkout};
use crate::contract::{Agent, Attempt, Code, Confinement, Finding, secret};
use crate::github::Ci;
use crate::store::Context;
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Problem, Stopped};

const MAX_NOTE_BYTES: usize = 16 << 10;

/// Who fixes what verification or review finds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fixer {
    Agent,
    Person,
}

impl Run {
    /// Finds what would stop the run later, before anything is created or paid for.
    pub fn preflight(&self, context: &Context) -> Result<()> {
        self.require_base()?;
        self.sandbox(context)?;
        let contract = &self.stored.contract;
        let env = without_checkout(&context.env, &self.repo().top);
        let reviewers = contract.reviewers.iter().filter(|reviewer| **reviewer != contract.agent);
        [&contract.agent]
            .into_iter()
            .chain(reviewers)
            .chain(contract.slices.agents())
            .try_for_each(|agent| agent::preflight(agent, &env, &context.stop))
    }

    pub fn require_base(&self) -> Result<()> {
        let Some(base) = &self.stored.contract.base else {
            let cause =
                format!("{} has no commit to start from", self.stored.project_dir.display());
            return Err(Problem::new(
                cause,
                "Put the project under git, commit it, and plan again.",
            )
            .into());
        };
        if self.objects().has(base) {
            return Ok(());
        }
        self.repo().open()?;
        let cause = format!("the base commit {} is no longer in the repository", base.short());
        if self.repo().has(base) { Ok(()) } else { Err(Problem::new(cause, "Plan again.").into()) }
    }

    pub fn require_workspace(&self) -> Result<(), Problem> {
        let id = self.id().short();
        let (cause, next_step) = match self.state.stage.phase() {
            _ if self.state.is_prepared() && self.top_of(Side::Workspace).is_dir() => {
                return Ok(());
            }
            Phase::Approved => ("has not started", format!("Start it with `selfdex run {id}`.")),
            _ if self.state.stage.step() == Step::Slices && self.state.is_open() => {
                ("has unfinished slices", format!("See them with `selfdex status {id}`."))
            }
            _ if matches!(self.state.stage.step(), Step::Prepare | Step::Carry) => (
                "has no workspace yet",
                format!("See why with `selfdex status {id}`, then `selfdex resume {id}`."),
            ),
            _ => (
                "no longer has its workspace",
                format!("Take its edits into a new run with `selfdex plan --from {id}`."),
            ),
        };
        Err(Problem::new(format!("run {id} {cause}"), next_step))
    }

    /// Picks the sandbox, and fails if it is weaker than the one in the contract.
    pub(super) fn sandbox(&self, context: &Context) -> Result<SandboxKind> {
        let (sandbox, promised) =
            (SandboxKind::detect(&context.env), self.stored.contract.confinement);
        if Confinement::from(&sandbox) < promised {
            let cause = format!(
                "the contract confines its checks with {promised}, which does not start here now"
            );
            let next_step = format!(
                "{} Or accept what this machine has, with `selfdex plan --from {}`.",
                SandboxKind::how_to_get_one(&context.env),
                self.id().short()
            );
            return Err(Problem::new(cause, next_step).into());
        }
        Ok(sandbox)
    }
}

impl LockedRun<'_> {
    /// Uses up the approval. A run that has already started is left as it is.
    pub fn start(&mut self) -> Attempt<()> {
        self.require_open()?;
        if self.state.stage != Stage::Approved {
            return Ok(());
        }
        self.preflight(self.context)?;
        self.admit()?;
        Ok(self.drive(Fixer::Agent)?)
    }

    pub fn resume(&mut self) -> Attempt<()> {
        match self.state.stage.phase() {
            Phase::Planned | Phase::Approved => self.start(),
            Phase::Committed => Ok(self.complete()?),
            Phase::Closed | Phase::Ready | Phase::Pushed => Ok(()),
            _ => {
                self.require_approval()?;
                Ok(self.drive(Fixer::Agent)?)
            }
        }
    }

    /// A person's correction. A run that is past its worker goes back for it, as a repair.
    pub fn note(&mut self, note: &str) -> Attempt<()> {
        self.require_open()?;
        let (id, slices) = (self.id().short(), &self.stored.contract.slices);
        let has_turn_coming = match self.state.stage.step() {
            Step::Prepare | Step::Work => {
                self.stored.contract.carried.as_ref().is_none_or(|carried| !carried.finished)
                    || self.state.is_prepared()
            }
            _ if self.state.stage.phase() == Phase::Pushed => {
                if !self.state.delivery.ci().is_some_and(Ci::is_fixable) {
                    let cause =
                        format!("run {id} is pushed, and goes back to its worker only for red CI");
                    return Err(Problem::new(
                        cause,
                        format!("Look with `selfdex ci {id} --wait`."),
                    )
                    .into());
                }
                self.why_not_repair().is_none()
            }
            Step::Slices => slices.iter().any(|slice| !self.has_passed(&slice.name)),
            _ => false,
        };
        let can_repair = self.state.is_prepared()
            && self.state.commit.is_none()
            && self.why_not_repair().is_none();
        if note.trim().is_empty() || note.len() > MAX_NOTE_BYTES {
            return Err(Problem::new(
                "a note must have 1 byte to 16 KiB of text",
                "Give the correction in a few sentences.",
            )
            .into());
        }
        if !has_turn_coming && !can_repair {
            let next_step = format!("Go on with `selfdex plan --from {id} --task \"…\"`.");
            return Err(Problem::new(
                format!("run {id} has no turn left in which to follow a note"),
                next_step,
            )
            .into());
        }
        self.append(Event::Noted(secret::mask(note)))?;
        if has_turn_coming { Ok(()) } else { Ok(self.append(Event::RepairGranted)?) }
    }

    /// Verifies and reviews the workspace as it is now. No repair is spent.
    pub fn verify(&mut self) -> Attempt<()> {
        self.require_open()?;
        if self.state.stage.phase() == Phase::Committed {
            return Ok(self.complete()?);
        }
        let is_pushed = self.state.stage.phase() == Phase::Pushed;
        if is_pushed && !self.state.delivery.ci().is_some_and(Ci::is_fixable) {
            return Ok(());
        }
        if self.state.stage.step() != Step::Slices {
            self.require_workspace()?;
            if is_pushed {
                self.ship(Shipping::Repairing)?;
            }
            self.append(Event::Began(Step::Verify))?;
        }
        Ok(self.drive_by_hand()?)
    }

    pub(super) fn drive_by_hand(&mut self) -> Result<()> {
        self.drive(Fixer::Person)
    }

    /// For when another process has left its reason in the cancel file.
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

    fn drive(&mut self, fixer: Fixer) -> Result<()> {
        self.charge_for_crash()?;
        // A person's own `verify` and `gate` are not held to the budget, unless they set agents to work.
        let (contract, is_sliced) =
            (&self.stored.contract, self.state.stage.step() == Step::Slices);
        let starts_agents = fixer == Fixer::Agent
            || (is_sliced
                && contract
                    .slices
                    .agents()
                    .chain([&contract.agent])
                    .any(|it| *it != Agent::Manual));
        let budget = if self.tokens_are_spent() { Some(Duration::ZERO) } else { self.time_left() };
        self.stop.limit_to(budget.filter(|_| starts_agents));
        let pulse = self.pulse();
        let taken = self.take_steps(fixer);
        drop(pulse);
        let stopped = self.stop.check();
        self.stop.limit_to(None);
        let Err(error) = taken else { return Ok(()) };
        match stopped {
            Err(Stopped::Cancelled) => return self.close_as_cancelled(),
            Err(Stopped::OverBudget) => {
                return self.close(Status::Failed, &self.which_budget_is_spent());
            }
            _ => {}
        }
        // The error in hand says more than a second one from writing the record would.
        let _ = record::publish(self.context, self, self.state.stage.status(false));
        Err(error)
    }

    pub(super) fn take_steps(&mut self, fixer: Fixer) -> Result<()> {
        let is_fresh = !self.state.has_trees;
        if self.state.is_prepared() {
            self.require_workspace()?;
        }
        let worktrees = RunWorktrees::open(self)?;
        if is_fresh {
            prepare::create_trees(self, &worktrees)?;
        } else if self.state.stage.step() != Step::Prepare {
            self.require_granted_variables(&worktrees)?;
        }
        let contract = &worktrees.contract;
        let by_hand = fixer == Fixer::Person || contract.agent == Agent::Manual;
        loop {
            if self.state.stage.step() != Step::Gate {
                self.stop.check()?;
            }
            match self.state.stage.step() {
                Step::Prepare => prepare::take_baseline(self, &worktrees, is_fresh)?,
                Step::Carry => carry::apply(self, &worktrees)?,
                Step::Slices => slices::work_on_slices(self, &worktrees, fixer)?,
                Step::Work | Step::Repair if by_hand => return self.append(Event::HandedOver),
                Step::Work => work::take_turn(self, &worktrees)?,
                Step::Verify => verify::verify(self, &worktrees)?,
                Step::Review => review::review(self, &worktrees)?,
                Step::Repair => match self.why_not_repair() {
                    Some(_) if self.part.is_some() => self.append(Event::OutOfRepairs)?,
                    Some(reason) => return self.close(Status::Failed, &reason),
                    None => self.append(Event::RepairGranted)?,
                },
                Step::Gate | Step::Ci => return Ok(()),
            }
            if !self.state.stage.is_active() {
                return Ok(());
            }
        }
    }

    /// Without one that the baseline had, a check would fail and the change would be blamed.
    fn require_granted_variables(&self, worktrees: &RunWorktrees) -> Result<(), Problem> {
        let (then, now) = (
            self.state.baseline.iter().flat_map(|baseline| &baseline.passed),
            worktrees.isolation.passed(),
        );
        match then.into_iter().find(|name| !now.contains(name)) {
            Some(name) => Err(Problem::new(
                format!("{name} was set when the run began, and is not now"),
                format!("Set it, then `selfdex resume {}`.", self.id().short()),
            )),
            None => Ok(()),
        }
    }

    pub(super) fn begin(&mut self, step: Step, what: impl Into<String>) -> Result<()> {
        self.append(Event::Began(step))?;
        self.tell(Update::Step(step, what.into()));
        Ok(())
    }
}
