//! Consent as a type. A [`Channel`] cannot be opened inside an agent, only an answered question on
//! one makes a [`Consent`], and an [`Approval`] needs that. A run starts from an [`Approved`] contract.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Code, ContractId, Finding, Frozen, Zone, keywords};
use crate::sys::{Env, ObjectId};

keywords! {
    /// How a person said yes.
    pub enum Via {
        Terminal = "terminal",
        Flag = "flag",
        /// A form that an MCP client showed.
        Elicitation = "elicitation",
    }
}

/// A way to ask a person. It grants nothing by itself.
#[derive(Debug, Clone, Copy)]
pub struct Channel(Via);

/// A person's yes to one question.
#[derive(Debug, Clone, Copy)]
pub struct Consent(Via);

impl Channel {
    const AGENT_MARKERS: [&str; 4] =
        [Consent::CHILD_MARKER, "CODEX_THREAD_ID", "CLAUDECODE", "GEMINI_CLI"];

    pub fn open(via: Via, env: &Env) -> Result<Self, Finding> {
        match Self::AGENT_MARKERS.iter().find(|name| env.get(name).is_some()) {
            None => Ok(Self(via)),
            Some(name) => Err(Finding::new(
                Code::NotApproved,
                format!(
                    "Refused inside an agent ({name} is set): only a person can consent, from their own terminal."
                ),
            )),
        }
    }

    /// A flag such as `--yes` has answered every question in advance.
    pub fn is_flag(self) -> bool {
        self.0 == Via::Flag
    }

    /// `question` puts the question to the person, and fails unless they say yes.
    pub fn ask<E>(self, question: impl FnOnce() -> Result<(), E>) -> Result<Consent, E> {
        if !self.is_flag() {
            question()?;
        }
        Ok(Consent(self.0))
    }
}

impl Consent {
    /// Set for every agent, check and hook that Selfdex starts.
    pub const CHILD_MARKER: &str = "SELFDEX_RUN";

    pub fn via(self) -> Via {
        self.0
    }
}

/// The journal's account of an approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    contract: ContractId,
    via: Via,
    zones: BTreeSet<Zone>,
}

impl Approval {
    pub fn contract(&self) -> &ContractId {
        &self.contract
    }

    /// Each zone that the contract opens must have been named again.
    pub fn grant(contract: &Frozen, consent: Consent, named: &[Zone]) -> Result<Self, Finding> {
        let missing: Vec<String> = (contract.allow.iter().filter(|zone| !named.contains(zone)))
            .map(|zone| format!("--allow {zone}"))
            .collect();
        if !missing.is_empty() {
            let flags = missing.join(" ");
            let message =
                format!("The contract opens hard approval zones. Confirm them by name: {flags}.");
            return Err(Finding::new(Code::NotApproved, message));
        }
        Ok(Self {
            contract: contract.id().clone(),
            via: consent.via(),
            zones: contract.allow.clone(),
        })
    }
}

#[derive(Debug, Clone, derive_more::Deref)]
pub struct Approved {
    #[deref]
    contract: Frozen,
    base: ObjectId,
}

impl Approved {
    /// `None` unless the approval is for this very contract.
    pub fn new(contract: &Frozen, approval: &Approval) -> Option<Self> {
        let base = contract.base.clone()?;
        (approval.contract == *contract.id()).then(|| Self { contract: contract.clone(), base })
    }

    /// The approval of a contract covers each of its slices, from a base that the run has built.
    pub fn slice(&self, name: &str, base: &ObjectId) -> Option<Self> {
        let narrowed = self.narrowed_to(self.slices.named(name)?, base.clone());
        Some(Self { contract: Frozen::new(&narrowed).ok()?, base: base.clone() })
    }

    /// The contract's, unless the gate has replayed the change on a newer commit.
    pub fn base(&self) -> &ObjectId {
        &self.base
    }

    pub fn replayed(self, onto: Option<&ObjectId>) -> Self {
        Self { base: onto.cloned().unwrap_or(self.base), ..self }
    }
}
