//! The tests that a contract brings with it, in the run that fixes a hunt's finding.
//!
//! The workspace has the test and never the holdout. Every snapshot gains the holdout, so the tree
//! that is verified, reviewed and committed has both.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::baseline::RequiredChecks;
use super::new_tests::{Extent, NewTests};
use super::{Event, LockedRun, Run, RunWorktrees, Status, Step, Verification};
use crate::contract::{Attempt, Code, Finding, Reproduction};
use crate::store::Memory;
use crate::sys::{ObjectId, Worktree, text};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sealed {
    /// A tree that has both files as they are to be committed.
    pub tree: ObjectId,
    /// The tests that fail without a fix, each with the index of its check.
    pub failing: Vec<(usize, String)>,
}

/// Sees the tests fail on the base commit. If they no longer do, the finding is retired.
pub(super) fn seal(
    run: &mut LockedRun<'_>,
    worktrees: &RunWorktrees,
    reproduction: &Reproduction,
) -> Result<()> {
    run.begin(Step::Carry, "seeing that the finding still fails")?;
    let (contract, holdout) = (&worktrees.contract, run.context.home.holdout(reproduction)?);
    let (required, base) =
        (&RequiredChecks::load(run, worktrees)?, &run.trees().files_at(contract.base())?);
    let tests = NewTests { run, worktrees, required, base, own_checks: &reproduction.checks };
    let files = [
        (reproduction.test.as_str(), reproduction.test_text.as_str()),
        (&reproduction.holdout, &holdout),
    ];
    let tree = tests.tree_with(&files)?;
    // Each runs alone, so that neither can stand in for one that the checks pass over.
    let alone = files.map(|file| tests.run(&tests.tree_with(&[file])?, Extent::Suite));
    let results = alone.into_iter().collect::<Result<Vec<_>>>()?;
    if let Some(unrun) = results.iter().find(|one| one.broken.is_some() || one.is_empty()) {
        let why = unrun.broken.as_deref().unwrap_or("does not run them all.");
        let message = format!(
            "With the finding's tests, the suite {why} Plan again with a `--check` that runs them, or give the finding up with `selfdex reject {}`.",
            run.id().short()
        );
        let finding = Finding::new(Code::BaselineFailed, message).at(&reproduction.test);
        return run.append(Event::NotReproduced(finding));
    }
    let failed = results.into_iter().flat_map(|one| one.failed);
    let failing = Vec::from_iter(failed.map(|(name, failed)| (failed.check, name)));
    if failing.is_empty() {
        let memory = Memory::of(&run.context.home, &contract.project.location);
        memory.retire_bug(&contract.task.origin.candidate)?;
        let reason = "The finding's tests pass now, so it is retired. `selfdex plan` has the next.";
        return run.close(Status::Stopped, reason);
    }
    run.trees().keep(&tree, run.context)?;
    run.tell_result("the bug is still there");
    run.append(Event::Sealed(Sealed { tree, failing }))
}

/// The two files of a run that has them, by their paths from the top of the repository.
pub(super) struct SealedFiles<'a> {
    run: &'a Run,
    sealed: &'a Sealed,
    test: [PathBuf; 1],
    holdout: [PathBuf; 1],
}

impl<'a> SealedFiles<'a> {
    pub fn of(run: &'a Run) -> Option<Self> {
        let files = run.stored.contract.reproduction.as_ref()?.files();
        let [test, holdout] = files.map(|file| [run.subdir().join(file)]);
        Some(Self { run, sealed: run.state.sealed.as_ref()?, test, holdout })
    }

    pub fn with_holdout(&self, worktree: &Worktree, tree: &ObjectId) -> Result<ObjectId> {
        worktree.tree_taking(tree, &self.sealed.tree, &self.holdout)
    }

    /// The tree as the worker may see it: with the test as it was approved, and no holdout.
    pub fn for_worker(&self, worktree: &Worktree, tree: &ObjectId) -> Result<ObjectId> {
        let tree = worktree.tree_taking(tree, &self.sealed.tree, &self.test)?;
        worktree.tree_taking(&tree, self.run.base()?, &self.holdout)
    }

