//! From a tasks file to the one task, and the slices, that a contract holds.

use anyhow::{Context, Result, bail};

use super::Candidate;
use super::Project;
use super::sources::ProjectIndex;
use crate::contract::{Contract, Slice, Slices, WorkType};
use crate::lang::Language;
use crate::store::{Config, TaskSlice, Tasks};
use crate::sys::Problem;

/// The task that all slices add up to, as the reviewer and the agent that repairs the joined result
/// see it.
pub fn candidate(tasks: &Tasks, index: &ProjectIndex<'_>) -> Result<Candidate> {
    if tasks.title.trim().is_empty() {
        let cause = "the tasks file's title is empty";
        bail!(Problem::new(cause, "Say in one line what the slices add up to."));
    }
    let parts =
        tasks.slices.iter().map(|slice| format!("\n\n{}: {}", slice.name, lines(&slice.task)));
    let text = lines(&tasks.title) + &parts.collect::<String>();
    let write: Vec<String> = tasks.slices.iter().flat_map(|slice| slice.write.clone()).collect();
    let has_checks =
        tasks.checks.as_ref().map_or_else(|| index.has_checks(&write), |checks| !checks.is_empty());
    let work_type = index.terms.work_type.unwrap_or(WorkType::Capability);
    Ok(Candidate::requested(&text, work_type, &write, has_checks, false))
}

pub struct Sliced {
    slices: Slices,
    checks: Option<Vec<String>>,
}

impl Sliced {
    pub fn new(tasks: &Tasks, project: &Project, config: &Config) -> Result<Self> {
        let slices = tasks.slices.iter();
        let slices = slices.map(|given| {
            slice(given, project, config).with_context(|| format!("slice `{}`", given.name))
        });
        Ok(Self {
            slices: Slices::new(slices.collect::<Result<_>>()?)?,
            checks: tasks.checks.as_deref().map(filled),
        })
    }

    pub fn apply(&self, contract: &mut Contract) {
        contract.slices = self.slices.clone();
        if let Some(checks) = &self.checks {
            contract.checks = checks.clone();
        }
    }
}

fn slice(given: &TaskSlice, project: &Project, config: &Config) -> Result<Slice> {
    let slice = Slice {
        name: given.name.clone(),
        task: lines(&given.task),
        write: project.boundary(&given.write)?,
        checks: filled(&given.checks),
        signatures: filled(&given.signatures),
        after: given.after.clone(),
        agent: given.agent.as_deref().map(|name| config.agent(name)).transpose()?,
    };
    if slice.task.is_empty() {
        bail!(Problem::new("its task is empty", "Say what is to be done."));
    }
    let may_be_code = |entry: &String| {
        Language::of(entry).is_some()
            || std::path::Path::new(entry).extension().is_none_or(|extension| extension == "*")
    };
    if !slice.signatures.is_empty() && !slice.write.entries().iter().any(may_be_code) {
        let cause = "it has signatures, but writes no file in a language that Selfdex reads";
        bail!(Problem::new(cause, "Move them into its task, and hold it to them with a check."));
    }
    Ok(slice)
}

/// Trims the text, and turns CRLF into LF.
fn lines(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

fn filled(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| lines(text)).filter(|text| !text.is_empty()).collect()
}
