//! Running tests that the base commit lacks on a clean tree, and seeing what became of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;

use super::baseline::RequiredChecks;
use super::{LockedRun, RunWorktrees, setup};
use crate::analysis::Files;
use crate::analysis::toolchain::tests_after_other_steps;
use crate::lang::api::runners::name::is_whole_file;
use crate::lang::api::runners::one_file;
use crate::sys::{Exit, ObjectId, text};
use crate::verify::Execution;
use crate::verify::checks::{Check, Outcome, Red};

pub struct NewTests<'a> {
    pub run: &'a LockedRun<'a>,
    pub worktrees: &'a RunWorktrees,
    pub required: &'a RequiredChecks,
    /// The files of the base commit.
    pub base: &'a Files,
    /// Those of the required checks that run one of the new files each.
    pub own_checks: &'a [String],
}

/// What to run.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    AllChecks,
    /// The checks up to the last one that runs tests.
    Suite,
    File {
        path: &'a str,
        titles: &'a [&'a str],
    },
}

/// The results of the tests that the baseline does not know.
#[derive(Default, Clone)]
pub struct Results {
    pub failed: BTreeMap<String, Failed>,
    pub passed: BTreeSet<String>,
    /// Whether more tests passed than at the baseline, under a runner that does not name them.
    pub has_unnamed_pass: bool,
    /// Why the tests did not run to their end, as words that follow "it".
    pub broken: Option<String>,
    /// A check that fails for another reason than a new test's result, as a linter does.
    pub objection: Option<Execution>,
}

#[derive(Clone)]
pub struct Failed {
    /// The index of the check that ran it.
    pub check: usize,
    /// Whether its check failed on an error, and on no assertion.
    pub is_error: bool,
    pub first_line: String,
    pub output: String,
}

impl Failed {
    /// The first line of its error. One that ends in a colon only announces the next two.
    pub fn summary(&self) -> String {
        let rest = self.output.split_once(&self.first_line).map_or("", |(_, rest)| rest);
        let announced = if self.first_line.ends_with(':') { 2 } else { 0 };
        let values = rest.lines().skip(1).take(announced);
        let lines = [self.first_line.as_str()].into_iter().chain(values);
        text::clip(&lines.flat_map(str::split_whitespace).join(" "), 300).into_owned()
    }
}

impl Results {
    /// Why these tests have no result, as words that follow "it". `None` if one of them has.
    pub fn why_none_ran(&self, tests: &[&String]) -> Option<String> {
        let ran = |test: &&String| self.failed.contains_key(*test) || self.passed.contains(*test);
        let cause = self.objection.as_ref().map(Execution::cause).unwrap_or_default();
        (!tests.iter().any(ran))
            .then(|| self.broken.clone().unwrap_or(format!("is not run.{cause}")))
    }

    pub fn is_empty(&self) -> bool {
        self.failed.is_empty() && !self.any_passed()
    }

    pub fn any_passed(&self) -> bool {
        self.has_unnamed_pass || !self.passed.is_empty()
    }
}

/// It leaves out a linter that the check runs first, which would object to a planted crash.
pub fn one_file_command(check: &str, base: &Files, path: &str, titles: &[&str]) -> Option<String> {
    let mut starts = tests_after_other_steps(check, base).into_iter().chain([check.to_owned()]);
    starts.find_map(|start| one_file::command(&start, path, titles))
}

