//! How far a scan has come, on stderr. A quick scan shows nothing.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::comment;
use crate::sys::Tally;

const TICK: Duration = Duration::from_millis(200);
const BAR_AFTER: Duration = Duration::from_secs(1);
/// Away from a terminal, progress is a plain line this often.
const LINE_EVERY: Duration = Duration::from_secs(5);

pub fn watch<T>(tally: &Tally, work: impl FnOnce() -> T) -> T {
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut since, mut bar) = (Instant::now(), None);
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                match (tally.under_way(), std::io::stderr().is_terminal()) {
                    (None, _) => bar = None,
                    (Some((done, total)), true) if since.elapsed() > BAR_AFTER => {
                        (bar.get_or_insert_with(|| new_bar(total))).set_position(done as u64);
                    }
                    (Some((done, total)), false) if since.elapsed() > LINE_EVERY => {
                        comment(&format!("Read {done} of {total} files\n"));
                        since = Instant::now();
                    }
                    _ => {}
                }
            }
        });
        let _working = working;
        work()
    })
}

/// It clears itself when it is dropped.
fn new_bar(total: usize) -> ProgressBar {
    let layout = ProgressStyle::with_template("Read {human_pos} of {human_len} files {wide_bar}");
    ProgressBar::new(total as u64).with_style(layout.expect("a valid template"))
}
