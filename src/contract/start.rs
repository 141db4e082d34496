//! Where work starts, when that is not the commit that the person has checked out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ContractId;
use crate::sys::ObjectId;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    pub commit: ObjectId,
    /// The full name of the branch, tag or other ref that led to the commit.
    pub reference: Option<String>,
    /// The run that made the commit.
    pub run: Option<ContractId>,
    /// The nearest commit that is the person's own. Setup runs outside the sandbox on no other.
    pub trusted: Option<ObjectId>,
}

impl Start {
    /// The branch's name, without that of a remote.
    pub fn branch(&self) -> Option<&str> {
        let reference = self.reference.as_deref()?;
        let remote_branch = || Some(reference.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        reference.strip_prefix("refs/heads/").or_else(remote_branch)
    }

    /// What a person would call it.
    pub fn name(&self) -> String {
        match (&self.run, &self.reference) {
            (Some(run), _) => format!("run {}", run.short()),
            (None, Some(reference)) => reference.splitn(3, '/').last().unwrap_or_default().into(),
            (None, None) => format!("commit {}", self.commit.short()),
        }
    }
}
