//! Agents in neighbouring panes of tmux or cmux talk to each other, where a person can watch.
//!
//! Text that reaches a shell is a command, and an Enter that reaches a dialog is an approval. So
//! there is no way to send a key: [`deliver`] fills an agent's empty input box, or does nothing.

mod caller;
mod cmux;
mod deliver;
mod ledger;
mod message;
mod mux;
mod processes;
mod refusal;
mod rules;
mod screen;
mod send;
mod spawn;
mod target;
mod tmux;

use anyhow::Result;
use serde::Serialize;

use crate::contract::{Consent, secret};
use crate::store::Context;
use crate::sys::text;
pub use caller::Caller;
pub use deliver::State;
use ledger::{Action, Ledger};
pub use message::{Act, Draft, Message};
use mux::Mux;
pub use mux::{Pane, Placement};
pub use processes::AgentProgram;
use processes::Processes;
pub use refusal::{Reason, Refusal};
pub use send::{Outgoing, PanePair};
pub use spawn::{Launch, Spawned};

pub const DEFAULT_LINES: u16 = 50;
pub const MAX_LINES: u16 = 2000;
const TALLEST_SCREEN: u16 = 200;

/// The multiplexer, with its panes and processes as they were when the bridge was opened.
pub struct Bridge<'a> {
    pub context: &'a Context,
    mux: Box<dyn Mux + 'a>,
    panes: Vec<Pane>,
    processes: Processes,
    /// The pane that the caller says it is in.
    claim: Option<String>,
}

/// A pane, and who is in it.
#[derive(Debug, Clone, Serialize)]
pub struct Occupant {
    #[serde(flatten)]
    pub pane: Pane,
    pub agent: Option<AgentProgram>,
    /// Identifies the agent's process in this pane. A restarted agent gets a new id, and so
    /// inherits no permission or count.
    #[serde(skip)]
    pub occupant_id: String,
}

#[derive(Serialize)]
pub struct Listing {
    pub panes: Vec<Listed>,
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub occupant: Occupant,
    pub state: State,
    pub is_self: bool,
}

#[derive(Serialize)]
pub struct Reading {
    pub pane: String,
    pub text: String,
}

impl<'a> Bridge<'a> {
    pub fn open(context: &'a Context, from: Option<String>) -> Result<Self> {
        if context.env.get(Consent::CHILD_MARKER).is_some() {
            return Err(Reason::Outside.because(
                "an agent that works under a contract cannot reach other panes",
                "Put what you need in your report.",
            ));
        }
        let claim = from.or(caller::claim_in(&context.env)?);
        let mux = mux::detect(context)?;
        Ok(Self { context, panes: mux.panes()?, processes: Processes::list(context)?, mux, claim })
    }

    pub fn list(&self) -> Result<Listing> {
        let own = self.own_pane().ok();
        let listed = |pane: &Pane| {
            Ok(Listed {
                occupant: self.occupant(pane),
                state: self.state(pane, &self.processes)?.0,
                is_self: own.is_some_and(|own| own.id == pane.id),
            })
        };
        let panes = self.panes.iter().map(listed).collect::<Result<_>>()?;
        Ok(Listing { panes })
    }

    /// The last lines of a pane, without the secrets that can be recognised.
    pub fn read(&self, occupant: &Occupant, lines: u16) -> Result<Reading> {
        if !occupant.pane.is_terminal {
            return Err(State::NotTerminal.refusal(&occupant.pane));
        }
        let mut ledger = Ledger::open(&self.context.home)?;
        rules::allow_read(&ledger.entries, &occupant.occupant_id)?;
        let lines = lines.clamp(1, MAX_LINES);
        let text = secret::mask(&self.mux.read(&occupant.pane, lines + TALLEST_SCREEN)?);
        ledger.record("", &occupant.occupant_id, Action::Read)?;
        let mut rows = Vec::from_iter(text.trim_end().lines().map(str::trim_end));
        // An agent leaves most of a tall screen blank, between the conversation and its input box.
        rows.dedup_by(|row, above| row.is_empty() && above.is_empty());
        let last = &rows[rows.len().saturating_sub(lines.into())..];
        Ok(Reading { pane: occupant.pane.id.clone(), text: text::printable(&last.join("\n")) })
    }

    fn occupant(&self, pane: &Pane) -> Occupant {
        let agent = self.processes.agent_in(pane);
        let pid = agent.map_or(0, |(_, pid)| pid);
        Occupant {
            pane: pane.clone(),
            agent: agent.map(|(program, _)| program),
            occupant_id: format!("{} {} {pid}", self.mux.server(), pane.id),
        }
    }
}
