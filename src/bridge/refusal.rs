//! Why the bridge did not do what it was asked.

use serde::Serialize;

use crate::contract::keywords;

keywords! {
    pub enum Reason {
        MissingArgument = "missing_argument",
        MultiplexerFailed = "multiplexer_failed",
        /// Something was typed, and was not seen to arrive.
        Unconfirmed = "unconfirmed",
        BadSetting = "bad_setting",
        UnexpectedOutput = "unexpected_output",
        BadBody = "bad_body",
        BadSender = "bad_sender",
        Closed = "closed",
        Thinking = "thinking",
        TooManyTurns = "too_many_turns",
        TooManyReads = "too_many_reads",
        UnknownSelf = "unknown_self",
        NoTarget = "no_target",
        AmbiguousTarget = "ambiguous_target",
        NotTerminal = "not_terminal",
        NoAgent = "no_agent",
        Suspended = "suspended",
        Dialog = "dialog",
        Draft = "draft",
        Busy = "busy",
        Held = "held",
        Outside = "outside",
        OwnPane = "own_pane",
        NotConfirmed = "not_confirmed",
    }
}

#[derive(Debug, Serialize, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    pub code: Reason,
    #[serde(rename = "message")]
    pub cause: String,
    pub next_step: String,
}

impl Reason {
    pub fn because(self, cause: impl Into<String>, next_step: impl Into<String>) -> anyhow::Error {
        anyhow::Error::new(Refusal { code: self, cause: cause.into(), next_step: next_step.into() })
    }
}
