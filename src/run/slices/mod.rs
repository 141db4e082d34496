//! Slices: each is a run of its own under narrower terms, and takes the same steps as any other.
//!
//! They share the whole run's journal. Only its thread writes there, and a slice waits until its
//! event is written before it goes on.

mod brief;
mod join;
mod schedule;
mod signatures;
mod standing;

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
pub(super) struct Part {
    pub slice: Slice,
    /// As it was when the slice was taken up.
    pub whole: Box<Run>,
}

impl Begun {
    /// The commit that it started from, and the tree that passed.
    fn passed(&self) -> Option<(&ObjectId, &ObjectId)> {
        let round = self.state.rounds.last().filter(|_| self.state.stage == Stage::Ready)?;
        Some((self.contract.base.as_ref()?, &round.verification.tree))
    }
}

impl Run {
    pub(super) fn slice(&self, name: &str) -> Result<Self> {
        let (slice, begun) =
            (self.stored.contract.slices.named(name).zip(self.state.slices.get(name)))
                .with_context(|| format!("the run has begun no slice `{name}`"))?;
        let mut run = self.clone();
        (run.stored.contract, run.state) = (Frozen::new(&begun.contract)?, begun.state.clone());
        run.part = Some(Part { slice: slice.clone(), whole: Box::new(self.clone()) });
        Ok(run)
    }

    /// Those that have begun, in order.
    pub(super) fn slices(&self) -> Result<Vec<Self>> {
        let begun = self
            .stored
            .contract
            .slices
            .iter()
            .filter(|slice| self.state.slices.contains_key(&slice.name));
        begun.map(|slice| self.slice(&slice.name)).collect()
    }

    /// Itself, unless it is a slice.
    pub(super) fn whole(&self) -> &Self {
        self.part.as_ref().map_or(self, |part| &part.whole)
    }

    pub(super) fn has_passed(&self, name: &str) -> bool {
        self.state.slices.get(name).is_some_and(|slice| slice.passed().is_some())
    }
}
