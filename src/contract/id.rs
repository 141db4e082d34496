//! A contract's id is the hash of its public terms, which hold the hash of its whole content.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Contract, PublicTerms};

/// SHA-256, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[derive(
    Debug,
    Clone,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    derive_more::Display,
)]
#[serde(try_from = "String")]
pub struct ContractId(pub(super) String);

impl ContractId {
    pub fn of(content: &Value) -> Self {
        PublicTerms::of(content).id()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The form that is shown to people and typed by them.
    pub fn short(&self) -> &str {
        &self.0[..12]
    }
}

impl TryFrom<String> for ContractId {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> Result<Self> {
        let valid = hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(valid, "{hex:?} is not a contract id");
        Ok(Self(hex))
    }
}

/// A contract with its id. It can be read and not changed.
#[derive(Debug, Clone, Serialize, JsonSchema, derive_more::Deref)]
pub struct Frozen {
    id: ContractId,
    #[serde(flatten, serialize_with = "without_passwords")]
    #[deref]
    contract: Contract,
    #[serde(skip)]
    content: Value,
}

fn without_passwords<S: serde::Serializer>(contract: &Contract, to: S) -> Result<S::Ok, S::Error> {
    contract.masked().serialize(to)
}

impl Frozen {
    pub fn new(contract: &Contract) -> Result<Self> {
        Self::from_content(serde_json::to_value(contract)?)
    }

    pub fn from_content(content: Value) -> Result<Self> {
        Ok(Self {
            id: ContractId::of(&content),
            contract: Contract::deserialize(&content)?,
            content,
        })
    }

    pub fn id(&self) -> &ContractId {
        &self.id
    }

    pub fn approve_command(&self) -> String {
        let zones: String = self.allow.iter().map(|zone| format!(" --allow {zone}")).collect();
        format!("selfdex approve {}{zones}", self.id.short())
    }

    /// What was hashed.
    pub fn content(&self) -> &Value {
        &self.content
    }
}
