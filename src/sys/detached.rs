//! A child that is meant to outlive us.

use std::process::Child;

use anyhow::{Context, Result};

use super::Exit;

/// Dropping it leaves the child running.
pub struct Detached(pub(super) Option<Child>);

impl Detached {
    /// The child's half of [`Cmd::detach`](super::Cmd::detach): it leaves its parent's session,
    /// and with that the terminal and the process group.
    pub fn leave_session() -> Result<()> {
        rustix::process::setsid().context("cannot start a session")?;
        Ok(())
    }

    pub fn ended(&mut self) -> Result<Option<Exit>> {
        let status = self.0.as_mut().map(Child::try_wait).transpose()?;
        Ok(status.flatten().map(Exit::from))
    }
}

impl Drop for Detached {
    fn drop(&mut self) {
        // A thread reaps the child, since zombies would pile up in a long-running server.
        if let Some(mut child) = self.0.take() {
            std::thread::spawn(move || child.wait());
        }
    }
}
