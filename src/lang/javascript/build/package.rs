//! `package.json`, and the workspace that it may be the top of.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSetBuilder};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::MANIFEST;
use crate::lang::api::build::ProjectFiles;
use crate::sys::path;
use crate::sys::yaml::Yaml;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    pub name: Option<String>,
    pub package_manager: Option<String>,
    pub scripts: BTreeMap<String, String>,
    pub dependencies: BTreeMap<String, IgnoredAny>,
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    pub workspaces: Option<Workspaces>,
    #[serde(flatten)]
    pub others: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Workspaces {
    List(Vec<String>),
    Table { packages: Vec<String> },
    Other(IgnoredAny),
}

impl Package {
    /// `None` if the folder has no manifest that parses.
    pub fn read(files: &dyn ProjectFiles, dir: &str) -> Option<Self> {
        serde_json::from_str(&files.text(&path::join(dir, MANIFEST))?).ok()
    }

    /// Much quicker than reading all of it, which counts in a workspace of many packages.
    pub fn name_in(files: &dyn ProjectFiles, dir: &str) -> Option<String> {
        #[derive(Deserialize)]
        struct Named {
            name: String,
        }
        let named: Named = serde_json::from_str(&files.text(&path::join(dir, MANIFEST))?).ok()?;
        Some(named.name)
    }

    pub fn needs_install(&self) -> bool {
        !self.dependencies.is_empty()
            || !self.dev_dependencies.is_empty()
            || self.workspaces.is_some()
    }

    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.dependencies.keys().chain(self.dev_dependencies.keys()).map(String::as_str)
    }

    /// The folders of the packages in the workspace whose top is `dir`.
    pub fn members<'a>(files: &'a dyn ProjectFiles, dir: &str) -> Vec<&'a str> {
        let Some(is_member) = Self::workspace(files, dir) else { return Vec::new() };
        let manifests = files.under(dir).filter(|file| path::name(file) == MANIFEST);
        manifests.map(path::parent).filter(|member| is_member(member)).collect()
    }

    /// Tells the folders that the workspace in `dir` lists. `None` if there is no workspace.
    pub fn workspace(files: &dyn ProjectFiles, dir: &str) -> Option<impl Fn(&str) -> bool> {
        let pnpm = files.text(&path::join(dir, "pnpm-workspace.yaml"));
        let patterns = match pnpm.and_then(|text| Yaml::parse(&text)) {
            Some(yaml) => yaml.get("packages").texts().into_iter().map(Into::into).collect(),
            None => match Self::read(files, dir).and_then(|package| package.workspaces) {
                Some(Workspaces::List(packages) | Workspaces::Table { packages }) => packages,
                _ => return None,
            },
        };
        let (mut included, mut excluded) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        for pattern in &patterns {
            let set = if pattern.starts_with('!') { &mut excluded } else { &mut included };
            let pattern = pattern.trim_start_matches('!').trim_start_matches("./");
            let manifest = format!("{}/{MANIFEST}", pattern.trim_end_matches('/'));
            if let Ok(glob) = GlobBuilder::new(&manifest).literal_separator(true).build() {
                set.add(glob);
            }
        }
        let (included, excluded) = (included.build().ok()?, excluded.build().ok()?);
        Some(move |member: &str| {
            let manifest = path::below(dir, member).map(|member| path::join(member, MANIFEST));
            member != dir
                && manifest
                    .is_some_and(|file| included.is_match(&file) && !excluded.is_match(&file))
        })
    }
}
