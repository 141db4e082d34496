//! The environment as a value: read once at start-up, then narrowed for each child.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

type Variable = (OsString, OsString);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Variable>", into = "Vec<Variable>")]
pub struct Env(BTreeMap<OsString, OsString>);

impl From<Vec<Variable>> for Env {
    fn from(variables: Vec<Variable>) -> Self {
        Self(variables.into_iter().collect())
    }
}

impl From<Env> for Vec<Variable> {
    fn from(env: Env) -> Self {
        env.0.into_iter().collect()
    }
}

impl Env {
    pub fn capture() -> Self {
        Self(std::env::vars_os().collect())
    }

    /// An empty value counts as unset, as it does for most tools.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        let value = self.0.get(OsStr::new(name))?;
        (!value.is_empty()).then_some(value)
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    pub fn with(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.insert(name.into(), value.as_ref().to_owned());
        self
    }

    /// Where both have a variable, the other's value wins.
    pub fn with_all(mut self, other: &Self) -> Self {
        self.0.extend(other.0.clone());
        self
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.keys().map(|name| name.to_string_lossy().into_owned())
    }

    pub fn without(mut self, unwanted: impl Fn(&str, &OsStr) -> bool) -> Self {
        self.0.retain(|name, value| !unwanted(&name.to_string_lossy(), value));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    /// The folders on `PATH`. Relative ones are left out, since they would resolve inside the
    /// user's project.
    pub fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        std::env::split_paths(self.get("PATH").unwrap_or_default()).filter(|dir| dir.is_absolute())
    }

    pub fn find_program(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        let folders = std::env::join_paths(self.search_path()).ok()?;
        which::which_in(name, Some(folders), "/").ok()
    }
}
