//! The proof that a person's own task gets when they name none.

use std::path::Path;

use super::Candidate;
use super::rubric::Reach;
use super::sources::Atlas;
use crate::contract::{Contract, Proof, WorkType};
use crate::scan::Class;

/// Without `--type`, a task is an improvement, and the checks are its proof.
pub(super) fn with_default(mut task: Candidate, atlas: &Atlas<'_>) -> Candidate {
    task.proof = match (task.work_type, Reach::of(&task.write)) {
        _ if !atlas.has_checks(&task.write) => Proof::Checks,
        (WorkType::Repair, Reach::Code) if atlas.has_tests() => Proof::RedGreen,
        (WorkType::Hardening, Reach::Tests) => Proof::Mutation,
        _ => Proof::Checks,
    };
    task
}

/// Said before approval, since afterwards it costs a whole run to find out.
pub(super) fn note(contract: &Contract) -> Option<String> {
    let is_code = |entry: &String| {
        Class::of(Path::new(entry)) == Class::Source
            && !entry.ends_with(".rs")
            && !entry.contains('*')
    };
    (contract.proof == Proof::RedGreen && contract.write.entries().iter().all(is_code)).then(|| {
        "The boundary has no room for a new test, so `red-green` holds only if one fails already. Add a test file to `--write`, or choose `--proof checks`.".to_owned()
    })
}