    /// Puts back a test that was edited or removed, and returns the finding for that.
    pub fn restore_test(&self, workspace: &Worktree, tree: &ObjectId) -> Result<Option<Finding>> {
        let edits = workspace.edits(tree, &self.sealed.tree)?;
        if !edits.iter().any(|edit| self.test.contains(&edit.path)) {
            return Ok(None);
        }
        workspace.check_out(&self.for_worker(workspace, tree)?)?;
        let message =
            "The approved test is closed to edits, and has been put back. Change the code instead.";
        Ok(Some(Finding::new(Code::ProtectedPath, message).at(self.run.in_project(&self.test[0]))))
    }

    /// Findings go to the worker, and one about the holdout would quote it. So if there are any,
    /// those of the tree without the holdout take their place.
    pub fn check_discreetly(
        &self,
        worktree: &Worktree,
        verification: &mut Verification,
        check: impl Fn(&mut Verification) -> Result<()>,
    ) -> Result<()> {
        let tree = self.for_worker(worktree, &verification.tree)?;
        let mut without_holdout = Verification { tree, ..verification.clone() };
        check(verification)?;
        if verification.findings.is_empty() {
            return Ok(());
        }
        check(&mut without_holdout)?;
        let is_flaky = verification.findings.iter().all(|found| found.code == Code::CheckFlaky);
        let of_holdout = if is_flaky {
            Finding::new(Code::CheckFlaky, "A check failed, and then did not. Verify again.")
        } else {
            let message = "The checks pass with the test that you were given, and fail with the holdout, which is another case of the same bug. Fix its cause, for every input.";
            Finding::new(Code::ProofFailed, message)
        };
        verification.findings = without_holdout.findings;
        verification.findings.extend(verification.findings.is_empty().then_some(of_holdout));
        Ok(())
    }

    /// Passing checks are not enough, since a test that is skipped or missing does not fail one.
    pub fn prove(&self, seen: &Verification) -> Attempt<String> {
        let passes = |(check, name): &(usize, String)| {
            // A part of a test is named only when it fails, as in `test_a (i=1)`.
            let is_it = |passed: &String| {
                let rest = name.strip_prefix(passed.as_str());
                rest.is_some_and(|rest| {
                    rest.is_empty() || rest.starts_with(" (") || rest.starts_with(" [")
                })
            };
            seen.checks.get(*check).is_some_and(|check| {
                let passed = check.execution.tests.listing.passed.as_ref();
                check.has_passed(name) && passed.is_none_or(|passed| passed.keys().any(is_it))
            })
        };
        if !self.sealed.failing.iter().all(passes) {
            let message = "A test of the finding is skipped or missing on the change.";
            return Err(Finding::new(Code::ProofFailed, message).into());
        }
        let failed = text::count(self.sealed.failing.len(), "test");
        Ok(format!(
            "{failed} of the finding failed on the base commit; all pass now, with the holdout"
        ))
    }
}

impl RunWorktrees {
    /// Makes the workspace hold `tree`, less what the worker may not see.
    pub(super) fn fill_workspace(&self, run: &Run, tree: &ObjectId) -> Result<()> {
        match SealedFiles::of(run) {
            Some(files) => self.workspace.check_out(&files.for_worker(&self.workspace, tree)?),
            None => self.workspace.check_out(tree),
        }
    }

    /// Takes over what the user's commit hooks made of the verified tree, sealed tests included.
    pub fn adopt_reformatted(&self, run: &mut LockedRun<'_>, tree: &ObjectId) -> Result<()> {
        if let Some(sealed) = run.state.sealed.clone() {
            run.trees().keep(tree, run.context)?;
            run.append(Event::Sealed(Sealed { tree: tree.clone(), ..sealed }))?;
        }
        self.fill_workspace(run, tree)
    }
}
