//! Doing two things at once, where one of them cannot leave its thread.

use std::thread::{self, Builder};

/// As much as a main thread has, so that work can nest as deeply on either.
const STACK_BYTES: usize = 8 << 20;

/// Runs `there` on a new thread and `here` on this one, and waits for both.
pub fn beside<A: Send, B>(there: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let thread = Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, there);
        let (thread, own) = (thread.expect("a thread can be started"), here());
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), own)
    })
}
