//! Live progress on stderr: one status line at a terminal, and plain lines anywhere else.

use std::cell::{Cell, RefCell};
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use console::style;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::comment;
use crate::agent::Activity;
use crate::contract::secret;
use crate::run::{Progress, Step, Update};
use crate::sys::text;

#[derive(Default)]
pub struct Meter {
    started: Cell<Option<Instant>>,
    step: Cell<Option<Step>>,
    tokens: Cell<u64>,
    bar: RefCell<Option<ProgressBar>>,
}

impl Progress for Meter {
    fn report(&self, update: Update) {
        match update {
            Update::Step(step, what) => {
                self.step.set(Some(step));
                self.keep(&format!(
                    "{} {}",
                    style(format!("{step:7}")).for_stderr().cyan(),
                    text::one_line(&what)
                ));
                // The gate's commit may ask for a passphrase, which a spinner would overwrite.
                if step == Step::Gate {
                    self.finish()
                } else {
                    self.status(Some(""))
                }
            }
            Update::Result(line) => self.keep(&format!("{:7} {}", "", text::one_line(&line))),
            Update::Doing(line) if self.bar.borrow().is_some() => {
                self.status(Some(&text::one_line(&line)))
            }
            Update::Doing(line) => {
                let tokens = self
                    .spent()
                    .map(|spent| format!(" ({spent})"))
                    .unwrap_or_default();
                self.keep(&format!("{:7} {}{tokens}", "", text::one_line(&line)));
            }
            Update::Tokens(tokens) => {
                self.tokens.set(tokens);
                self.status(None);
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

    fn elapsed(&self) -> Duration {
        let started = self.started.get().unwrap_or_else(Instant::now);
        self.started.set(Some(started));
        started.elapsed()
    }

    fn spent(&self) -> Option<String> {
        (self.tokens.get() > 0).then(|| format!("{} tokens", self.tokens.get()))
    }

    fn keep(&self, line: &str) {
        let seconds = self.elapsed().as_secs();
        let line = format!(
            "{} {line}\n",
            style(format!("{:2}:{:02}", seconds / 60, seconds % 60))
                .for_stderr()
                .dim()
        );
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
        let bar = bar.get_or_insert_with(|| {
            let layout = ProgressStyle::with_template(
                "{spinner} {elapsed:>3} {prefix:.cyan} {wide_msg:.dim}",
            );
            let bar = ProgressBar::new_spinner()
                .with_style(layout.expect("a valid template"))
                .with_elapsed(self.elapsed());
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        let parts = [self.step.get().map(|step| step.to_string()), self.spent()];
        bar.set_prefix(parts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        if let Some(doing) = doing {
            bar.set_message(doing.to_owned());
        }
    }
}
