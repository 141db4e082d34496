//! Putting a line into an agent's input box: look, paste, look again, and press Enter once.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::processes::Processes;
use super::screen::Screen;
use super::{Bridge, Occupant, Pane, Reason};
use crate::contract::keywords;

const PAUSE: Duration = Duration::from_millis(40);
/// How long a dialog or a draft may take to go away. A half-drawn screen looks like a dialog.
const SETTLE_TIME: Duration = Duration::from_secs(1);
/// Codex treats an Enter that closely follows a burst of keys as part of the text. This wait starts
/// when the text shows, since a slow Codex reads keys long after they were sent.
const AFTER_TYPING: Duration = Duration::from_millis(600);
const TIMEOUT: Duration = Duration::from_secs(20);

keywords! {
    pub enum State {
        Ready = "ready",
        /// The agent is in the middle of a turn, and its input box is empty.
        Busy = "busy",
        Draft = "draft",
        /// Something other than the input box has the keyboard focus.
        Dialog = "dialog",
        Held = "held",
        Suspended = "suspended",
        NoAgent = "no_agent",
        NotTerminal = "not_terminal",
    }
}

impl State {
    pub fn refusal(self, pane: &Pane) -> anyhow::Error {
        const LIST: &str = "`selfdex bridge list` shows where the agents are.";
        let (reason, what, next_step) = match self {
            Self::Ready | Self::Busy => (Reason::Busy, "is busy", "Try again when it is idle."),
            Self::Draft => (
                Reason::Draft,
                "has a draft in its input box",
                "The person has to send or delete it first.",
            ),
            Self::Dialog => (
                Reason::Dialog,
                "shows a dialog, or something else than its input box",
                "Only the person can answer it. Tell them.",
            ),
            Self::Held => (
                Reason::Held,
                "is in copy mode, takes no input, or shares its keys with other panes",
                "The person has to leave that mode first.",
            ),
            Self::Suspended => (
                Reason::Suspended,
                "has a suspended agent",
                "The person can bring it back with `fg`.",
            ),
            Self::NoAgent if pane.tty.is_none() => (
                Reason::NoAgent,
                "has no known terminal device, so an agent there cannot be told from a shell",
                "Upgrade cmux and turn on its shell integration, or run tmux inside it.",
            ),
            Self::NoAgent => {
                (Reason::NoAgent, "has neither Claude Code nor Codex in the foreground", LIST)
            }
            Self::NotTerminal => (Reason::NotTerminal, "is not a terminal", LIST),
        };
        reason.because(format!("the pane {} {what}", pane.id), next_step)
    }
}

impl Bridge<'_> {
    /// The pane's state, and its screen if it has an agent.
    pub(super) fn state(
        &self,
        pane: &Pane,
        processes: &Processes,
    ) -> Result<(State, Option<Screen>)> {
        let Some((agent, _)) = processes.agent_in(pane) else {
            let state = match (pane.is_terminal, processes.has_suspended_agent(pane)) {
                (false, _) => State::NotTerminal,
                (true, true) => State::Suspended,
                (true, false) => State::NoAgent,
            };
            return Ok((state, None));
        };
        let screen = self.mux.screen(pane)?;
        let state = match screen.input_box(agent) {
            _ if screen.is_held => State::Held,
            None => State::Dialog,
            Some(input) if !input.is_empty => State::Draft,
            Some(input) if input.is_busy => State::Busy,
            Some(_) => State::Ready,
        };
        Ok((state, Some(screen)))
    }

    /// Waits until the pane can take a line, and returns its screen. A busy agent queues a line,
    /// but may open a dialog at any moment, so it counts as ready only if the line is pasted in one
    /// piece.
    pub(super) fn await_ready(&self, to: &Occupant, may_be_busy: bool) -> Result<Screen> {
        let started = Instant::now();
        loop {
            let (state, screen) = self.state(&to.pane, &self.same_occupant(to)?)?;
            let timeout = match (state, screen) {
                (State::Ready, Some(screen)) => return Ok(screen),
                (State::Busy, Some(screen)) if may_be_busy && self.mux.can_paste() => {
                    return Ok(screen);
                }
                (State::Busy, _) => TIMEOUT,
                (State::Dialog | State::Draft, _) => SETTLE_TIME,
                _ => Duration::ZERO,
            };
            if started.elapsed() >= timeout {
                return Err(state.refusal(&to.pane));
            }
            std::thread::sleep(PAUSE * 5);
        }
    }

    /// Types the line and presses Enter. After a failure no key is pressed to clean up, since it
    /// could land anywhere.
    pub(super) fn deliver(&self, to: &Occupant, line: &str, may_be_busy: bool) -> Result<()> {
        // Without the space, a last `\`, `@name` or `$name` would keep Enter from submitting.
        let text = format!("{line} ");
        let paste = || self.mux.insert(&to.pane, &self.await_ready(to, may_be_busy)?, &text);
        if !until(paste)? {
            return Err(State::Busy.refusal(&to.pane));
        }
        if !self.mux.can_paste() && until(|| Ok(shows(to, &self.mux.screen(&to.pane)?, line)))? {
            std::thread::sleep(AFTER_TYPING);
        }
        let submit = || {
            self.same_occupant(to)?;
            let screen = self.mux.screen(&to.pane)?;
            Ok(!screen.is_held && shows(to, &screen, line) && self.mux.enter(&to.pane, &screen)?)
        };
        if !until(submit)? {
            let why = "was not seen alone in the input box, so Enter was not pressed";
            return Err(unconfirmed(to, why));
        }
        Ok(())
    }

    pub(super) fn await_taken(&self, to: &Occupant, line: &str) -> Result<()> {
        if !until(|| Ok(!shows(to, &self.mux.screen(&to.pane)?, line)))? {
            return Err(unconfirmed(to, "is still in the input box after one Enter"));
        }
        Ok(())
    }

    /// Lists the processes again, and fails if the pane no longer has the same agent.
    fn same_occupant(&self, occupant: &Occupant) -> Result<Processes> {
        let now = Processes::list(self.context)?;
        if now.agent_in(&occupant.pane) != self.processes.agent_in(&occupant.pane) {
            return Err(Reason::NoAgent.because(
                format!("the agent in the pane {} has exited or been replaced", occupant.pane.id),
                "Ask the person to look at it.",
            ));
        }
        Ok(now)
    }
}

fn shows(occupant: &Occupant, screen: &Screen, line: &str) -> bool {
    let input = occupant.agent.and_then(|agent| screen.input_box(agent));
    input.is_some_and(|input| input.holds(line))
}

pub fn until(mut happened: impl FnMut() -> Result<bool>) -> Result<bool> {
    let started = Instant::now();
    while !happened()? {
        if started.elapsed() >= TIMEOUT {
            return Ok(false);
        }
        std::thread::sleep(PAUSE + started.elapsed() / 20);
    }
    Ok(true)
}

fn unconfirmed(to: &Occupant, what: &str) -> anyhow::Error {
    Reason::Unconfirmed.because(
        format!("the text for {} {what}", to.pane.id),
        "Do not send it again. The person can submit or delete it in that pane.",
    )
}
