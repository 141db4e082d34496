//! A progress counter for a long job, which a front end reads from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Clone, Default)]
pub struct Tally {
    done: Arc<AtomicUsize>,
    total: Arc<AtomicUsize>,
}

impl Tally {
    pub fn start(&self, total: usize) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    pub fn count(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    /// How many are done and how many there are, while some remain.
    pub fn under_way(&self) -> Option<(usize, usize)> {
        let (done, total) = (self.done.load(Relaxed), self.total.load(Relaxed));
        (done < total).then_some((done, total))
    }
}
