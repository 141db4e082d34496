//! Reading and rewriting stored files. One that does not parse is an error, never a default.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::sys::{Hint, Problem, fs};

const FIX_THE_FILE: &str = "Fix the file and try again; Selfdex has not changed it.";

/// The one key that every stored format has.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Versioned {
    schema_version: Option<u32>,
}

impl Versioned {
    fn require(self, newest: u32, name: &str) -> Result<()> {
        if let Some(version) = self.schema_version.filter(|version| *version > newest) {
            let cause = format!(
                "{name} has schema_version {version}, and this Selfdex reads up to {newest}"
            );
            bail!(Problem::new(cause, "Upgrade Selfdex."));
        }
        Ok(())
    }
}

pub fn read_text(path: &Path) -> Result<Option<String>> {
    fs::read_text(path).hint("Check that the file can be read, and that it is saved as UTF-8.")
}

pub fn read_json<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<Option<T>> {
    let Some(text) = read_text(path)? else {
        return Ok(None);
    };
    let name = path.display().to_string();
    let explain = |error: serde_json::Error| anyhow!("{name}: {error}");
    let header: Versioned = serde_json::from_str(&text).map_err(explain).hint(FIX_THE_FILE)?;
    header.require(newest, &name)?;
    serde_json::from_str(&text).map_err(explain).hint(FIX_THE_FILE)
}

pub fn parse_toml<T: DeserializeOwned>(text: &str, name: &str, newest: u32) -> Result<T> {
    toml_from::<Versioned>(text, name)?.require(newest, name)?;
    toml_from(text, name)
}

/// Another program's file, which has no version of ours. A missing one reads as empty.
pub fn read_foreign_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml_from(&read_text(path)?.unwrap_or_default(), &path.display().to_string())
}

/// As [`read_foreign_toml`], for JSON, which may have comments.
pub fn read_foreign_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let Some(text) = read_text(path)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(T::default());
    };
    let parsed = serde_json::from_reader(json_comments::StripComments::new(text.as_bytes()));
    parsed.map_err(|error| anyhow!("{}: {error}", path.display())).hint(FIX_THE_FILE)
}

fn toml_from<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    let explain = |error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        anyhow!("{name}: {} at line {line}", error.message().trim())
    };
    toml::from_str(text).map_err(explain).hint(FIX_THE_FILE)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    fs::replace(path, serde_json::to_string_pretty(value)? + "\n")
}

/// Changes a file that people also edit. It goes through loose JSON so that keys we do not know,
/// and their order, survive. The caller holds the root's lock.
pub fn edit_json(
    path: &Path,
    version: u32,
    edit: impl FnOnce(&mut Map<String, Value>),
) -> Result<()> {
    let mut document: Map<String, Value> = read_json(path, version)?.unwrap_or_default();
    document.entry("schema_version").or_insert(version.into());
    edit(&mut document);
    write_json(path, &document)
}
