//! The proof that a person's own task gets when they name none.

use super::Candidate;
use super::rubric::Reach;
use super::sources::ProjectIndex;
use crate::analysis::{asks_tests_to_pass, has_room_for_a_test};
use crate::contract::{Contract, Proof, WorkType};
use crate::sys::pattern::patterns;

patterns! {
    READS_AS_A_FIX = r"(?iu)^\W*(?:\S+: )?(?:(?:bug|hot)?fix(?:e[sd])?|repair|correct)\b"
        r"|\b(?:bug|regression|crash(?:es)?|panics?|incorrectly|wrongly)\b";
    /// Matches a task that changes no behaviour, so that no test can show that it was done.
    KEEPS_BEHAVIOUR = r"(?iu)^(?:feat|chore|docs|style|refactor|perf|test|build|ci)\b\S*:|^add\b"
        r"|\b(?:typos?|spelling|docs?|docstrings?|documentation|readme|lint(?:er|ing)?|clippy|mypy"
        r"|typings?|type (?:hints?|annotations?|errors?)|deprecation|flaky)\b";
}

/// The type of a task that was given without `--type`. It is a repair if a test could show that it
/// was done.
pub(super) fn kind_of_work(task: &str, write: &[String]) -> WorkType {
    let title = task.trim().lines().next().unwrap_or_default();
    let is_testable =
        asks_tests_to_pass(title) || READS_AS_A_FIX.is_in(title) && has_room_for_a_test(write);
    if is_testable && !KEEPS_BEHAVIOUR.is_in(title) {
        WorkType::Repair
    } else {
        WorkType::Improvement
    }
}

pub(super) fn with_default(mut task: Candidate, index: &ProjectIndex<'_>) -> Candidate {
    task.proof = match (task.work_type, Reach::of(&task.write)) {
        _ if !index.has_checks(&task.write) => Proof::Checks,
        (WorkType::Repair, Reach::Code) if index.has_tests() => Proof::RedGreen,
        (WorkType::Hardening, Reach::Tests) => Proof::Mutation,
        _ => Proof::Checks,
    };
    task
}

/// Warns before approval of a proof that may be impossible, since finding out later costs a whole
/// run.
pub(super) fn note(contract: &Contract) -> Option<String> {
    (contract.proof == Proof::RedGreen && !has_room_for_a_test(contract.write.entries())).then(|| {
        "The boundary has no room for a new test, so `red-green` holds only if one fails already. Add a test file to `--write`, or choose `--proof checks`.".to_owned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_a_repair_if_a_test_could_show_it() {
        for (task, write, is_repair) in [
            ("Fix discount so that test_discount passes", "src/shop.py", true),
            ("Make TestSplit pass", "split.go", true),
            ("fix(cli): exit with 2 on a bad flag", "tests", true),
            ("The parser crashes on an empty file", "src/lib.rs", true),
            ("Fix the rounding of totals", "src/shop.py", false),
            ("Refactor add, and make sure the tests still pass", "src/add.js", false),
            ("Fix a typo in the help", "tests", false),
            ("Add a fixture for prefixes", "tests", false),
            ("Add tests that pass an empty list", "tests", false),
        ] {
            let kind = kind_of_work(task, &[write.to_owned()]);
            assert_eq!(kind == WorkType::Repair, is_repair, "{task}");
        }
    }
}
