//! What became of the tests and checks that failed on the base commit.

use anyhow::Result;

use super::split::Split;
use super::trial::Trial;
use crate::contract::{Code, Finding};
use crate::run::Update;
use crate::verify::checks::{Check, Outcome};
use crate::verify::{Notice, NoticeCode, named, title};

/// A test that failed and passes now, or a whole check that names no tests.
pub struct Turned {
    pub index: usize,
    pub test: Option<String>,
    /// Whether it passes with the base commit's test files too.
    pub is_fixed: bool,
}

impl Turned {
    pub fn passes_in(&self, check: &Check) -> bool {
        self.test.as_ref().map_or(check.outcome == Outcome::Passed, |test| check.has_passed(test))
    }

    pub fn name<'a>(&'a self, trial: &'a Trial<'_>) -> &'a str {
        self.test.as_ref().unwrap_or(&trial.seen.checks[self.index].execution.command)
    }

    /// Whether the change edits this very test or its data, and does not just add something beside it.
    pub fn was_corrected(&self, split: &Split) -> bool {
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

pub fn turned(trial: &Trial<'_>, split: &Split) -> Result<Vec<Turned>> {
    let mut all = Vec::new();
    for (index, (before, after)) in
        trial.reference.checks.iter().zip(&trial.seen.checks).enumerate()
    {
        let failed = before.execution.tests.failed.keys();
        let mut tests = Vec::from_iter(failed.cloned().map(Some));
        if tests.is_empty() && before.outcome == Outcome::Failed {
            tests.push(None);
        }
        let mut turned =
            Vec::from_iter(tests.into_iter().map(|test| Turned { index, test, is_fixed: true }));
        turned.retain(|turned| before.outcome != Outcome::Flaky && turned.passes_in(after));
        if split.has_tests && !turned.is_empty() {
            trial
                .run
                .tell(Update::Doing("running the base commit's tests on the new code".to_owned()));
            let check = trial.check(&split.with_old_tests(&trial.seen.tree), index)?;
            turned.iter_mut().for_each(|turned| turned.is_fixed = turned.passes_in(&check));
        }
        all.extend(turned);
    }
    Ok(all)
}

/// Whatever the proof, a failing test that the task names has to pass.
pub fn unmet(trial: &Trial<'_>, split: &Split, turned: &[Turned]) -> Result<Option<Finding>> {
    let contract = &trial.worktrees.contract;
    let results = trial.reference.checks.iter().map(|check| &check.execution.tests);
    if results.clone().all(|tests| tests.failed.is_empty()) {
        return Ok(None);
    }
    let files = trial.run.trees().files_at(contract.base())?;
    let mut named =
        results.flat_map(|tests| named::failures(tests, &contract.task.instructions, &files));
    let why = named.find_map(|test| {
        match turned.iter().find(|turned| turned.test.as_deref() == Some(test)) {
            None => Some(format!("The task names `{test}`, which still does not pass.")),
            Some(turned) if turned.is_fixed || turned.was_corrected(split) => None,
            Some(_) => Some(format!(
                "The task names `{test}`, which passes only because of other test files that were added or changed. Fix the code that it tests."
            )),
        }
    });
    Ok(why.map(|why| Finding::new(Code::ProofFailed, why)))
}
