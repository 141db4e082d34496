//! What a run tells its front end while it works.

use super::{Run, SliceStatus, Step};
use crate::store::Lifecycle;

pub trait Progress {
    fn report(&self, update: Update);

    /// Whether the watcher itself will take this run further, so that nobody need be called.
    fn will_resume(&self, _run: &Run) -> bool {
        false
    }
}

/// Discards the updates of work that nobody watches.
impl Progress for () {
    fn report(&self, _: Update) {}
}

#[derive(Debug, Clone)]
pub enum Update {
    /// A step began, with a few words on it.
    Step(Step, String),
    /// What is going on right now.
    Doing(String),
    /// Something that was established and is worth keeping on the screen.
    Result(String),
    /// Tokens spent by the whole run so far.
    Tokens(u64),
    /// An update from the slice with this name.
    Slice(String, Box<Update>),
    SliceEnded(String, SliceStatus),
    /// The run has come to rest, with a line for a notification.
    NeedsPerson(String),
}

impl Update {
    /// Writes it to the log of a run or job, and passes it on to whoever is watching.
    pub fn publish(self, lifecycle: &Lifecycle, progress: &dyn Progress) {
        if let Some(line) = self.for_log() {
            lifecycle.log(&line);
        }
        progress.report(self);
    }

    fn for_log(&self) -> Option<String> {
        match self {
            Self::Step(step, what) => Some(format!("\n== {step}: {what}")),
            Self::Doing(line) | Self::Result(line) => Some(format!("-- {line}")),
            Self::Tokens(_) | Self::NeedsPerson(_) => None,
            Self::Slice(name, update) => {
                Some(format!("[{name}] {}", update.for_log()?.trim_start()))
            }
            Self::SliceEnded(name, status) => Some(format!("[{name}] {status}")),
        }
    }
}
