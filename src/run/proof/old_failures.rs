//! What became of the tests and checks that failed on the base commit.

use anyhow::Result;

use super::split::TestsAndCode;
use super::trial::Trial;
use crate::contract::{Code, Finding};
use crate::run::Update;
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
        trial.reference.checks.iter().zip(&trial.seen.checks).enumerate()
    {
        let failed = before.execution.tests.failed.keys();
        let mut tests = Vec::from_iter(failed.cloned().map(Some));
        if tests.is_empty() && before.outcome == Outcome::Failed {
            tests.push(None);
        }
        let mut newly_passing = Vec::from_iter(tests.into_iter().map(|test| NewlyPassing {
            index,
            test,
            is_fixed: true,
        }));
        newly_passing.retain(|newly_passing| {
            before.outcome != Outcome::Flaky && newly_passing.passes_in(after)
        });
        if split.has_tests && !newly_passing.is_empty() {
            trial
                .run
                .tell(Update::Doing("running the base commit's tests on the new code".to_owned()));
            let check = trial.check(&split.with_old_tests(&trial.seen.tree), index)?;
            newly_passing
                .iter_mut()
                .for_each(|newly_passing| newly_passing.is_fixed = newly_passing.passes_in(&check));
        }
        all.extend(newly_passing);
    }
    Ok(all)
}

/// Whatever the proof, a failing test that the task names has to pass.
pub fn named_test_still_fails(
    trial: &Trial<'_>,
    split: &TestsAndCode,
    newly_passing: &[NewlyPassing],
) -> Result<Option<Finding>> {
    let contract = &trial.worktrees.contract;
    let results = trial.reference.checks.iter().map(|check| &check.execution.tests);
    if results.clone().all(|tests| tests.failed.is_empty()) {
        return Ok(None);
    }
    let files = trial.run.trees().files_at(contract.base())?;
    let mut named =
        results.flat_map(|tests| named::failures(tests, &contract.task.instructions, &files));
    let why = named.find_map(|test| {
        match newly_passing.iter().find(|newly_passing| newly_passing.test.as_deref() == Some(test)) {
            None => Some(format!("The task names `{test}`, which still does not pass.")),
            Some(newly_passing) if newly_passing.is_fixed || newly_passing.was_corrected(split) => None,
            Some(_) => Some(format!(
                "The task names `{test}`, which passes only because of other test files that were added or changed. Fix the code that it tests."
            )),
        }
    });
    Ok(why.map(|why| Finding::new(Code::ProofFailed, why)))
}
