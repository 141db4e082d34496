//! Requests to stop: a signal, a file left by `selfdex cancel`, or a spent budget.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("interrupted")]
    Interrupted,
    #[error("cancelled")]
    Cancelled,
    #[error("the budget is spent")]
    OverBudget,
}

impl Stopped {
    /// The request to stop that caused this error. One that only came at the same time is not it.
    pub fn causing(error: &anyhow::Error) -> Option<Self> {
        error.downcast_ref().copied()
    }
}

/// Polled wherever Selfdex waits, so that children are ended before it exits.
#[derive(Clone, Default)]
pub struct Stop {
    signalled: Arc<AtomicBool>,
    /// A signal other than Ctrl-C has come.
    terminated: Arc<AtomicBool>,
    cancel_file: Option<PathBuf>,
    /// When the budget runs out.
    until: Arc<Mutex<Option<Instant>>>,
    parent: Option<Arc<Stop>>,
}

impl Stop {
    pub fn on_signals() -> std::io::Result<Self> {
        let stop = Self::default();
        signal_hook::flag::register(SIGINT, Arc::clone(&stop.signalled))?;
        for signal in [SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, Arc::clone(&stop.terminated))?;
        }
        Ok(stop)
    }

    /// Has the effect of a signal.
    pub fn interrupt(&self) {
        self.signalled.store(true, Ordering::Relaxed);
    }

    pub fn or_when_exists(&self, cancel_file: PathBuf) -> Self {
        Self {
            signalled: Arc::clone(&self.signalled),
            terminated: Arc::clone(&self.terminated),
            cancel_file: Some(cancel_file),
            until: Arc::default(),
            parent: self.parent.clone(),
        }
    }

    /// A new `Stop` that triggers when this one does, and that can also be interrupted alone.
    pub fn child(&self) -> Self {
        Self { parent: Some(Arc::new(self.clone())), ..Self::default() }
    }

    /// Stops once `budget` has passed. `None` removes the limit.
    pub fn limit_to(&self, budget: Option<Duration>) {
        *self.until() = budget.and_then(|budget| Instant::now().checked_add(budget));
    }

    fn until(&self) -> MutexGuard<'_, Option<Instant>> {
        self.until.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a Ctrl-C that was meant for a child.
    pub(super) fn forget_ctrl_c(&self) {
        self.signalled.store(false, Ordering::Relaxed);
    }

    pub(super) fn check_except_ctrl_c(&self) -> Result<(), Stopped> {
        if self.cancel_file.as_ref().is_some_and(|file| file.exists()) {
            Err(Stopped::Cancelled)
        } else if self.terminated.load(Ordering::Relaxed) {
            Err(Stopped::Interrupted)
        } else {
            Ok(())
        }
    }

    pub fn check(&self) -> Result<(), Stopped> {
        self.check_except_ctrl_c()?;
        if self.signalled.load(Ordering::Relaxed) {
            Err(Stopped::Interrupted)
        } else if self.until().is_some_and(|until| until <= Instant::now()) {
            Err(Stopped::OverBudget)
        } else {
            self.parent.as_deref().map_or(Ok(()), Self::check)
        }
    }
}
