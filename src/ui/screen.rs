//! The terminal, for as long as the dashboard has it.

use anyhow::Result;
use ratatui::{DefaultTerminal, Frame};

/// Gives the terminal back when dropped. ratatui sees to that on a panic.
pub struct Screen(DefaultTerminal);

impl Screen {
    pub fn take() -> Result<Self> {
        Ok(Self(ratatui::try_init().inspect_err(|_| drop(ratatui::try_restore()))?))
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame<'_>)) -> Result<()> {
        self.0.draw(paint)?;
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // It fails only for a terminal that is gone.
        let _ = ratatui::try_restore();
    }
}
