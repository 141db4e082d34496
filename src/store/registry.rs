//! `project_registry.json`: the projects that a root knows by name.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Root, Settings, document};
use crate::sys::{Problem, fs};

const FILE: &str = "project_registry.json";
const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Registry {
    #[serde(default)]
    pub projects: Vec<Registered>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Registered {
    pub project_id: String,
    /// Relative to the root.
    pub path: PathBuf,
    #[serde(default)]
    pub role: String,
    /// A note for people. Every project is read-only until a contract is approved.
    #[serde(default)]
    pub write_policy: String,
    /// Notes for people, never run.
    #[serde(default)]
    pub verification: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setup: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checks: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    protected: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ignore: Vec<String>,
    #[serde(flatten, skip_serializing)]
    pub unknown: Map<String, Value>,
}

impl Registered {
    pub fn dir(&self, root: &Root) -> PathBuf {
        let dir = root.dir().join(&self.path);
        fs::resolve(&dir).unwrap_or(dir)
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.setup.clone_from(&self.setup);
        settings.checks.clone_from(&self.checks);
        settings.protected.clone_from(&self.protected);
        settings.ignore.clone_from(&self.ignore);
        settings
    }
}

impl Registry {
    pub fn load(root: &Root) -> Result<Self> {
        Ok(document::read_json(&root.dir().join(FILE), VERSION)?.unwrap_or_default())
    }

    pub fn by_id(&self, id: &str) -> Result<&Registered, Problem> {
        let found = self.projects.iter().find(|project| project.project_id == id);
        let next_step =
            "`selfdex projects list` shows the ids, and `selfdex projects add DIR` adds one.";
        found.ok_or_else(|| Problem::new(format!("no project is registered as {id:?}"), next_step))
    }

    pub fn by_dir(&self, root: &Root, dir: &Path) -> Option<&Registered> {
        self.projects.iter().find(|project| project.dir(root) == dir)
    }

    /// Adding the same folder under the same id again changes nothing.
    pub fn add(root: &Root, id: &str, dir: &Path, role: &str) -> Result<()> {
        let _lock = root.lock()?;
        let registry = Self::load(root)?;
        if let Some(clash) = registry.by_dir(root, dir).or(registry.by_id(id).ok()) {
            if clash.project_id == id && clash.dir(root) == dir {
                return Ok(());
            }
            let (dir, id) = (clash.dir(root), &clash.project_id);
            let cause = format!("{} is already registered as {id:?}", dir.display());
            let next_step = "Choose another `--project-id`, or remove that entry first.";
            bail!(Problem::new(cause, next_step));
        }
        let path = pathdiff::diff_paths(dir, root.dir()).filter(|path| path != Path::new(""));
        let entry = serde_json::to_value(Registered {
            project_id: id.to_owned(),
            path: path.unwrap_or_else(|| ".".into()),
            role: role.to_owned(),
            write_policy: "read-only until a contract is approved".to_owned(),
            ..Registered::default()
        })?;
        edit(root, |projects| projects.push(entry))
    }

    pub fn remove(root: &Root, id: &str) -> Result<()> {
        let _lock = root.lock()?;
        Self::load(root)?.by_id(id)?;
        edit(root, |projects| projects.retain(|project| project["project_id"] != id))
    }

    pub(super) fn create_if_missing(root: &Root) -> Result<()> {
        if root.dir().join(FILE).exists() { Ok(()) } else { edit(root, |_| ()) }
    }
}

fn edit(root: &Root, change: impl FnOnce(&mut Vec<Value>)) -> Result<()> {
    document::edit_json(&root.dir().join(FILE), VERSION, |registry| {
        if let Value::Array(projects) =
            registry.entry("projects").or_insert(Value::Array(Vec::new()))
        {
            change(projects);
        }
    })
}
