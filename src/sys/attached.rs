//! Waiting for a child that has the person's terminal, such as a pager or their shell.

use std::io::Write;
use std::process::Child;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};

use super::{Exit, Stop};

const POLL: Duration = Duration::from_millis(20);
const GRACE: Duration = Duration::from_secs(2);

/// One of Selfdex's own two outputs.
#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The terminal sends a Ctrl-C to the child too, and what it means is for the child to decide.
pub(super) fn wait(mut child: Child, input: Vec<u8>, stop: &Stop) -> Result<Exit> {
    if let Some(mut pipe) = child.stdin.take() {
        // A pager that is left early closes the pipe, which is no failure.
        std::thread::spawn(move || pipe.write_all(&input));
    }
    loop {
        if let Some(status) = child.try_wait()? {
            stop.forget_ctrl_c();
            return Ok(status.into());
        }
        if let Err(stopped) = stop.check_except_ctrl_c() {
            end(&mut child)?;
            return Err(stopped.into());
        }
        std::thread::sleep(POLL);
    }
}

fn end(child: &mut Child) -> Result<()> {
    // An interactive shell ignores SIGTERM, and passes SIGHUP on to its jobs.
    for signal in [Signal::TERM, Signal::HUP] {
        let _ = kill_process(Pid::from_child(child), signal);
    }
    let asked = Instant::now();
    while child.try_wait()?.is_none() && asked.elapsed() < GRACE {
        std::thread::sleep(POLL);
    }
    child.kill()?;
    child.wait()?;
    Ok(())
}
