//! GitHub Actions.

use itertools::Itertools;

use super::{Script, Step, UNKNOWN, is_delivery, variables};
use crate::analysis::Files;
use crate::lang::names;
use crate::sys::path;
use crate::sys::pattern::patterns;
use crate::sys::yaml::Yaml;

/// How many variants of one step a matrix may give.
const MAX_VARIANTS: usize = 16;
/// How many of the project's own actions are opened for one workflow.
const MAX_ACTIONS: usize = 32;
const MAX_VALUE_BYTES: usize = 256;

patterns! {
    EXPRESSION = r"(?s)\$\{\{(.*?)\}\}";
}

pub fn jobs(files: &Files, workflow: &Yaml) -> Vec<Vec<Step>> {
    if !runs_on_changes(workflow.get("on")) {
        return Vec::new();
    }
    let mut budget = 0..MAX_ACTIONS;
    let mut jobs = Vec::new();
    for (name, job) in workflow.get("jobs").entries() {
        if is_delivery(name) || !is_usual(job) {
            continue;
        }
        let scope = Scope { workflow, job };
        // A job that calls another workflow has a `uses` of its own, and no steps.
        let own = if job.get("uses").exists() { job } else { job.get("steps") };
        let mut pending: Vec<Yaml> = own.items().iter().rev().cloned().collect();
        let mut steps = Vec::new();
        while let Some(step) = pending.pop() {
            match step.get("uses").text() {
                _ if !is_usual(&step) => {}
                Some(local) if local.starts_with("./") => {
                    let action = budget.next().and_then(|_| local_action(files, local));
                    let action = action.unwrap_or_default();
                    pending.extend(action.get("runs").get("steps").items().iter().rev().cloned());
                }
                Some(action) => {
                    steps.push(Step::Action(action.split('@').next().unwrap_or(action).into()));
                }
                None => steps.extend(scope.scripts(&step).into_iter().map(Step::Script)),
            }
        }
        jobs.push(steps);
    }
    jobs
}

fn local_action(files: &Files, dir: &str) -> Option<Yaml> {
    let dir = path::resolve("", dir)?;
    let text = |name: &str| files.text(&path::join(&dir, name));
    Yaml::parse(&text("action.yml").or_else(|| text("action.yaml"))?)
}

#[derive(Clone, Copy)]
pub enum Trigger {
    PullRequest,
    /// A push to any branch. Most workflows that name branches name only the default one.
    AnyPush,
}

/// Whether the workflow that `text` defines has this trigger.
pub fn starts_on(text: &str, trigger: Trigger) -> bool {
    let Some(workflow) = Yaml::parse(text) else { return false };
    let on = workflow.get("on");
    let mut events = on.texts().into_iter().chain(on.entries().map(|(event, _)| event));
    match trigger {
        Trigger::PullRequest => events.any(|event| event.starts_with("pull_request")),
        Trigger::AnyPush => {
            events.any(|event| event == "push")
                && !["branches", "tags"].iter().any(|filter| on.get("push").get(filter).exists())
        }
    }
}

fn runs_on_changes(on: &Yaml) -> bool {
    let push = on.get("push");
    let is_for_tags = push.get("tags").exists()
        && !push.get("branches").exists()
        && !push.get("branches-ignore").exists();
    let mut events = on.texts().into_iter().chain(on.entries().map(|(event, _)| event));
    events.any(|event| match event {
        "push" => !is_for_tags,
        _ => matches!(event, "pull_request" | "merge_group" | "workflow_call"),
    })
}

/// Whether a job or step runs for an ordinary change that passes.
fn is_usual(item: &Yaml) -> bool {
    let condition = item.get("if").text().unwrap_or_default();
    let condition = condition.trim_matches(['$', '{', '}', ' ']);
    !matches!(condition, "false" | "failure()")
        && !condition.starts_with("startsWith(github.ref, 'refs/tags")
}

struct Scope<'a> {
    workflow: &'a Yaml,
    job: &'a Yaml,
}

impl Scope<'_> {
    /// One script for each value of the matrix that the step depends on.
    fn scripts(&self, step: &Yaml) -> Vec<Script> {
        let Some(text) = step.get("run").text() else {
            return Vec::new();
        };
        let setting = |key: &str| {
            let defaults = [self.job, self.workflow].map(|level| level.get("defaults").get("run"));
            [step].into_iter().chain(defaults).find_map(|level| level.get(key).text())
        };
        let dir = setting("working-directory").unwrap_or_default();
        let env: Vec<(String, String)> = ([self.workflow, self.job, step].into_iter())
            .flat_map(|level| variables(level.get("env")))
            .map(|(name, value)| (name, fill(&value, &[], &[])))
            .collect();
        let may_fail = |level: &Yaml| level.get("continue-on-error").text() == Some("true");
        let is_binding = !may_fail(step)
            && !may_fail(self.job)
            && !self.job.get("runs-on").texts().iter().any(|system| system.contains("windows"))
            && setting("shell").is_none_or(|shell| shell.starts_with("bash") || shell == "sh");
        (self.variants(&[text, dir]).iter())
            .map(|chosen| {
                let dir = fill(dir, chosen, &env);
                let dir = path::resolve("", &dir).filter(|dir| !dir.contains(UNKNOWN));
                Script {
                    text: fill(text, chosen, &env),
                    is_binding: is_binding && dir.is_some(),
                    dir: dir.unwrap_or_default(),
                    env: env.clone(),
                }
            })
            .collect()
    }

    fn variants<'t>(&'t self, texts: &[&'t str]) -> Vec<Vec<(&'t str, &'t str)>> {
        let matrix = self.job.get("strategy").get("matrix");
        let expressions = texts.iter().flat_map(|text| EXPRESSION.all(text));
        let mut keys: Vec<&str> = expressions
            .filter_map(|(_, [_, expression])| expression.trim().strip_prefix("matrix."))
            .take(MAX_VARIANTS)
            .collect();
        keys.sort_unstable();
        keys.dedup();
        let mut variants = vec![Vec::new()];
        for key in keys {
            let included = matrix.get("include").items().iter().map(|entry| entry.get(key));
            let mut values: Vec<&str> =
                [matrix.get(key)].into_iter().chain(included).flat_map(Yaml::texts).collect();
            values.dedup();
            // Versions stand for other machines, so they stay unknown.
            let is_version = |value: &&str| names::is_version(value);
            if values.is_empty()
                || values.iter().all(is_version)
                || values.len() * variants.len() > MAX_VARIANTS
            {
                continue;
            }
            let pairs = variants.iter().cartesian_product(&values);
            variants =
                pairs.map(|(chosen, value)| [&chosen[..], &[(key, *value)]].concat()).collect();
        }
        variants
    }
}

fn fill(text: &str, matrix: &[(&str, &str)], env: &[(String, String)]) -> String {
    let value_of = |[_, expression]: [&str; 2]| {
        let value = match expression.trim().split_once('.') {
            Some(("matrix", key)) => matrix.iter().find(|pair| pair.0 == key).map(|pair| pair.1),
            Some(("env", key)) => env.iter().rfind(|pair| pair.0 == key).map(|pair| &*pair.1),
            _ => None,
        };
        let is_literal = |value: &&str| value.len() <= MAX_VALUE_BYTES && !value.contains("${{");
        value.filter(is_literal).unwrap_or(UNKNOWN).to_owned()
    };
    EXPRESSION.replace_with(text, value_of)
}
