//! The diff policy: what a change may not do, whatever the checks and the reviewer say.
//!
//! It needs only a [`Diff`], so it can judge any two trees of any repository.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::diff::{Diff, Tree, Version};
use super::judgement::Judgement;
use super::{content, tamper};
use crate::analysis::zones;
use crate::contract::{Boundary, Code, Contract, Finding, Zone};
use crate::lang::Class;
use crate::sys::pattern::pattern;

/// What blocks a change under a contract.
pub fn judge(contract: &Contract, diff: &Diff) -> Result<Vec<Finding>> {
    Ok(examine(diff, Some(&Scope::of(contract)), &contract.checks)?.findings)
}

/// Without a scope, no path is refused and an empty change passes. That leaves the rules on secrets,
/// conflicts, links and tests. `checks` are the commands whose own scripts must stay as they are.
pub fn examine(diff: &Diff, scope: Option<&Scope>, checks: &[String]) -> Result<Judgement> {
    let tests = tamper::examine(diff, checks, scope.map(|scope| &scope.write))?;
    let mut judgement = Judgement::default();
    let is_open = |zone: Zone| scope.is_some_and(|scope| scope.allow.contains(&zone));
    if scope.is_some() && diff.changes.is_empty() {
        let finding = Finding::new(Code::NoChange, "Nothing differs from the base commit.");
        judgement.findings.push(finding);
    }
    for file in diff.changes.iter().flat_map(|change| change.touched()) {
        let mut refusal = scope.and_then(|scope| scope.judge(&file.path, &file.repo_path));
        if refusal.is_none()
            && scope.is_some()
            && !is_open(Zone::Database)
            && migrates_database(diff, file)?
        {
            refusal = Some(closed(Zone::Database).at(&file.path));
        }
        if refusal.is_none() && zones::of(&file.repo_path).contains(&Zone::Tests) {
            judgement.test_changed(&file.path, "The test runner's settings changed.");
        }
        judgement.findings.extend(refusal);
    }
    content::examine(diff, is_open(Zone::Secrets), &mut judgement)?;

    let outside = judgement.findings.iter().filter(|finding| finding.code == Code::OutOfBoundary);
    let refused: BTreeSet<_> = outside.map(|finding| finding.path.clone()).collect();
    for finding in tests.findings {
        if is_open(Zone::Tests) {
            judgement.test_changed(Path::new(&finding.path.unwrap_or_default()), finding.message);
        } else if !refused.contains(&finding.path) {
            judgement.findings.push(finding);
        }
    }
    judgement.notices.extend(tests.notices);
    judgement.tests_merged = tests.tests_merged;
    Ok(judgement)
}

/// Where its path does not tell a migration from a codemod, its text does, before or after the change.
fn migrates_database(diff: &Diff, file: &Version) -> Result<bool> {
    if !zones::may_be_codemod(&file.repo_path) || Class::of(&file.repo_path) != Class::Source {
        return Ok(false);
    }
    let signs = pattern!(
        r"(?i)\b(?:create|alter|drop)[ _]?(?:table|index|column)|\badd_?column|\bupdate \w+ set\b|\b(?:insert into|delete from)\b",
        r"|\b(?:knex|queryInterface|queryRunner|alembic|django\.db|ActiveRecord|Schema::|migrationBuilder|sea_orm|flyway|liquibase|gorm|mongoose)",
        r"|\b(?:function|def|func|fn|async|const|void) (?:up|down)\b|exports\.(?:up|down)\b",
    );
    let before = diff.file_in(Tree::Old, &file.path)?.unwrap_or_default();
    Ok(signs.is_in(&before) || signs.is_in(&diff.text_of(file)?))
}

fn closed(zone: Zone) -> Finding {
    let message =
        format!("In the `{zone}` zone ({}), which the contract does not open.", zone.covers());
    let code = if zone == Zone::Tests { Code::TestWeakened } else { Code::ProtectedPath };
    Finding::new(code, message)
}

/// The part of a contract that says where a change may go. The worker's hook judges by it too.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    pub write: Boundary,
    protected: Option<Boundary>,
    allow: BTreeSet<Zone>,
}

impl Scope {
    pub fn new(write: Boundary, protected: Option<Boundary>, allow: BTreeSet<Zone>) -> Self {
        Self { write, protected, allow }
    }

    pub fn of(contract: &Contract) -> Self {
        Self::new(contract.write.clone(), contract.protected.clone(), contract.allow.clone())
    }

    /// The tests that a contract brings are part of its change, but not the worker's to edit.
    pub fn for_worker(contract: &Contract) -> Result<Self> {
        let Some(reproduction) = &contract.reproduction else { return Ok(Self::of(contract)) };
        let protected = contract.protected.iter().flat_map(Boundary::entries);
        let protected = Some(Boundary::new(protected.chain(reproduction.files()))?);
        Ok(Self { protected, ..Self::of(contract) })
    }

    /// Takes one file's path from the project root, and from the top of the repository.
    pub fn judge(&self, path: &Path, repo_path: &Path) -> Option<Finding> {
        let is_closed = |zone: &Zone| !self.allow.contains(zone);
        let finding = if !self.write.contains(path) {
            Finding::new(Code::OutOfBoundary, "Outside the write boundary.")
        } else if self
            .protected
            .as_ref()
            .is_some_and(|protected| protected.contains_in_any_case(path))
        {
            Finding::new(Code::ProtectedPath, "The project's settings protect this path.")
        } else {
            closed(zones::of(repo_path).into_iter().find(is_closed)?)
        };
        Some(finding.at(path))
    }
}
