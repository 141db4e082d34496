//! Writing `.selfdex.toml`. Comments and other keys of a file that exists are kept.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use toml_edit::{Array, DocumentMut, Item, Value};

use super::Terms;
use crate::store::Settings;
use crate::sys::{Problem, fs};

pub fn write(project_dir: &Path, terms: &Terms) -> Result<PathBuf> {
    let file = project_dir.join(Settings::FILE);
    if file.is_symlink() {
        bail!(Problem::new(format!("{} is a link", file.display()), "Replace it by a plain file."));
    }
    let before = Settings::text_on_disk(project_dir)?.unwrap_or_default();
    let (old, mut document): (Settings, DocumentMut) = (Settings::parse(&before)?, before.parse()?);
    let (old_grants, grants) = (old.grants(), &terms.grants);

    let mut set = |key: &str, is_changed: bool, values: Array| {
        if is_changed {
            let mut value = Value::from(values);
            if let Some(old) = document.get(key).and_then(Item::as_value) {
                *value.decor_mut() = old.decor().clone();
            }
            document[key] = value.into();
        }
    };
    // Where nothing was detected, no list is written, so that detection is still asked later.
    set("setup", old.setup.unwrap_or_default() != terms.setup, terms.setup.iter().collect());
    set("checks", old.checks.unwrap_or_default() != terms.checks, terms.checks.iter().collect());
    set("pass_env", old_grants.pass_env != grants.pass_env, grants.pass_env.iter().collect());
    let ports = grants.ports.iter().copied().map(i64::from);
    set("ports", old_grants.ports != grants.ports, ports.collect());
    set("read", old_grants.read != grants.read, grants.read.iter().collect());
    for (name, value) in
        grants.env.iter().filter(|(name, value)| old_grants.env.get(*name) != Some(value))
    {
        document["env"][name] = toml_edit::value(value);
    }

    let mut text = document.to_string();
    if before.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    fs::replace(&file, text)?;
    Ok(file)
}
