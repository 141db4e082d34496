//! What each key does.

use anyhow::Result;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::board::{self, Key, Row, Scan};
use super::comments::{Comments, Place};
use super::detail::Tab;
use super::{Command, Dashboard};
use crate::run::{self, Failure, LockedRun, Move, NextStep, Run, revise};
use crate::store::StoredContract;
use crate::sys::text;
use crate::view;

pub enum Outcome {
    Stay,
    Quit,
    Command(Command),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Approve,
    Reject,
    Run,
    Resume,
    Verify,
    Cancel,
    Gate,
    Merge,
    Push,
    Ci,
    Hunt,
    Revise,
    /// Resumes at the terminal, which asks what the worker needs.
    Allow,
    Try,
}

/// A question on the last line. It is about one contract, whatever is selected by then.
pub struct Prompt {
    about: About,
    stored: Box<StoredContract>,
    pub typed: String,
}

enum About {
    Reject,
    Cancel,
    Try,
    /// With this many comments on lines.
    Revise(usize),
    Comment(Place),
}

impl Action {
    pub fn key(self) -> (char, &'static str) {
        match self {
            Self::Approve => ('a', "approve"),
            Self::Reject => ('x', "reject"),
            Self::Run => ('r', "run"),
            Self::Resume => ('r', "resume"),
            Self::Verify => ('v', "verify"),
            Self::Cancel => ('x', "cancel"),
            Self::Gate => ('g', "gate"),
            Self::Merge => ('m', "merge"),
            Self::Push => ('p', "push"),
            Self::Ci => ('c', "ask CI"),
            Self::Hunt => ('f', "find bugs"),
            Self::Revise => ('e', "revise"),
            Self::Allow => ('a', "allow"),
            Self::Try => ('t', "try"),
        }
    }

    pub fn for_row(row: &Row<'_>) -> &'static [Self] {
        match row {
            Row::Run(run) => match run.report().next_step {
                Some(NextStep::Approve) => &[Self::Approve, Self::Reject],
                Some(NextStep::Run) => &[Self::Run, Self::Cancel],
                Some(NextStep::Resume) => &[Self::Resume, Self::Revise, Self::Cancel],
                Some(NextStep::Revise) => &[Self::Revise, Self::Cancel],
                Some(NextStep::Verify) => &[Self::Verify, Self::Resume, Self::Cancel],
                Some(NextStep::Gate) => {
                    &[Self::Gate, Self::Merge, Self::Push, Self::Revise, Self::Try, Self::Cancel]
                }
                Some(NextStep::Push) => &[Self::Push, Self::Revise, Self::Cancel],
                Some(NextStep::Ci) => &[Self::Ci, Self::Revise, Self::Cancel],
                Some(NextStep::Wait) => &[Self::Revise, Self::Cancel],
                Some(NextStep::PlanFrom) if run.state.is_open() && !run.needs().is_empty() => {
                    &[Self::Allow, Self::Revise, Self::Cancel]
                }
                _ if revise::require_possible(run).is_ok() && run.state.is_prepared() => {
                    &[Self::Revise]
                }
                Some(NextStep::PlanFrom) if run.state.is_open() => &[Self::Resume, Self::Cancel],
                Some(NextStep::Plan | NextStep::PlanFrom | NextStep::Hunt) | None => &[],
            },
            _ if row.contract().is_some() => &[Self::Approve, Self::Reject, Self::Hunt],
            Row::Next(_, Scan::Done(_)) => &[Self::Hunt],
            _ => &[],
        }
    }
}

impl Prompt {
    fn new(about: About, stored: StoredContract) -> Self {
        Self { about, stored: Box::new(stored), typed: String::new() }
    }

