//! tox's environments. tox itself needs the network, so its settings are read and it is not run.

use std::collections::BTreeMap;

use toml::Value;

use super::pyproject::package_name;
use crate::lang::api::build::{Call, ProjectFiles, UNKNOWN};
use crate::sys::path;
use crate::sys::pattern::pattern;
use crate::sys::text::shell_word;

const BASE: &str = "testenv";
/// References to other sections are followed this deep, while a value stays this short.
const MAX_NESTING: usize = 3;
const MAX_VALUE_BYTES: usize = 1024;
/// How many lines of one setting are read.
const MAX_LINES: usize = 256;

/// The lines of each setting, by section and by key without underscores.
#[derive(Default)]
pub struct Tox(BTreeMap<String, BTreeMap<String, Vec<String>>>);

impl Tox {
    pub fn read(files: &dyn ProjectFiles, dir: &str) -> Option<Self> {
        let text = |name: &str| files.text(&path::join(dir, name));
        let table = |name: &str| text(name)?.parse::<toml::Table>().ok().map(Value::Table);
        let has_environments = |tox: &Self| tox.0.keys().any(|name| name.starts_with(BASE));
        let ini =
            |name: &str| text(name).map(|text| Self::from_ini(&text)).filter(has_environments);
        ini("tox.ini").or_else(|| ini("setup.cfg")).or_else(|| {
            let own = table("tox.toml");
            let tox = own.or_else(|| table("pyproject.toml")?.get("tool")?.get("tox").cloned())?;
            let legacy = tox.get("legacy_tox_ini").and_then(Value::as_str);
            Some(legacy.map_or_else(|| Self::from_toml(&tox), Self::from_ini))
        })
    }

