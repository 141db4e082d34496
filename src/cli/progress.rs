//! Live progress on stderr: one status line at a terminal, and plain lines anywhere else.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use console::style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::output::comment;
use crate::agent::Activity;
use crate::contract::secret;
use crate::run::{Progress, Step, Update};
use crate::sys::text;

#[derive(Default)]
pub struct Meter {
    started: OnceCell<Instant>,
    step: Cell<Option<Step>>,
    tokens: Cell<u64>,
    bar: RefCell<Option<ProgressBar>>,
    /// The status line, and below it a row for each slice that is under way.
    lines: MultiProgress,
    rows: RefCell<BTreeMap<String, ProgressBar>>,
}

impl Progress for Meter {
    fn report(&self, update: Update) {
        match update {
            Update::Step(step, what) => {
                self.step.set(Some(step));
                let name = style(format!("{step:7}")).for_stderr().cyan();
                self.keep(&format!("{name} {}", text::one_line(&what)));
                // The gate's commit may ask for a passphrase, which a spinner would overwrite.
                if step == Step::Gate { self.finish() } else { self.status(Some("")) }
            }
            Update::Result(line) => self.keep(&format!("{:7} {}", "", text::one_line(&line))),
            Update::Doing(line) if self.bar.borrow().is_some() => {
                self.status(Some(&text::one_line(&line)))
            }
            Update::Doing(line) => {
                let tokens = self.spent().map(|spent| format!(" ({spent})")).unwrap_or_default();
                self.keep(&format!("{:7} {}{tokens}", "", text::one_line(&line)));
            }
            Update::Tokens(tokens) => {
                self.tokens.set(tokens);
                self.status(None);
            }
            // OSC 9 is a desktop notification, and a terminal that lacks it still has the bell.
            Update::NeedsPerson(line) if std::io::stderr().is_terminal() => {
                comment(&format!("\x1b]9;Selfdex: {}\x07\x07", text::one_line(&line)))
            }
            Update::NeedsPerson(_) => {}
            Update::Slice(name, update) => self.report_slice(&name, *update),
            Update::SliceEnded(name, status) => {
                self.rows.borrow_mut().remove(&name).inspect(|row| row.finish_and_clear());
                self.report(Update::Result(format!("{name}: {status}")));
            }
        }
    }
}

impl Meter {
    /// For an agent's turn outside a run.
    pub fn follow(&self, activity: Activity) {
        match activity {
            Activity::Session(_) => self.status(Some("")),
            Activity::Doing(line) => self.report(Update::Doing(secret::mask(&line))),
            Activity::Tokens(tokens) => self.report(Update::Tokens(tokens)),
        }
    }

    /// Clears the status line, before a question or an answer.
    pub fn finish(&self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
            comment("\n");
        }
    }

    fn report_slice(&self, name: &str, update: Update) {
        match update {
            Update::Step(step, what) if self.bar.borrow().is_some() => {
                let row = self.row(name);
                row.set_prefix(format!("{name}, {step}"));
                row.set_message(text::one_line(&what));
            }
            Update::Doing(line) if self.bar.borrow().is_some() => {
                self.row(name).set_message(text::one_line(&line))
            }
            Update::Step(_, line) | Update::Doing(line) | Update::Result(line) => {
                self.report(Update::Result(format!("{name}: {line}")))
            }
            _ => {}
        }
    }

    fn row(&self, name: &str) -> ProgressBar {
        let mut rows = self.rows.borrow_mut();
        rows.entry(name.to_owned()).or_insert_with(|| self.spinner(Duration::ZERO)).clone()
    }

    fn spinner(&self, elapsed: Duration) -> ProgressBar {
        let layout =
            ProgressStyle::with_template("{spinner} {elapsed:>3} {prefix:.cyan} {wide_msg:.dim}");
        let bar = ProgressBar::new_spinner().with_style(layout.expect("a valid template"));
        let bar = self.lines.add(bar.with_elapsed(elapsed));
        bar.enable_steady_tick(Duration::from_millis(100));
        bar
    }

    fn elapsed(&self) -> Duration {
        self.started.get_or_init(Instant::now).elapsed()
    }

    fn spent(&self) -> Option<String> {
        (self.tokens.get() > 0).then(|| format!("{} tokens", self.tokens.get()))
    }

    /// Prints a line that stays on the screen.
    fn keep(&self, line: &str) {
        let seconds = self.elapsed().as_secs();
        let time = style(format!("{:2}:{:02}", seconds / 60, seconds % 60)).for_stderr().dim();
        let line = format!("{time} {line}\n");
        match &*self.bar.borrow() {
            Some(bar) => bar.suspend(|| comment(&line)),
            None => comment(&line),
        }
    }

    fn status(&self, doing: Option<&str>) {
        if !std::io::stderr().is_terminal() {
            return;
        }
        let mut bar = self.bar.borrow_mut();
        let bar = bar.get_or_insert_with(|| self.spinner(self.elapsed()));
        let parts = [self.step.get().map(|step| step.to_string()), self.spent()];
        bar.set_prefix(parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        if let Some(doing) = doing {
            bar.set_message(doing.to_owned());
        }
    }
}
