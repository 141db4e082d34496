//! Errors that say what to do next.

use super::Stopped;

/// A cause and a next step. It travels inside `anyhow`, and the front end prints both.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Problem {
    pub cause: String,
    pub next_step: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { cause: cause.into(), next_step: next_step.into() }
    }

    pub fn next_step_of(error: &anyhow::Error) -> Option<&str> {
        if Stopped::causing(error) == Some(Stopped::Interrupted) {
            return Some("Nothing is lost: `selfdex status` says how to go on.");
        }
        error.downcast_ref::<Self>().map(|problem| problem.next_step.as_str())
    }
}

pub trait Hint<T> {
    /// Adds a next step, unless a lower layer gave a closer one or the user asked to stop.
    fn hint(self, next_step: impl Into<String>) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Hint<T> for Result<T, E> {
    fn hint(self, next_step: impl Into<String>) -> anyhow::Result<T> {
        self.map_err(|error| {
            let error = error.into();
            if error.is::<Problem>() || error.is::<Stopped>() {
                return error;
            }
            Problem::new(format!("{error:#}"), next_step).into()
        })
    }
}
