//! The jobs that a project's CI runs on a change, read from its configuration.

mod github;
mod others;

pub use github::{Trigger, starts_on};

use super::Files;
use crate::lang::api::build::UNKNOWN;
use crate::sys::yaml::Yaml;
use crate::sys::{path, words};

#[derive(Debug, Default)]
pub struct Workflows {
    pub jobs: Vec<Job>,
    /// The configuration files that could not be read or parsed.
    pub unreadable: Vec<String>,
}

#[derive(Debug)]
pub struct Job {
    pub file: String,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub enum Step {
    Script(Script),
    /// Somebody else's action or workflow, by name.
    Action(String),
}

#[derive(Debug, Clone, Default)]
pub struct Script {
    pub text: String,
    /// From the top of the repository.
    pub dir: String,
    /// Later entries win.
    pub env: Vec<(String, String)>,
    /// False for another system or shell, and for a step that is allowed to fail.
    pub is_binding: bool,
}

type Reader = fn(&Files, &Yaml) -> Vec<Vec<Step>>;

impl Workflows {
    pub fn read(files: &Files) -> Self {
        let github = (files.under(".github/workflows"))
            .filter(|file| path::parent(file) == ".github/workflows")
            .filter(|file| matches!(path::extension(file), "yml" | "yaml"))
            .map(|file| (file, github::jobs as Reader));
        let others: [(&str, Reader); 3] = [
            (".gitlab-ci.yml", others::gitlab),
            (".circleci/config.yml", others::circleci),
            (".travis.yml", others::travis),
        ];
        let mut workflows = Self::default();
        for (file, reader) in github.chain(others) {
            if !files.contains(file) || is_delivery(path::name(file)) {
                continue;
            }
            match files.text(file).and_then(|text| Yaml::parse(&text)) {
                Some(yaml) => workflows.jobs.extend(
                    reader(files, &yaml).into_iter().map(|steps| Job { file: file.into(), steps }),
                ),
                None => workflows.unreadable.push(file.into()),
            }
        }
        workflows
    }
}

/// Whether a job or file of this name ships the project, and does not judge it.
fn is_delivery(name: &str) -> bool {
    let name = name.to_lowercase().replace('_', "-");
    let says = |any: &[&str]| words::of(&name).any(|word| any.contains(&word));
    says(&["release", "publish", "deploy", "deployment", "pages", "upload"])
        && !says(&["test", "tests", "lint", "check", "ci"])
}

fn variables(map: &Yaml) -> impl Iterator<Item = (String, String)> {
    map.entries().rev().filter_map(|(name, value)| Some((name.into(), value.text()?.into())))
}
