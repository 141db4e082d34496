//! The parts of `package.json` that say what can be run.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Files, path};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    pub name: Option<String>,
    pub package_manager: Option<String>,
    pub scripts: BTreeMap<String, String>,
    dependencies: BTreeMap<String, IgnoredAny>,
    dev_dependencies: BTreeMap<String, IgnoredAny>,
    workspaces: Option<IgnoredAny>,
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
