//! Whether a check's result on the base commit can tell a good change from a bad one.

use super::checks::{Check, Outcome};
use super::results::is_whole_file;
use super::{Execution, named, title};
use crate::analysis::Files;
use crate::contract::{Code, Contract, Finding, Proof};
use crate::lang::api::runners::Sign;
use crate::sys::{path, text};

/// Whether a person has accepted this test as unchecked: by its name, its title or its file.
pub fn is_accepted(contract: &Contract, test: &str) -> bool {
    contract.unchecked.iter().any(|entry| {
        let is_inside = |rest: &str| rest.is_empty() || rest.starts_with([':', ' ', '[', '/']);
        test.strip_prefix(entry.trim_end_matches('/')).is_some_and(is_inside)
            || title(test) == entry
    })
}

/// Stands for a check that only the person can name.
pub const OTHER_CHECK: &str = "--check CMD";
const OTHER_SETUP: &str = "--setup CMD";

/// Why a run cannot go on from its baseline.
pub struct Objection {
    pub finding: Finding,
    /// The flag of a new contract that removes it, unless resuming can.
    pub flag: Option<&'static str>,
}

impl Objection {
    pub fn new(message: impl AsRef<str>, flag: Option<&'static str>) -> Self {
        Self { finding: Finding::new(Code::BaselineFailed, message), flag }
    }

    pub fn with_detail(self, detail: &str) -> Self {
        Self { finding: self.finding.with_detail(detail), ..self }
    }
}

/// `unrun_step` is what the check would have gone on to, had no test failed.
pub fn objection(
    contract: &Contract,
    check: &Check,
    unrun_step: Option<&str>,
    files: &Files,
) -> Option<Objection> {
    let Execution { command, exit, tail, tests, .. } = &check.execution;
    let asked_for = named::failures(tests, &contract.task.instructions, files);
    let is_named = !asked_for.is_empty();
    let lacking = tests.errors.iter().find_map(|(file, error)| {
        let counts =
            is_whole_file(file) && !is_accepted(contract, file) && !asked_for.contains(&&**file);
        Some((file, missing_dependency(error, files).filter(|_| counts)?))
    });
    let may_be_the_task =
        contract.proof == Proof::RedGreen && (is_named || !contract.proof_is_inferred);
    let is_empty = tests.found_none();
    let passes_none =
        tests.ran.is_some() && !tests.any_passed() && !is_empty && !tests.signs.unbuilt;
    let is_red_on_purpose =
        is_named || contract.proof == Proof::RedGreen && tests.signs.assertion_signs > 0;
    let named = Vec::from_iter(tests.failed.keys().chain(tests.listing.skipped.keys()));
    let is_all_accepted = !named.is_empty() && named.iter().all(|test| is_accepted(contract, test));
    let accept =
        format!("To go on without that check, add `--unchecked {}`.", text::shell_word(command));
    // A hunt has no proof to choose.
    let as_the_task = |flags: &str| match contract.hunt {
        Some(_) => String::new(),
        None => {
            format!(" If making it pass is the task, plan again with `--proof red-green{flags}`.")
        }
    };
    let or_fix_it = as_the_task("");
    let first_error = tests.failures().next().map(|failure| format!(" The first is {failure}."));
    let first_error = first_error.unwrap_or_default();

    let objection = match check.outcome {
        Outcome::CouldNotRun => Objection::new(
            format!(
                "`{command}` cannot run on the base commit ({exit}). Install what it needs and resume, \
             or plan again with another `--check`, `--setup` or `--timeout`."
            ),
            None,
        ),
        // Some runners fail where there is no test yet.
        _ if is_empty && contract.brings_tests() => return None,
        _ if is_all_accepted && check.has_no_new_failure() => return None,
        _ if !tests.any_passed() && !exit.success() && tests.signs.load_error_signs > 0 => {
            Objection::new(
                format!(
                    "`{command}` cannot import what it needs on the base commit.{first_error} Plan again with a \
             `--setup` that installs it.{}",
                    as_the_task(&format!(" --unchecked {}", text::shell_word(command)))
                ),
                Some(OTHER_SETUP),
            )
        }
        _ if let Some((file, module)) = lacking => Objection::new(
            format!(
                "`{command}` cannot load {file} on the base commit, because `{module}` is not installed. Plan again with \
             a `--setup` that installs it, or accept those tests as unchecked with `--unchecked {}`.",
                text::shell_word(file)
            ),
            Some(OTHER_SETUP),
        ),
        _ if passes_none && !is_red_on_purpose => {
            let reason = tests.listing.skipped.values().find(|reason| !reason.is_empty());
            let reason =
                reason.map(|reason| format!(" One is skipped with: {reason}.")).unwrap_or_default();
            Objection::new(
                format!(
                    "`{command}` passes no test on the base commit, so it could not notice a fault.{first_error}{reason} \
                 Plan again with what the tests need, such as `--env` or `--setup`. {accept}"
                ),
                Some(OTHER_SETUP),
            )
        }
        Outcome::Passed | Outcome::KnownFailures | Outcome::Flaky => return None,
        Outcome::Failed if may_be_the_task => return None,
        Outcome::Failed if unrun_step.is_some() => Objection::new(
            format!(
                "`{command}` has a test that already fails on the base commit, and that hides the result of \
             `{}`.{first_error} Plan again with one `--check` for each step.{or_fix_it}",
                unrun_step.unwrap_or_default()
            ),
            Some(OTHER_CHECK),
        ),
        Outcome::Failed if tests.signs.stopped_at_failure => Objection::new(
            format!(
                "`{command}` already fails on the base commit and stops there, so a new failure could go \
             unseen. Plan again with a check that goes on, as with `--no-fail-fast`.{or_fix_it}"
            ),
            Some(OTHER_CHECK),
        ),
        Outcome::Failed | Outcome::CouldNotCheck => Objection::new(
            format!(
                "`{command}` already fails on the base commit ({exit}), and its output does not let old \
             failures be told from new ones. Fix it, or plan again with another `--check` or `--setup`; \
             a check that needs the network also needs `--network`.{or_fix_it} {accept}"
            ),
            Some(OTHER_CHECK),
        ),
    };
    Some(objection.with_detail(tail))
}

/// The package that an error says is missing, unless that is a part of the project.
fn missing_dependency<'a>(error: &'a str, files: &Files) -> Option<&'a str> {
    let module = Sign::MissingPackage.capture(error)?;
    let is_own = |file: &str| {
        file.split('/').any(|folder| folder == module) || path::stem_and_extension(file).0 == module
    };
    (!files.paths().any(is_own)).then_some(module)
}