    pub fn question(&self) -> String {
        let id = self.stored.contract.id().short();
        match &self.about {
            About::Reject => format!("Reject {id}? Say why, then Enter; or Esc: "),
            About::Cancel => format!("Cancel run {id}? Its edits are kept. [y/N] "),
            About::Try => format!("{} [y/N] ", view::tryout::QUESTION),
            About::Revise(0) => "Tell the worker, then Enter; or Esc: ".to_owned(),
            About::Revise(comments) => {
                format!("Enter sends {}. Anything to add? ", text::count(*comments, "comment"))
            }
            About::Comment(Place { path, line }) => format!("On {path}:{line}: "),
        }
    }
}

impl Dashboard {
    pub(super) fn press(&mut self, key: KeyEvent) -> Outcome {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return if key.code == KeyCode::Char('c') { Outcome::Quit } else { Outcome::Stay };
        }
        self.message = None;
        if let Some(prompt) = self.prompt.take() {
            return self.answer(prompt, key.code);
        }
        let (page, tab) = (self.detail.page_height(), self.detail.tab as usize);
        match key.code {
            _ if self.helping => self.helping = false,
            KeyCode::Char('?') => self.helping = true,
            KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q') if self.zoomed => {
                self.zoomed = false
            }
            KeyCode::Char('q') => return Outcome::Quit,
            KeyCode::Enter => self.zoomed = true,
            KeyCode::Down | KeyCode::Char('j') => self.step(1),
            KeyCode::Up | KeyCode::Char('k') => self.step(-1),
            KeyCode::PageDown | KeyCode::Char(' ') => self.detail.scroll(page),
            KeyCode::PageUp | KeyCode::Char('b') => self.detail.scroll(-page),
            KeyCode::Home => self.detail.scroll(isize::MIN),
            KeyCode::End => self.detail.scroll(isize::MAX),
            KeyCode::Tab | KeyCode::Right | KeyCode::Char('l') => {
                self.detail.tab = Tab::ALL[(tab + 1) % Tab::ALL.len()]
            }
            KeyCode::BackTab | KeyCode::Left | KeyCode::Char('h') => {
                self.detail.tab = Tab::ALL[(tab + Tab::ALL.len() - 1) % Tab::ALL.len()]
            }
            KeyCode::Char('n') if self.has_cursor() => self.begin_comment(),
            KeyCode::Char('s') => {
                self.board.forget_scans().into_iter().for_each(|dir| self.workers.scan(dir))
            }
            KeyCode::Char(letter) => match self.begin(letter) {
                Ok(outcome) => return outcome,
                Err(error) => self.message = Some(Failure::from(&error).to_string()),
            },
            _ => {}
        }
        Outcome::Stay
    }

    /// Whether a diff has the whole screen, so that its lines can be commented on.
    pub(super) fn has_cursor(&self) -> bool {
        self.zoomed && self.detail.tab == Tab::Diff
    }

    fn begin_comment(&mut self) {
        let rows = self.board.rows();
        let stored = board::place(&rows, self.selected.as_ref()).and_then(|at| rows[at].contract());
        let place = self.detail.place_on_screen(self.detail.cursor_on_screen());
        match stored.zip(place) {
            Some((stored, place)) => {
                self.prompt = Some(Prompt::new(About::Comment(place.clone()), stored.clone()))
            }
            None => self.message = Some("Move to a line of code with ↑ and ↓ first.".to_owned()),
        }
    }

    fn step(&mut self, by: isize) {
        if self.has_cursor() {
            return self.detail.move_cursor(by);
        } else if self.zoomed {
            return self.detail.scroll(by);
        }
        let rows = self.board.rows();
        let Some(at) = board::place(&rows, self.selected.as_ref()) else {
            return;
        };
        let next = if by > 0 {
            rows[at + 1..].iter().find_map(Row::key)
        } else {
            rows[..at].iter().rev().find_map(Row::key)
        };
        self.selected = next.or_else(|| rows[at].key());
    }

    fn begin(&mut self, letter: char) -> Result<Outcome> {
        let rows = self.board.rows();
        let Some(row) = board::place(&rows, self.selected.as_ref()).map(|at| &rows[at]) else {
            return Ok(Outcome::Stay);
        };
        let action = Action::for_row(row).iter().find(|action| action.key().0 == letter);
        if let (Some(Action::Hunt), Row::Next(dir, _)) = (action, row) {
            let words = ["hunt", "--background", "--project-root", &dir.to_string_lossy()];
            return Ok(Outcome::Command(words.map(str::to_owned).into()));
        }
        let Some((&action, stored)) = action.zip(row.contract().cloned()) else {
            return Ok(Outcome::Stay);
        };
        let (id, context) = (stored.contract.id().clone(), self.context.clone());
        let command = |words: &[&str]| {
            let words = words.iter().copied().chain([id.as_str()]);
            Outcome::Command(words.map(str::to_owned).collect())
        };
        let job = match action {
            Action::Approve => {
                stored.save(&context.home)?;
                self.selected = Some(Key::Contract(id.clone()));
                return Ok(command(&["approve"]));
            }
            Action::Gate => return Ok(command(&["gate"])),
            Action::Merge => return Ok(command(&["gate", "--merge"])),
            Action::Push => return Ok(command(&["gate", "--push"])),
            Action::Ci => return Ok(command(&["ci"])),
            Action::Allow => return Ok(command(&["resume", "--background"])),
            Action::Reject | Action::Cancel | Action::Revise | Action::Try => {
                let about = match action {
                    Action::Reject => About::Reject,
                    Action::Cancel => About::Cancel,
                    Action::Try => About::Try,
                    _ => About::Revise(self.comments.get(&id).map_or(0, Comments::count)),
                };
                self.prompt = Some(Prompt::new(about, stored));
                return Ok(Outcome::Stay);
            }
            Action::Hunt => return Ok(Outcome::Stay),
            Action::Run => Move::Run,
            Action::Resume => Move::Resume,
            Action::Verify => Move::Verify,
        };
        self.message = Some(format!("Starting {}…", id.short()));
        self.workers.act(move || {
            let run = Run::latest(&context.home, stored)?;
            if let Err(error) = run::background::detach(&run, &context, job) {
                let findings = error.into_findings()?;
                return Ok(Vec::from_iter(findings.iter().map(ToString::to_string)).join(" "));
            }
            Ok(format!("{} was started. It does not need the dashboard.", id.short()))
        });
        Ok(Outcome::Stay)
    }

    fn answer(&mut self, mut prompt: Prompt, key: KeyCode) -> Outcome {
        let (context, id) = (self.context.clone(), prompt.stored.contract.id().clone());
        let typed = prompt.typed.trim().to_owned();
        match (&prompt.about, key) {
            (About::Cancel, KeyCode::Char('y' | 'Y')) => self.workers.act(move || {
                let run =
                    LockedRun::cancel(&context, &Run::latest(&context.home, *prompt.stored)?)?;
                Ok(format!("{} is {}.", run.id().short(), run.status()))
            }),
            (About::Try, KeyCode::Char('y' | 'Y')) => {
                return Outcome::Command(["try", id.as_str()].map(str::to_owned).into());
            }
            (About::Cancel | About::Try, _) | (_, KeyCode::Esc) => {}
            (About::Reject, KeyCode::Enter) => self.workers.act(move || {
                prompt.stored.save(&context.home)?;
                run::reject(&context, id.as_str(), Some(&*typed).filter(|why| !why.is_empty()))?;
                Ok(format!("Rejected. `selfdex reject {} --undo` takes that back.", id.short()))
            }),
            (About::Comment(_) | About::Revise(0), KeyCode::Enter) if typed.is_empty() => {}
            (About::Comment(place), KeyCode::Enter) => {
                let comments = self.comments.entry(id).or_default();
                comments.add(place.clone(), &typed);
                let kept = text::count(comments.count(), "comment");
                self.message = Some(format!("{kept} so far. Press e to send them to the worker."));
            }
            (About::Revise(_), KeyCode::Enter) => {
                let words = self.comments.get(&id).map_or(typed.clone(), |kept| kept.after(&typed));
                let command = ["revise", "--background", "--", id.as_str(), &words];
                return Outcome::Command(command.map(str::to_owned).into());
            }
            (_, key) => {
                match key {
                    KeyCode::Char(letter) => prompt.typed.push(letter),
                    KeyCode::Backspace => drop(prompt.typed.pop()),
                    _ => {}
                }
                self.prompt = Some(prompt);
            }
        }
        Outcome::Stay
    }
}