    fn from_ini(text: &str) -> Self {
        let (mut tox, mut section, mut key) = (Self::default(), String::new(), String::new());
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            let mut value = line.split(" #").next().unwrap_or_default().trim();
            if value.is_empty() || value.starts_with(['#', ';']) {
                continue;
            }
            if !line.starts_with([' ', '\t']) {
                if let Some(name) = value.strip_prefix('[') {
                    section = name.trim_end_matches(']').to_owned();
                    continue;
                }
                let (name, rest) = value.split_once('=').unwrap_or((value, ""));
                (key, value) = (name.trim().replace('_', ""), rest.trim());
            }
            let lines = tox.0.entry(section.clone()).or_default().entry(key.clone()).or_default();
            lines.extend((!value.is_empty()).then(|| value.to_owned()));
        }
        tox
    }

    fn from_toml(tox: &Value) -> Self {
        let line = |item: &Value| match item {
            Value::Array(words) => {
                let words = words.iter().filter_map(Value::as_str);
                let word =
                    |word| if str::contains(word, '{') { word.into() } else { shell_word(word) };
                Some(Vec::from_iter(words.map(word)).join(" "))
            }
            other => other.as_str().map(Into::into),
        };
        let lines = |value: &Value| match value {
            Value::Array(items) => items.iter().filter_map(line).collect(),
            Value::Table(variables) => (variables.iter())
                .filter_map(|(name, value)| Some(format!("{name}={}", value.as_str()?)))
                .collect(),
            other => Vec::from_iter(line(other)),
        };
        let named = tox.get("env").and_then(Value::as_table).into_iter().flatten();
        let sections = (named.map(|(name, table)| (format!("{BASE}:{name}"), table)))
            .chain(tox.get("env_run_base").map(|table| (BASE.to_owned(), table)))
            .chain([("tox".to_owned(), tox)]);
        let settings = |table: &Value| {
            let entries = table.as_table().into_iter().flatten();
            entries.map(|(key, value)| (key.replace('_', ""), lines(value))).collect()
        };
        Self(sections.map(|(name, table)| (name, settings(table))).collect())
    }

    /// The environments that have a section of their own.
    pub fn environments(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|section| section.strip_prefix("testenv:"))
    }

    /// A setting's lines, each with its condition such as `django52` or `!latest`.
    fn conditional(&self, environment: &str, key: &str) -> Vec<(String, String)> {
        let placeholder = pattern!(r"\{([^{}]*)\}(/?)");
        let condition = pattern!(r"\A([\w.,!{}-]+) *: +(.*)");
        let raw = |section: &str, key: &str| Some(self.0.get(section)?.get(key)?.join("\n"));
        let value_of = |[_, inside, slash]: [&str; 3]| {
            let (name, default) = inside.split_once(':').unwrap_or((inside, ""));
            if let Some((section, key)) = inside.strip_prefix('[').and_then(|s| s.split_once(']')) {
                let value = raw(section, &key.replace('_', ""));
                return value.filter(|value| value.len() <= MAX_VALUE_BYTES).unwrap_or_default();
            }
            match name.replace('_', "").as_str() {
                "posargs" => format!("{default}{slash}"),
                "envpython" => "python".to_owned(),
                "toxinidir" | "toxroot" if slash.is_empty() => ".".to_owned(),
                "toxinidir" | "toxroot" | "envbindir" | "tty" => String::new(),
                // A list of factors, as in `py{311,312}: …`.
                factors if factors.contains(',') => factors.to_owned(),
                _ => format!("{UNKNOWN}{slash}"),
            }
        };
        let own = raw(&format!("{BASE}:{environment}"), key);
        let text = own.or_else(|| raw(BASE, key)).unwrap_or_default();
        let mut lines = Vec::new();
        for line in text.lines().take(MAX_LINES) {
            let mut line = line.to_owned();
            for _ in 0..MAX_NESTING {
                if line.len() <= MAX_VALUE_BYTES {
                    line = placeholder.replace_with(&line, value_of);
                }
            }
            // A condition before a reference holds for all the lines that it brings in.
            let outer = condition.first(&line).map_or("", |[_, when]| when);
            lines.extend(line.lines().map(|line| {
                let [_, when, line] = condition.first(line).unwrap_or(["", outer, line]);
                (when.to_owned(), line.to_owned())
            }));
        }
        lines
    }

    /// The lines that hold in an environment. The name `test` stands for the default one.
    pub fn lines(&self, environment: &str, key: &str) -> Vec<String> {
        let lines = self.conditional(environment, key).into_iter();
        lines.filter(|(when, _)| holds(when, environment)).map(|(_, line)| line).collect()
    }

    /// The names in a setting such as `extras`.
    pub fn names(&self, environment: &str, key: &str) -> Vec<String> {
        let lines = self.lines(environment, key);
        let names = lines.iter().flat_map(|line| line.split([',', ' ']));
        names.filter(|name| !name.is_empty() && !name.contains(UNKNOWN)).map(Into::into).collect()
    }

    /// An environment's `deps`. A package that tox tries in several versions is taken in the
    /// newest of them that the installer finds for this Python.
    pub fn deps(&self, environment: &str) -> Vec<String> {
        let mut deps = self.lines(environment, "deps");
        let mut varied: BTreeMap<String, Vec<(String, String)>> = BTreeMap::new();
        for (when, line) in self.conditional(environment, "deps") {
            if !holds(&when, environment) && !line.contains("://") && !line.starts_with('-') {
                varied.entry(package_name(&line)).or_default().push((when, line));
            }
        }
        for (name, versions) in varied {
            let Some((when, last)) = versions.last() else { continue };
            let is_axis = versions.len() > 1 || name.get(..2).is_some_and(|s| when.starts_with(s));
            if is_axis && !deps.iter().any(|line| package_name(line) == name) {
                let bound = last.find('<').and_then(|at| last[at..].split([',', ';']).next());
                deps.push(format!("{name}{}", bound.unwrap_or_default()));
            }
        }
        deps.retain(|line| !line.contains(UNKNOWN));
        deps
    }

    pub fn commands(&self, environment: &str, shell: &Call) -> Vec<Call> {
        let mut shell = Call { label: environment.into(), ..shell.clone() };
        for line in self.lines(environment, "setenv") {
            let (name, value) = line.split_once('=').unwrap_or_default();
            shell.set(name.trim(), value.trim());
        }
        if let Some(dir) = self.lines(environment, "changedir").first() {
            match path::resolve(&shell.dir, dir).filter(|dir| !dir.contains(UNKNOWN)) {
                Some(dir) => shell.dir = dir,
                None => shell.is_plain = false,
            }
        }
        // A leading `-` tells tox to ignore the command's failure.
        let lines = self.lines(environment, "commands").into_iter();
        (lines.filter(|line| !line.starts_with('-')))
            .flat_map(|line| shell.script(&line.replace(" []", "")))
            .collect()
    }

    /// What this call of tox runs.
    pub fn calls(&self, call: &Call) -> Option<Vec<Call>> {
        let attached = call.args().into_iter().filter_map(|word| word.strip_prefix("-e"));
        let mut named: Vec<&str> = (call.values("-e").into_iter().chain(attached))
            .flat_map(|list| list.split(','))
            .filter(|name| !name.is_empty())
            .collect();
        if named.is_empty() {
            let listed = self.0.get("tox").or(self.0.get("tox:tox")).and_then(|s| s.get("envlist"));
            let listed = listed.into_iter().flatten().flat_map(|line| line.split([',', ' ']));
            named.push("test");
            named.extend(listed.filter(|name| self.environments().any(|own| own == *name)));
        }
        let calls: Vec<Call> = (named.into_iter())
            .map(|name| if name.contains(UNKNOWN) || name == "py" { "test" } else { name })
            .flat_map(|name| self.commands(name, call))
            .collect();
        (!calls.is_empty()).then_some(calls)
    }
}

fn holds(condition: &str, environment: &str) -> bool {
    let has = |factor: &str| {
        environment.split('-').any(|own| own == factor.trim_end_matches('s') || own == factor)
    };
    let holds =
        |factor: &str| factor.strip_prefix('!').map_or_else(|| has(factor), |not| !has(not));
    condition.is_empty() || condition.split(',').any(|all| all.split('-').all(holds))
}
