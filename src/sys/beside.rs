//! Doing two things at once, where one of them cannot leave its thread.

/// Runs `there` on a new thread and `here` on this one, and waits for both.
pub fn beside<A: Send, B>(there: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = scope.spawn(there);
        let own = here();
        (thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), own)
    })
}
