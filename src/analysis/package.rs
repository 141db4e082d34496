//! The parts of `package.json` that say what can be run.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSetBuilder};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Files;
use crate::sys::path;
use crate::sys::yaml::Yaml;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    pub name: Option<String>,
    pub package_manager: Option<String>,
    pub scripts: BTreeMap<String, String>,
    dependencies: BTreeMap<String, IgnoredAny>,
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    workspaces: Option<Workspaces>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Workspaces {
    List(Vec<String>),
    Table { packages: Vec<String> },
    Other(IgnoredAny),
}

impl Package {
    /// `None` if the folder has no manifest that parses.
    pub fn read(files: &Files, dir: &str) -> Option<Self> {
        serde_json::from_str(&files.text(&path::join(dir, "package.json"))?).ok()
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
    pub fn members<'a>(files: &'a Files, dir: &str) -> Vec<&'a str> {
        let pnpm = files.text(&path::join(dir, "pnpm-workspace.yaml"));
        let patterns = match pnpm.and_then(|text| Yaml::parse(&text)) {
            Some(yaml) => yaml.get("packages").texts().into_iter().map(Into::into).collect(),
            None => match Self::read(files, dir).and_then(|package| package.workspaces) {
                Some(Workspaces::List(packages) | Workspaces::Table { packages }) => packages,
                _ => return Vec::new(),
            },
        };
        let (mut included, mut excluded) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        for pattern in &patterns {
            let set = if pattern.starts_with('!') { &mut excluded } else { &mut included };
            let pattern = pattern.trim_start_matches('!').trim_start_matches("./");
            let manifest = format!("{}/package.json", pattern.trim_end_matches('/'));
            if let Ok(glob) = GlobBuilder::new(&manifest).literal_separator(true).build() {
                set.add(glob);
            }
        }
        let (Ok(included), Ok(excluded)) = (included.build(), excluded.build()) else {
            return Vec::new();
        };
        let is_member = |file: &str| included.is_match(file) && !excluded.is_match(file);
        (files.under(dir).filter(|file| path::name(file) == "package.json"))
            .filter(|file| path::below(dir, file).is_some_and(is_member))
            .map(path::parent)
            .filter(|member| *member != dir)
            .collect()
    }

    /// All that a script runs: itself, its `pre` and `post` hooks, and the scripts that it names.
    pub fn expand<'a>(&'a self, script: &'a str) -> Option<String> {
        self.scripts.get(script)?;
        let mut unseen: BTreeMap<&str, &str> =
            (self.scripts.iter()).map(|(name, body)| (name.as_str(), body.as_str())).collect();
        let (mut pending, mut bodies) = (vec![script], Vec::new());
        while let Some(name) = pending.pop() {
            for hook in ["pre", "", "post"] {
                let Some(body) = unseen.remove(format!("{hook}{name}").as_str()) else {
                    continue;
                };
                bodies.push(body);
                let words: Vec<&str> = body.split_whitespace().collect();
                let calls = (words.windows(2))
                    .filter(|pair| matches!(pair[0], "run" | "npm" | "pnpm" | "yarn"));
                pending.extend(calls.map(|pair| pair[1]));
            }
        }
        Some(bodies.join("\n"))
    }
}
