//! The `[commit]` table, which a project's `.selfdex.toml` and the home's `config.toml` may both have.

use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ConfigFile, Home, Settings};
use crate::sys::is_branch_name;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CommitSettings {
    /// What the name of a run's branch starts with. The default is `selfdex/`.
    branch_prefix: Option<BranchPrefix>,
    /// Whether to add your `Signed-off-by`. The default is false.
    sign_off: Option<bool>,
    /// Whether to add the `Selfdex-` trailers that `selfdex audit` reads. The default is true.
    trailers: Option<bool>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
struct BranchPrefix(String);

impl TryFrom<String> for BranchPrefix {
    type Error = String;

    fn try_from(prefix: String) -> Result<Self, String> {
        if prefix.len() <= 100 && is_branch_name(&format!("{prefix}task")) {
            Ok(Self(prefix))
        } else {
            Err(format!("no branch can start with {prefix:?}; write one such as \"alice/\""))
        }
    }
}

impl CommitSettings {
    /// Reads both files as they are now. Where both have a key, the project's counts.
    pub fn load(home: &Home, project_dir: &Path) -> Result<Self> {
        let own = ConfigFile::load(home)?.commit;
        let team =
            Settings::parse(&Settings::text_on_disk(project_dir)?.unwrap_or_default())?.commit;
        Ok(Self {
            branch_prefix: team.branch_prefix.or(own.branch_prefix),
            sign_off: team.sign_off.or(own.sign_off),
            trailers: team.trailers.or(own.trailers),
        })
    }

    pub fn branch_prefix(&self) -> &str {
        self.branch_prefix.as_ref().map_or("selfdex/", |prefix| &prefix.0)
    }

    pub fn signs_off(&self) -> bool {
        self.sign_off.unwrap_or(false)
    }

    pub fn has_trailers(&self) -> bool {
        self.trailers.unwrap_or(true)
    }
}
