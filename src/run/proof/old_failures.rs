//! What became of the tests and checks that failed on the base commit.

use anyhow::Result;

use super::refuted;
use super::split::TestsAndCode;
use super::trial::Trial;
use crate::contract::Attempt;
use crate::verify::checks::{Check, Outcome};
use crate::verify::{Notice, NoticeCode, named, title};

/// A test that failed and passes now, or a whole check that names no tests.
pub struct NewlyPassing {
    pub index: usize,
    pub test: Option<String>,
    /// Whether it passes with the base commit's test files too.
    pub is_fixed: bool,
}

impl NewlyPassing {
    pub fn passes_in(&self, check: &Check) -> bool {
        self.test.as_ref().map_or(check.outcome == Outcome::Passed, |test| check.has_passed(test))
    }

    pub fn name<'a>(&'a self, trial: &'a Trial<'_>) -> &'a str {
        self.test.as_ref().unwrap_or(&trial.seen.checks[self.index].execution.command)
    }

    /// Whether the change edits this very test or its data, and does not just add something beside it.
    pub fn was_corrected(&self, split: &TestsAndCode) -> bool {
        !self.is_fixed && split.edits_test(self.test.as_deref().map(title))
    }

    pub fn notice(&self, trial: &Trial<'_>) -> Option<Notice> {
        let message = format!(
            "`{}` failed on the base commit, and still fails with the test files as they were. It passes only because they changed, which is right only if the test was wrong.",
            self.name(trial)
        );
        (!self.is_fixed).then(|| Notice::new(NoticeCode::PassesByEdit, message))
    }
}

pub fn newly_passing(trial: &Trial<'_>, split: &TestsAndCode) -> Result<Vec<NewlyPassing>> {
    let mut all = Vec::new();
    for (index, (before, after)) in
        trial.required.baseline.iter().zip(&trial.seen.checks).enumerate()
    {
        let failed = before.execution.tests.failed.keys();
        let mut tests = Vec::from_iter(failed.cloned().map(Some));
        if tests.is_empty() && before.outcome == Outcome::Failed {
            tests.push(None);
        }
        let tests = tests.into_iter().map(|test| NewlyPassing { index, test, is_fixed: true });
        let mut passing = Vec::from_iter(tests);
        passing.retain(|test| before.outcome != Outcome::Flaky && test.passes_in(after));
        if split.has_tests && !passing.is_empty() {
            trial.run.tell_doing("running the base commit's tests on the new code");
            let check = trial.check(&split.with_old_tests(&trial.seen.tree), index)?;
            for test in &mut passing {
                test.is_fixed = test.passes_in(&check);
            }
        }
        all.extend(passing);
    }
    Ok(all)
}

/// Whatever the proof, a failing test that the task names has to pass.
pub fn require_named_tests(
    trial: &Trial<'_>,
    split: &TestsAndCode,
    newly_passing: &[NewlyPassing],
) -> Attempt<()> {
    let contract = &trial.worktrees.contract;
    let results = trial.required.baseline.iter().map(|check| &check.execution.tests);
    if results.clone().all(|tests| tests.failed.is_empty()) {
        return Ok(());
    }
    let files = trial.run.trees().files_at(contract.base())?;
    for test in
        results.flat_map(|tests| named::failures(tests, &contract.task.instructions, &files))
    {
        let why = match newly_passing.iter().find(|passing| passing.test.as_deref() == Some(test)) {
            Some(passing) if passing.is_fixed || passing.was_corrected(split) => continue,
            Some(_) => {
                "passes only because of other test files that were added or changed. Fix the code that it tests"
            }
            None => "still does not pass",
        };
        return Err(refuted(format!("The task names `{test}`, which {why}.")).into());
    }
    Ok(())
}
