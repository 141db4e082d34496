//! The proof that a person's own task gets when they name none.

use super::Candidate;
use super::rubric::Reach;
use super::sources::ProjectIndex;
use crate::analysis::{asks_tests_to_pass, has_room_for_a_test};
use crate::contract::{Contract, Proof, WorkType};
use crate::sys::pattern::{pattern, patterns};

patterns! {
    READS_AS_A_FIX = r"(?iu)^\W*(?:\S+: )?(?:(?:bug|hot)?fix(?:e[sd])?|repair|correct)\b"
        r"|\b(?:bug|regression|crash(?:es)?|panics?|incorrectly|wrongly)\b";
    /// Matches a task that says what goes wrong, as a bug report does.
    READS_AS_A_SYMPTOM = r"(?i)\b(?:treats|returns|throws|raises|fails|ignores|drops|loses|breaks|hangs|leaks"
        r"|rejects|accepts|gives|prints|shows|rounds|truncates|mangles|overflows|wrong|broken|instead of"
        r"|should(?:n't| not)?|do(?:es)?(?:n't| not)|can(?:'t|not))\b"
        r"|(?-i:^`?\w*(?:[a-z][A-Z]|_)\w*(?:\(\))?`? [a-z]+s\b)"
        r"|^(?:the )?\S+ [a-z]+s\b.*\b(?:when|if|after|although|even)\b";
    /// Matches a task that asks for something new.
    ASKS_FOR_MORE = r"(?i)^\W*(?:feat\b\S*:|(?:add|implement|support|introduce|expose|allow|accept|let|create)\b)";
    /// Matches other orders, in which the words of a symptom describe what is wanted.
    GIVES_AN_ORDER = r"(?i)^\W*(?:make|change|refactor|rename|remove|replace|move|use|extract|split|update"
        r"|rewrite|simplify|write|return|show|print|document|explain|speed|test|ensure|check|cache|log|skip|sort"
        r"|keep|hide|validate|retry|warn|disable|enable|delete|avoid|handle|improve|reduce)\b";
    /// Matches a task that changes no behaviour, so that no test can show that it was done.
    KEEPS_BEHAVIOUR = r"(?iu)^(?:feat|chore|docs|style|refactor|perf|test|build|ci)\b\S*:|^add\b"
        r"|\b(?:typos?|spelling|docs?|docstrings?|documentation|readme|lint(?:er|ing)?|clippy|mypy"
        r"|typings?|type (?:hints?|annotations?|errors?)|deprecation|flaky)\b";
}

/// The type of a task that was given without `--type`. It is a repair if a test could show that it
/// was done, and a capability if it asks for more of the code.
pub(super) fn kind_of_work(task: &str, write: &[String]) -> WorkType {
    let title = task.trim().lines().next().unwrap_or_default();
    let is_order = ASKS_FOR_MORE.is_in(title) || GIVES_AN_ORDER.is_in(title);
    let is_fault = READS_AS_A_FIX.is_in(title) || READS_AS_A_SYMPTOM.is_in(title) && !is_order;
    let is_testable = asks_tests_to_pass(title) || is_fault && has_room_for_a_test(write);
    let adds_tests =
        pattern!(r"(?i)^\W*\w+ (?:\w+ ){0,2}(?:tests?|fixtures?|comments?)\b").is_in(title);
    if is_testable && !KEEPS_BEHAVIOUR.is_in(title) {
        WorkType::Repair
    } else if ASKS_FOR_MORE.is_in(title) && !adds_tests && Reach::of(write) == Reach::Code {
        WorkType::Capability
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

    #[test]
    fn a_symptom_is_a_repair_and_a_wish_for_more_is_a_capability() {
        let write = ["src/utils.ts", "test/"].map(str::to_owned);
        for (task, kind) in [
            ("withBase treats /admin-x as /admin", WorkType::Repair),
            ("parse_size doubles a leading zero", WorkType::Repair),
            ("report says no changes when items were only removed", WorkType::Repair),
            ("Cache results when the input is the same", WorkType::Improvement),
            ("The total is wrong for an empty cart", WorkType::Repair),
            ("Add an option that drops the port", WorkType::Capability),
            ("Support weeks instead of only days", WorkType::Capability),
            ("Use a map instead of a list", WorkType::Improvement),
            ("Add more tests for withBase", WorkType::Improvement),
        ] {
            assert_eq!(kind_of_work(task, &write), kind, "{task}");
        }
    }
}