impl NewTests<'_> {
    /// The base commit with these files written. Their paths start from the project root.
    pub fn tree_with(&self, files: &[(&str, &str)]) -> Result<ObjectId> {
        let in_repo = |path: &str| self.run.subdir().join(path);
        let files = Vec::from_iter(files.iter().map(|(path, text)| (in_repo(path), *text)));
        self.worktrees.verification.tree_writing(self.worktrees.contract.base(), &files)
    }

    pub fn run(&self, tree: &ObjectId, extent: Extent<'_>) -> Result<Results> {
        let mut results = Results::default();
        let base = self.worktrees.contract.base();
        if let Some(failed) = setup::failure(&self.worktrees.stage(self.run, tree)?) {
            // The tests are not to blame if setup fails without them too, as when the network is down.
            setup::require_success(self.run, &self.worktrees.stage(self.run, base)?)?;
            results.broken = Some(format!("breaks `{}`.{}", failed.command, failed.cause()));
            return Ok(results);
        }
        let count = self.required.commands.len();
        let last_suite = (0..count).rfind(|index| self.runs_tests(*index));
        for (index, command) in self.required.commands.iter().enumerate() {
            let command = match extent {
                Extent::AllChecks => Some(command.clone()),
                Extent::Suite => (Some(index) <= last_suite).then(|| command.clone()),
                Extent::File { .. } if self.own_checks.contains(command) => None,
                Extent::File { path, titles } => one_file_command(command, self.base, path, titles),
            };
            let Some(command) = command else { continue };
            let baseline = &self.required.baseline[index];
            // A new test may never end.
            let usual = Duration::from_millis(baseline.execution.millis);
            let timeout = self.worktrees.contract.budget.timeout();
            let deadline = timeout.min(usual * 5 + Duration::from_secs(120));
            let log = &mut self.run.open_log()?;
            let execution = self.worktrees.check(self.run, &command, deadline, log)?;
            // A check that reformats a new file could never pass on it as it is committed.
            let is_new =
                |file: &PathBuf| !self.base.contains(&self.run.in_project(file).to_string_lossy());
            let is_ours = |file: &PathBuf| file.starts_with(self.run.subdir()) && is_new(file);
            if self.worktrees.verification.edited()?.iter().any(is_ours) {
                results.objection.get_or_insert(execution.clone());
            }
            self.read(index, Check::after_change(execution, Some(baseline)), &mut results);
        }
        Ok(results)
    }

    fn runs_tests(&self, index: usize) -> bool {
        let command = &self.required.commands[index];
        self.required.baseline[index].execution.tests.were_reported()
            || one_file::starts_a_runner(command)
            || self.own_checks.contains(command)
    }

    fn read(&self, index: usize, check: Check, results: &mut Results) {
        let baseline = &self.required.baseline[index];
        let (now, then) = (&check.execution.tests, &baseline.execution.tests);
        let is_new = |name: &str| {
            !then.failed.contains_key(name)
                && !then.listing.skipped.contains_key(name)
                && !then.listing.passed.as_ref().is_some_and(|passed| passed.contains_key(name))
        };
        let red = check.red(baseline);
        let (new, old): (Vec<&str>, Vec<&str>) =
            now.failures_not_in(then).into_iter().partition(|name| is_new(name));
        if self.runs_tests(index) {
            if check.execution.exit == Exit::TimedOut {
                results.broken = Some("does not end in time.".to_owned());
            } else if red == Some(Red::Build)
                || check.no_longer_builds(baseline)
                || new.iter().any(|name| is_whole_file(name))
            {
                results.broken =
                    Some(format!("does not build or load.{}", check.execution.cause()));
            } else if matches!(check.outcome, Outcome::CouldNotRun | Outcome::CouldNotCheck) {
                results.broken = Some(format!("{}.", check.verdict()));
            }
            for name in &new {
                let text = |texts: &BTreeMap<String, String>| texts.get(*name).cloned();
                let failed = Failed {
                    check: index,
                    is_error: red == Some(Red::Error),
                    first_line: text(&now.errors).unwrap_or_default(),
                    output: text(&now.listing.failures).unwrap_or_default(),
                };
                results.failed.insert((*name).to_owned(), failed);
            }
            let passed = now.listing.passed.iter().flat_map(|passed| passed.keys());
            results.passed.extend(passed.filter(|name| is_new(name)).cloned());
            results.has_unnamed_pass |= now.listing.passed.is_none() && now.passed > then.passed;
        }
        let is_explained = self.runs_tests(index) && !new.is_empty() && old.is_empty();
        if !check.has_no_new_failure() && !is_explained {
            results.objection.get_or_insert(check.execution);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_has_the_values_that_its_first_line_announces() {
        let output =
            "Error:  Not equal:\n\texpected: 7\n\tactual  : 6\nTest: TestDays\n".to_owned();
        let failed = |line: &str| Failed {
            check: 0,
            is_error: false,
            first_line: line.into(),
            output: output.clone(),
        };
        assert_eq!(
            failed("Error:  Not equal:").summary(),
            "Error: Not equal: expected: 7 actual : 6"
        );
        assert_eq!(failed("expected: 7").summary(), "expected: 7");
    }
}
