//! What the bridge needs of a terminal multiplexer.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::cmux::Cmux;
use super::screen::Screen;
use super::tmux::Tmux;
use super::{Launch, Reason};
use crate::contract::keywords;
use crate::store::Context;
use crate::sys::{Cmd, Stopped, text};

const DEADLINE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Default, Serialize)]
pub struct Pane {
    /// `%3` or `surface:3`.
    pub id: String,
    /// `session:window.pane`, or a cmux workspace.
    pub place: String,
    pub title: String,
    /// The terminal's device, without `/dev/`.
    #[serde(skip)]
    pub tty: Option<String>,
    #[serde(skip)]
    pub is_terminal: bool,
}

keywords! {
    pub enum Placement {
        Pane = "pane",
        Tab = "tab",
    }
}

pub trait Mux {
    /// Tells this server from another whose panes have the same ids.
    fn server(&self) -> &str;

    /// Lists the panes of every window and workspace.
    fn panes(&self) -> Result<Vec<Pane>>;

    /// The caller's pane according to its environment, which may be another process's.
    fn inherited_pane(&self) -> Option<&str>;

    /// Resolves a name that only the multiplexer understands, such as a UUID, to a pane's id.
    fn canonical(&self, _name: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether text arrives as one paste. Keystrokes could answer a dialog that opens midway.
    fn can_paste(&self) -> bool;

    fn screen(&self, pane: &Pane) -> Result<Screen>;

    /// Returns at least the pane's last `lines` lines, if it has that many.
    fn read(&self, pane: &Pane, lines: u16) -> Result<String>;

    /// Types the text. Returns false, having typed nothing, if the pane has changed since `seen`.
    fn insert(&self, pane: &Pane, seen: &Screen, text: &str) -> Result<bool>;

    /// Presses Enter. Returns false, having pressed nothing, if the pane has changed since `seen`.
    fn enter(&self, pane: &Pane, seen: &Screen) -> Result<bool>;

    /// Starts an agent without taking the focus, and returns the id of its pane.
    fn open(&self, beside: &Pane, launch: &Launch) -> Result<String>;
}

/// tmux comes first: where one runs inside the other, it is the inner one.
pub fn detect(context: &Context) -> Result<Box<dyn Mux + '_>> {
    if let Some(tmux) = Tmux::detect(context) {
        return Ok(Box::new(tmux));
    }
    match Cmux::detect(context)? {
        Some(cmux) => Ok(Box::new(cmux)),
        None => Err(Reason::Outside.because(
            "this is not a pane of tmux or cmux",
            "Start both agents in panes of one of them, and Codex with `--no-daemon`.",
        )),
    }
}

pub fn command(program: &str, context: &Context, dir: Option<&Path>) -> Cmd {
    Cmd::new(program, dir.unwrap_or(Path::new("/")), &context.env)
        .deadline(DEADLINE)
        .stop(&context.stop)
}

/// What a command printed, if it succeeded.
pub fn stdout_of(program: &str, command: Cmd) -> Result<String> {
    let cause = match command.output() {
        Ok(output) if output.exit.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Ok(output) => {
            let said = String::from_utf8_lossy(&output.stderr);
            format!("{program} failed ({}): {}", output.exit, text::tail(&said, 3))
        }
        Err(error) if error.is::<Stopped>() => return Err(error),
        Err(error) => format!("{error:#}"),
    };
    let next_step = format!(
        "Check that {program} works here. From a sandbox it does not: use the `selfdex_bridge_` tools there."
    );
    Err(Reason::MultiplexerFailed.because(cause, next_step))
}

pub fn unexpected(program: &str, printed: &str) -> anyhow::Error {
    Reason::UnexpectedOutput.because(
        format!("{program} printed {:?}", text::clip(printed.trim(), 200)),
        format!("Check that {program} is a current version."),
    )
}
