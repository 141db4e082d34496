//! Slices: each is a run of its own under narrower terms, and takes the same steps as any other.
//!
//! They share their parent run's journal. Only its thread writes there, and a slice waits until its
//! event is written before it goes on.

pub(super) mod brief;
pub(super) mod join;
mod schedule;
mod signatures;
pub(super) mod standing;

use anyhow::{Context, Result};

use super::{Run, Stage, State};
use crate::contract::{Contract, Frozen, Slice};
use crate::sys::ObjectId;
pub(super) use schedule::{Relay, work_on_slices};
pub(super) use signatures::check_signatures;
pub use standing::{SliceReport, SliceStatus};

/// A slice that has begun.
#[derive(Debug, Clone)]
pub struct Begun {
    pub(super) contract: Contract,
    pub(super) state: State,
}

/// What makes a [`Run`] a slice of another.
#[derive(Debug, Clone)]
pub(super) struct SliceOf {
    pub slice: Slice,
    /// The run that it belongs to, as it was when work on the slice started.
    pub parent: Box<Run>,
}

impl Begun {
    /// The commit that it started from, and the tree that passed.
    fn passed(&self) -> Option<(&ObjectId, &ObjectId)> {
        let round = self.state.rounds.last().filter(|_| self.state.stage == Stage::Ready)?;
        Some((self.contract.base.as_ref()?, &round.verification.tree))
    }
}

/// The slices of a run, each as a run of its own.
pub struct SliceRuns<'a> {
    pub(super) run: &'a Run,
}

impl SliceRuns<'_> {
    pub(super) fn get(&self, name: &str) -> Result<Run> {
        let (slice, begun) =
            (self.run.stored.contract.slices.named(name).zip(self.run.state.slices.get(name)))
                .with_context(|| format!("the run has begun no slice `{name}`"))?;
        let mut run = self.run.clone();
        (run.stored.contract, run.state) = (Frozen::new(&begun.contract)?, begun.state.clone());
        run.part = Some(SliceOf { slice: slice.clone(), parent: Box::new(self.run.clone()) });
        Ok(run)
    }

    /// The slices that have begun, in the contract's order.
    pub(super) fn begun(&self) -> Result<Vec<Run>> {
        let slices = self.run.stored.contract.slices.iter();
        let begun = slices.filter(|slice| self.run.state.slices.contains_key(&slice.name));
        begun.map(|slice| self.get(&slice.name)).collect()
    }

    pub(super) fn has_passed(&self, name: &str) -> bool {
        self.run.state.slices.get(name).is_some_and(|slice| slice.passed().is_some())
    }
}
