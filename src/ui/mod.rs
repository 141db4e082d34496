//! The dashboard: every project, what waits for a person, and the evidence to decide on.
//!
//! It takes no consent itself. For that it steps aside, and the command line asks as it always does.

mod board;
mod comments;
mod detail;
mod draw;
mod keys;
mod screen;
mod workers;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use ratatui::crossterm::event::{self, Event, KeyEventKind};

use crate::contract::ContractId;
use crate::run::{Run, revise};
use crate::store::Context;
use board::{Board, Key};
use comments::Comments;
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
    /// Those that have not reached their run yet.
    comments: BTreeMap<ContractId, Comments>,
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
            comments: BTreeMap::new(),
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
            self.context.stop.check()?;
            // With no time at all, the terminal is not read.
            while event::poll(Duration::from_millis(1))? {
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

    /// Drops the comments that a command has sent. They are kept if it was refused.
    pub fn forget_sent_comments(&mut self) {
        let home = &self.context.home;
        self.comments.retain(|id, comments| {
            let Ok(run) = Run::find(home, id.as_str()) else { return true };
            let is_sent = run
                .revisions()
                .last()
                .is_some_and(|last| last.summary().ends_with(&comments.after("")));
            !is_sent && revise::queued(&run).is_empty()
        });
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
