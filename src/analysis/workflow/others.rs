//! GitLab CI, CircleCI and Travis CI.

use super::{Script, Step, is_delivery, variables};
use crate::analysis::Files;
use crate::sys::path;
use crate::sys::yaml::Yaml;

/// How many templates one GitLab job may extend, directly or not.
const MAX_TEMPLATES: usize = 12;
/// How many named CircleCI commands are opened for one file.
const MAX_COMMANDS: usize = 64;

pub fn gitlab(_: &Files, config: &Yaml) -> Vec<Vec<Step>> {
    let is_job = |name: &str| !name.starts_with('.') && name != "default" && !is_delivery(name);
    let steps = |job: &Yaml| {
        // The job comes first, then what it inherits from.
        let mut levels = vec![job];
        for at in 0..MAX_TEMPLATES {
            let parents = levels.get(at).map(|level| level.get("extends").texts());
            let parents = parents.unwrap_or_default().into_iter().rev().take(MAX_TEMPLATES);
            levels.extend(parents.map(|name| config.get(name)));
        }
        levels.extend([config.get("default"), config]);
        let setting = |key: &str| {
            let found = levels.iter().map(|level| level.get(key)).find(|value| value.exists());
            found.unwrap_or(&Yaml::Missing)
        };
        if !setting("script").exists() || setting("stage").text().is_some_and(is_delivery) {
            return None;
        }
        // All lines share one shell, so a `cd` holds for those after it.
        let lines = [setting("before_script").texts(), setting("script").texts()].concat();
        Some(vec![Step::Script(Script {
            text: lines.join("\n"),
            dir: String::new(),
            env: levels.iter().rev().flat_map(|level| variables(level.get("variables"))).collect(),
            is_binding: setting("allow_failure").text() != Some("true")
                && setting("when").text() != Some("manual"),
        })])
    };
    config.entries().filter(|(name, _)| is_job(name)).filter_map(|(_, job)| steps(job)).collect()
}

pub fn circleci(_: &Files, config: &Yaml) -> Vec<Vec<Step>> {
    let mut budget = 0..MAX_COMMANDS;
    let mut jobs = Vec::new();
    for (_, job) in config.get("jobs").entries().filter(|(name, _)| !is_delivery(name)) {
        let mut pending: Vec<&Yaml> = job.get("steps").items().iter().rev().collect();
        let mut steps = Vec::new();
        while let Some(step) = pending.pop() {
            let run = step.get("run");
            if let Some(text) = run.text().or(run.get("command").text()) {
                let dir = run.get("working_directory").text().unwrap_or_default();
                let dir = path::resolve("", dir.trim_start_matches("~/project").trim_matches('/'));
                let env = [job, run].into_iter().flat_map(|at| variables(at.get("environment")));
                steps.push(Step::Script(Script {
                    text: text.into(),
                    is_binding: dir.is_some(),
                    dir: dir.unwrap_or_default(),
                    env: env.collect(),
                }));
            } else if let Some(name) = step.text().or(step.entries().next().map(|entry| entry.0)) {
                let command = config.get("commands").get(name);
                if command.exists() && budget.next().is_some() {
                    pending.extend(command.get("steps").items().iter().rev());
                } else if name.contains('/') {
                    steps.push(Step::Action(name.into()));
                }
            }
        }
        jobs.push(steps);
    }
    jobs
}

pub fn travis(_: &Files, config: &Yaml) -> Vec<Vec<Step>> {
    let included = ["jobs", "matrix"].map(|key| config.get(key).get("include").items());
    ([config].into_iter().chain(included.into_iter().flatten()))
        .filter(|job| job.get("script").exists())
        .filter(|job| !job.get("stage").text().is_some_and(is_delivery))
        .map(|job| {
            let phases = ["before_install", "install", "before_script", "script"]
                .map(|key| if job.get(key).exists() { job.get(key) } else { config.get(key) });
            let text = phases.map(Yaml::texts).concat().join("\n");
            vec![Step::Script(Script { text, is_binding: true, ..Script::default() })]
        })
        .collect()
}
