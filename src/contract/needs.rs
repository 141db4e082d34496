//! What a run lacks, and a wider contract would give it.

use std::collections::BTreeSet;

use itertools::chain;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Boundary, Contract, Grants, Zone};
use crate::sys::text;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Needs {
    /// Files, folders or globs, relative to the project root.
    pub write: BTreeSet<String>,
    pub allow: BTreeSet<Zone>,
    pub pass_env: BTreeSet<String>,
    pub ports: BTreeSet<u16>,
    pub read: BTreeSet<String>,
    pub network: bool,
}

impl Needs {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Leaves out what the contract has already, and what no contract could have.
    pub fn beyond(mut self, contract: &Contract) -> Self {
        self.write.retain(|entry| {
            Boundary::new([entry]).is_ok() && !contract.write.contains(entry.as_ref())
        });
        self.allow.retain(|zone| !contract.allow.contains(zone) && *zone != Zone::Unconfined);
        self.pass_env.retain(|name| !contract.grants.pass_env.contains(name));
        self.ports.retain(|port| !contract.grants.ports.contains(port));
        self.read.retain(|path| !contract.grants.read.contains(path));
        self.network &= !contract.network;
        if self.grants().require_sound().is_err() {
            (self.pass_env, self.ports, self.read) = Default::default();
        }
        self
    }

    pub fn grant_in(&self, contract: &mut Contract) -> anyhow::Result<()> {
        contract.write = Boundary::new(contract.write.entries().iter().chain(&self.write))?;
        contract.allow.extend(&self.allow);
        contract.grants.extend(&self.grants());
        contract.network |= self.network;
        Ok(contract.grants.require_sound()?)
    }

    fn grants(&self) -> Grants {
        let Self { pass_env, ports, read, .. } = self.clone();
        Grants { pass_env, ports, read, ..Grants::default() }
    }

    /// The flags of `plan` that grant it all.
    pub fn flags(&self) -> Vec<String> {
        // With `=`, a value that starts with a dash is not read as another flag.
        let flag = |name: &str, value: &str| {
            let gap = if value.starts_with('-') { '=' } else { ' ' };
            format!("--{name}{gap}{}", text::shell_word(value))
        };
        Vec::from_iter(chain!(
            self.write.iter().map(|entry| flag("write", entry)),
            self.allow.iter().map(|zone| flag("allow", zone.as_str())),
            self.pass_env.iter().map(|name| flag("pass-env", name)),
            self.ports.iter().map(|port| format!("--port {port}")),
            self.read.iter().map(|path| flag("read", path)),
            self.network.then(|| "--network".to_owned()),
        ))
    }

    /// Such as "requirements.txt and the dependencies zone".
    pub fn in_words(&self) -> String {
        let mut items = Vec::from_iter(chain!(
            self.write.iter().map(|entry| text::shell_word(entry).into()),
            self.allow.iter().map(|zone| format!("the {zone} zone")),
            self.pass_env.iter().map(|name| format!("your variable {name}")),
            self.ports.iter().map(|port| format!("port {port} of this machine")),
            self.read.iter().map(|path| format!("to read {}", text::shell_word(path))),
            self.network.then(|| "the network".to_owned()),
        ));
        let last = items.pop().unwrap_or_default();
        let words =
            if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) };
        text::one_line(&words)
    }
}
