//! The dependencies that `pyproject.toml` declares, for whichever tool.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use crate::lang::api::build::Folder;

/// What a group or an extra of test dependencies is called, best first.
const TEST_GROUPS: [&str; 4] = ["test", "tests", "testing", "dev"];

/// Requirements by the name of their group or extra.
pub type Groups = BTreeMap<String, Vec<String>>;

#[derive(Default)]
pub struct PyProject {
    pub has_build_system: bool,
    pub is_poetry: bool,
    pub is_uv_workspace: bool,
    pub dependencies: Vec<String>,
    pub has_dynamic_dependencies: bool,
    pub extras: Groups,
    /// The standard groups, and those of PDM, uv and Poetry.
    pub groups: Groups,
    /// What Hatch's test environment installs.
    pub hatch: Vec<String>,
}

impl PyProject {
    pub fn read(folder: Folder<'_>) -> Self {
        let text = folder.text("pyproject.toml").unwrap_or_default();
        let top = Value::Table(text.parse().unwrap_or_default());
        let at = |keys: &str| keys.split('.').try_fold(&top, |value, key| value.get(key));
        let tables = |keys: &str| at(keys).and_then(Value::as_table).into_iter().flatten();
        let lists = |keys: &str| tables(keys).map(|(name, list)| (name.clone(), texts(Some(list))));

        let mut groups: Groups = lists("tool.pdm.dev-dependencies").collect();
        for (name, _) in tables("dependency-groups") {
            groups.entry(name.clone()).or_default().extend(with_included(&top, name));
        }
        for (name, group) in tables("tool.poetry.group") {
            let packages = group.get("dependencies").and_then(Value::as_table);
            let names = packages.into_iter().flat_map(|packages| packages.keys().cloned());
            groups.entry(name.clone()).or_default().extend(names);
        }
        let mut dev = texts(at("tool.uv.dev-dependencies"));
        dev.extend(tables("tool.poetry.dev-dependencies").map(|(name, _)| name.clone()));
        if !dev.is_empty() {
            groups.entry("dev".into()).or_default().extend(dev);
        }
        let hatch = ["hatch-test", "test", "default"].into_iter().map(|name| {
            let list = |key: &str| texts(at(&format!("tool.hatch.envs.{name}.{key}")));
            [list("dependencies"), list("extra-dependencies")].concat()
        });
        Self {
            has_build_system: at("build-system").is_some(),
            is_poetry: at("tool.poetry").is_some(),
            is_uv_workspace: at("tool.uv.workspace").is_some(),
            dependencies: texts(at("project.dependencies")),
            has_dynamic_dependencies: texts(at("project.dynamic")).contains(&"dependencies".into()),
            extras: lists("project.optional-dependencies")
                .chain(lists("tool.poetry.extras"))
                .collect(),
            groups,
            hatch: hatch.into_iter().find(|list| !list.is_empty()).unwrap_or_default(),
        }
    }
}

fn texts(list: Option<&Value>) -> Vec<String> {
    let items = list.and_then(Value::as_array).into_iter().flatten();
    items.filter_map(Value::as_str).map(Into::into).collect()
}

fn with_included(top: &Value, group: &str) -> Vec<String> {
    let (mut pending, mut seen, mut found) = (vec![group], BTreeSet::new(), Vec::new());
    while let Some(name) = pending.pop() {
        let list = top.get("dependency-groups").and_then(|groups| groups.get(name));
        let Some(list) = list.filter(|_| seen.insert(name)) else { continue };
        found.extend(texts(Some(list)));
        let items = list.as_array().into_iter().flatten();
        pending.extend(items.filter_map(|item| item.get("include-group")?.as_str()));
    }
    found
}

/// The group that is named for tests, or else one that has pytest.
pub fn for_tests(groups: &Groups) -> Option<&str> {
    let named = TEST_GROUPS.into_iter().find(|name| groups.contains_key(*name));
    named.or_else(|| providing(groups, "pytest"))
}

/// The smallest group that lists a package.
pub fn providing<'a>(groups: &'a Groups, package: &str) -> Option<&'a str> {
    let having = groups.iter().filter(|(_, list)| lists(list, package));
    having.min_by_key(|(_, list)| list.len()).map(|(name, _)| name.as_str())
}

pub fn lists(requirements: &[String], package: &str) -> bool {
    requirements.iter().any(|requirement| package_name(requirement) == package)
}

pub fn package_name(requirement: &str) -> String {
    let is_part = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let name = requirement.trim().split(|c| !is_part(c)).next().unwrap_or_default();
    name.to_lowercase().replace('_', "-")
}
