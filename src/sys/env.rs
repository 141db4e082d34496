//! The environment as a value: read once at the edge, then narrowed for each child.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone, Default)]
pub struct Env(BTreeMap<OsString, OsString>);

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

    pub fn without(mut self, unwanted: impl Fn(&str, &OsStr) -> bool) -> Self {
        self.0.retain(|name, value| !unwanted(&name.to_string_lossy(), value));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.0.iter()
    }

    /// The folders on `PATH`. Relative ones are left out: they would point into a target.
    pub fn search_path(&self) -> impl Iterator<Item = PathBuf> {
        std::env::split_paths(self.get("PATH").unwrap_or_default()).filter(|dir| dir.is_absolute())
    }

    pub fn find_program(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        let folders = std::env::join_paths(self.search_path()).ok()?;
        which::which_in(name, Some(folders), "/").ok()
    }
}
