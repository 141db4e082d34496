//! Sending a message, or clearing a neighbour's conversation.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::ledger::{Action, Ledger};
use super::{Act, Bridge, Caller, Message, Occupant, Reason, rules};
use crate::contract::Consent;

const CLEAR: &str = "/clear";

/// The two ends of a message: the caller, and an agent in another pane.
#[derive(Debug, Clone, Serialize)]
pub struct PanePair {
    pub from: Caller,
    pub to: Occupant,
}

/// A message that has passed every check. The limits are checked again when it is sent.
#[derive(Serialize)]
pub struct Outgoing {
    #[serde(flatten)]
    pub route: PanePair,
    pub line: String,
    /// Where the whole message is, if the line only points to it.
    pub file: Option<PathBuf>,
    pub sent: bool,
    #[serde(skip)]
    pub content: Option<String>,
    #[serde(skip)]
    pub tag: Option<(Act, String)>,
}

impl PanePair {
    fn pair(&self) -> rules::Pair<'_> {
        rules::Pair { from: &self.from.occupant.occupant_id, to: &self.to.occupant_id }
    }

    /// Identifies this pair of agent processes.
    pub fn subject(&self) -> String {
        format!("{} > {}", self.from.occupant.occupant_id, self.to.occupant_id)
    }
}

impl Bridge<'_> {
    pub fn route(&self, target: &str) -> Result<PanePair> {
        let (from, to) = (self.caller()?, self.find(target)?);
        if from.occupant.pane.id == to.pane.id {
            let cause = format!("{} is your own pane", to.pane.id);
            return Err(Reason::OwnPane.because(cause, "`selfdex bridge list` shows the others."));
        }
        if to.agent.is_none() {
            return Err(self.state(&to.pane, &self.processes)?.0.refusal(&to.pane));
        }
        Ok(PanePair { from, to })
    }

    /// Checks a message and builds its line, without typing or saving anything.
    pub fn prepare(&self, target: &str, message: Message) -> Result<Outgoing> {
        let (route, home) = (self.route(target)?, &self.context.home);
        let (line, file) = message.line(&route.from, &Ledger::files(home))?;
        rules::allow_message(&Ledger::peek(home)?, &route.pair(), message.tag.as_ref())?;
        self.await_ready(&route.to, true)?;
        let (file, content) = file.unzip();
        Ok(Outgoing { route, line, file, sent: false, content, tag: message.tag })
    }

    /// The ledger stays locked throughout, so that two senders never type into one box.
    pub fn send(&self, outgoing: &mut Outgoing) -> Result<()> {
        let Outgoing { route, line, tag, .. } = &*outgoing;
        let (pair, mut ledger) = (route.pair(), Ledger::open(&self.context.home)?);
        rules::allow_message(&ledger.entries, &pair, tag.as_ref())?;
        if let Some((path, content)) = outgoing.file.as_ref().zip(outgoing.content.as_ref()) {
            ledger.file(path, content)?;
        }
        self.deliver(&route.to, line, true)?;
        ledger.record(pair.from, pair.to, Action::Message(tag.clone()))?;
        self.await_taken(&route.to, line)?;
        outgoing.sent = true;
        Ok(())
    }

    /// Clears an idle agent's conversation. The turn counts of its topics are not reset.
    pub fn clear(&self, route: &PanePair) -> Result<()> {
        let _only_sender = Ledger::open(&self.context.home)?;
        self.deliver(&route.to, CLEAR, false)?;
        self.await_taken(&route.to, CLEAR)
    }

    /// Whether a person has allowed this sender's process to talk to this agent's process.
    pub fn is_confirmed(&self, route: &PanePair) -> Result<bool> {
        let (entries, pair) = (Ledger::peek(&self.context.home)?, route.pair());
        Ok(entries
            .iter()
            .any(|entry| entry.action == Action::Confirmed && pair.has_direction_of(entry)))
    }

    pub fn confirm(&self, route: &PanePair, _: Consent) -> Result<()> {
        let pair = route.pair();
        Ledger::open(&self.context.home)?.record(pair.from, pair.to, Action::Confirmed)
    }
}
