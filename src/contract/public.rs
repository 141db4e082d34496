//! The terms that a commit carries, from which anyone can work out its contract's id.
//!
//! They say where a change may go. All the rest, where a command may hold a key or a private
//! path, is there only as a digest.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Boundary, ContractId, Zone, digest};
use crate::sys::ObjectId;

const SHOWN: [(&str, &str); 5] = [
    ("allow", "/allow"),
    ("base", "/base"),
    ("protected", "/protected"),
    ("subdir", "/project/subdir"),
    ("write", "/write"),
];

#[derive(Debug, Clone, PartialEq)]
pub struct PublicTerms(Value);

#[derive(Deserialize)]
pub struct Limits {
    #[serde(default)]
    pub allow: BTreeSet<Zone>,
    pub base: ObjectId,
    pub protected: Option<Boundary>,
    #[serde(default)]
    pub subdir: String,
    pub write: Boundary,
}

impl PublicTerms {
    /// Takes the stored JSON, not the struct, so an id outlives fields added in later releases.
    pub fn of(content: &Value) -> Self {
        let is_empty = |value: &Value| {
            value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
        };
        let mut terms: Map<String, Value> = (SHOWN.iter())
            .filter_map(|(name, place)| Some((name.to_string(), content.pointer(place)?.clone())))
            .filter(|(_, value)| !is_empty(value))
            .collect();
        terms.insert("whole".to_owned(), digest(canonical(content)).into());
        Self(terms.into())
    }

    pub fn parse(json: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str(json)?))
    }

    pub fn to_json(&self) -> String {
        canonical(&self.0)
    }

    pub fn id(&self) -> ContractId {
        ContractId(digest(self.to_json()))
    }

    pub fn limits(&self) -> Result<Limits> {
        Ok(Limits::deserialize(&self.0)?)
    }
}

fn canonical(json: &Value) -> String {
    let mut sorted = json.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}
