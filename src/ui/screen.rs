//! The terminal, for as long as the dashboard has it.

use std::io::stdout;

use anyhow::Result;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;

/// Gives the terminal back when dropped. ratatui sees to that on a panic.
pub struct Screen(pub DefaultTerminal);

impl Screen {
    pub fn take() -> Result<Self> {
        let screen = Self(ratatui::try_init().inspect_err(|_| drop(ratatui::try_restore()))?);
        // Without this, a paste would be taken for keys.
        execute!(stdout(), EnableBracketedPaste)?;
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // It fails only for a terminal that is gone.
        let _ = execute!(stdout(), DisableBracketedPaste).and(ratatui::try_restore());
    }
}
