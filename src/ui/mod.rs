//! The dashboard: every project, what waits for a person, and the evidence to decide on.
//!
//! It takes no consent itself. For that it steps aside, and the command line asks as it always does.

mod board;
mod detail;
mod draw;
mod keys;
mod screen;
mod workers;

use std::time::Duration;

use anyhow::Result;
use ratatui::crossterm::event::{self, Event, KeyEventKind};

use crate::store::Context;
use board::{Board, Key};
use detail::Detail;
use keys::{Outcome, Prompt};
use screen::Screen;
use workers::{News, Workers};

/// Short enough for a key to feel immediate.
const TICK: Duration = Duration::from_millis(15);

pub struct Dashboard {
    board: Board,
    selected: Option<Key>,
    detail: Detail,
    /// Whether the detail has the whole screen.
    zoomed: bool,
    helping: bool,
    prompt: Option<Prompt>,
    /// What came of the last action.
    message: Option<String>,
    colour: bool,
    context: Context,
    workers: Workers,
}

/// The arguments of a `selfdex` command that needs the terminal.
pub type Command = Vec<String>;

impl Dashboard {
    pub fn new(context: &Context, colour: bool) -> Self {
        Self {
            board: Board::default(),
            selected: None,
            detail: Detail::default(),
            zoomed: false,
            helping: false,
            prompt: None,
            message: None,
            colour,
            context: context.clone(),
            workers: Workers::start(context),
        }
    }

    /// Has the terminal until the person quits, which is `None`, or chooses a command to run.
    pub fn show(&mut self) -> Result<Option<Command>> {
        let mut screen = Screen::take()?;
        let mut changed = true;
        loop {
            if changed {
                screen.0.draw(|frame| self.draw(frame))?;
            }
            changed = self.workers.news(TICK).map(|news| self.take_in(news)).is_some();
            // Before reading, which never returns from a terminal that has hung up.
            self.context.stop.check()?;
            while event::poll(Duration::ZERO)? {
                changed = true;
                match (event::read()?, &mut self.prompt) {
                    (Event::Key(key), _) if key.kind == KeyEventKind::Press => {
                        match self.press(key) {
                            Outcome::Stay => {}
                            Outcome::Quit => return Ok(None),
                            Outcome::Command(command) => return Ok(Some(command)),
                        }
                    }
                    (Event::Paste(text), Some(prompt)) => prompt.typed += text.trim(),
                    _ => {}
                }
            }
        }
    }

    fn take_in(&mut self, news: News) {
        match news {
            News::Overview(overview) => {
                for dir in self.board.update(overview) {
                    self.workers.scan(dir);
                }
            }
            News::Scan(dir, plan) => self.board.scanned(dir, plan),
            News::Done(message) => self.message = Some(message),
        }
    }
}
