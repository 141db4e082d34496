//! Runs and jobs share one space of ids, so a command can take either.

use anyhow::Result;

use super::Job;
use crate::run::Run;
use crate::store::Home;

pub enum Found {
    Run(Box<Run>),
    Job(Box<Job>),
}

/// The run or job whose id starts with `prefix`. It fails unless there is exactly one.
pub fn find(home: &Home, prefix: &str) -> Result<Found> {
    Ok(match Job::find(home, prefix)? {
        Some(job) => Found::Job(Box::new(job)),
        None => Found::Run(Box::new(Run::find(home, prefix)?)),
    })
}
