//! What a front end makes of an error that ended a command. No front end looks inside one itself.

use crate::bridge::Refusal;
use crate::run::{Failure, Report};
use crate::store::ContractChanged;
use crate::sys::Stopped;

pub enum CommandError {
    /// A contract's file was edited. That is an answer about the contract, and not a failure.
    ContractChanged(Box<Report>),
    /// The bridge has codes and exit statuses of its own.
    Bridge(Refusal),
    Interrupted(Failure),
    Failed(Failure),
}

impl From<anyhow::Error> for CommandError {
    fn from(error: anyhow::Error) -> Self {
        if let Some(changed) = error.downcast_ref::<ContractChanged>() {
            return Self::ContractChanged(Box::new(Report::changed(changed)));
        }
        let failure = Failure::from(&error);
        if Stopped::causing(&error) == Some(Stopped::Interrupted) {
            return Self::Interrupted(failure);
        }
        error.downcast().map_or(Self::Failed(failure), Self::Bridge)
    }
}
