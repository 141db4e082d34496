//! What else a check runs besides its tests.
//!
//! A failed test ends `a && b` and a recipe, and gives the whole command one exit status. So beside
//! an old failure, a step that is broken anew would look just the same.

use std::path::Path;

use crate::analysis::Files;
use crate::lang::Class;
use crate::lang::api::build::{Call, Expander, Role, can_fail};
use crate::lang::api::runners::one_file;
use crate::sys::path;

/// The options with which a runner stops at its first failure.
const STOPPING: &str = "--bail -failfast --failfast --fail-fast --stop-on-failure";

/// The command in `check` that runs its tests, if a step that can fail, such as a linter, comes first.
pub fn tests_after_other_steps(check: &str, files: &Files) -> Option<String> {
    let mut steps = Expander::new(files).command("", check);
    steps.retain(can_fail);
    let at = steps.iter().position(|step| Role::of_program(step) == Role::Test)?;
    let step = steps.get(at).filter(|step| at > 0 && step.dir.is_empty())?;
    shlex::try_join(step.words.iter().map(String::as_str)).ok()
}

/// The step of a script that runs its tests, with all its flags, and `file` in place of the folders
/// and globs that it selects. A file that was added to the script itself would run beside those.
pub fn script_for_one_file(
    check: &str,
    files: &Files,
    launcher: &str,
    file: &str,
) -> Option<String> {
    let steps = Expander::new(files).command("", check);
    let mut step = steps.into_iter().find(|step| Role::of_program(step) == Role::Test)?;
    let is_script = !step.label.is_empty() && step.is_plain && step.dir.is_empty();
    if !is_script || !one_file::takes_a_file(&step.words.join(" ")) {
        return None;
    }
    let selects = |word: &str| {
        let is_folder = path::resolve("", word).is_some_and(|folder| files.is_folder(&folder));
        !word.starts_with('-') && (is_folder || word.contains('*'))
    };
    let arguments = step.words.split_off(1);
    step.words.extend(arguments.into_iter().filter(|word| !selects(word)).chain([file.to_owned()]));
    step.has_glob = false;
    Some(step.command(launcher))
}

/// Whether `check` gives its runner a file of tests by name, and so may pass over a new one.
pub fn names_test_files(check: &str, files: &Files) -> bool {
    let is_test =
        |file: String| files.contains(&file) && Class::of(Path::new(&file)) == Class::Test;
    let steps = Expander::new(files).command("", check);
    (steps.iter().filter(|step| Role::of_program(step) == Role::Test))
        .flat_map(|step| step.words.iter().filter_map(|word| path::resolve(&step.dir, word)))
        .any(is_test)
}

/// A command for each step of `check`, if every one of them can stand alone. `launcher` goes before each.
pub fn separate_steps(check: &str, files: &Files, launcher: &str) -> Option<Vec<String>> {
    let steps = Expander::new(files).command("", check);
    let stands_alone = |step: &Call| {
        step.is_plain && step.dir.is_empty() && !step.has(STOPPING) && Role::of(step) != Role::Chore
    };
    (steps.len() > 1 && steps.iter().all(stands_alone))
        .then(|| steps.iter().map(|step| step.command(launcher)).collect())
}

/// A step of `check` whose result is lost when one of its tests fails.
pub fn hidden_by_a_failure(check: &str, files: &Files) -> Option<String> {
    // After `;`, the last command gives the status, and so a new failure there is seen.
    let last = check.rsplit([';', '\n']).next();
    let last = last.filter(|last| last.contains("&&") || !check.contains("&&"));
    let mut steps = Expander::new(files).command("", last.unwrap_or(check));
    steps.retain(|step| can_fail(step) && (step.is_plain || Role::of(step) != Role::Chore));
    let shown = |step: &Call| step.words.join(" ");
    if let Some(step) = steps.iter().find(|step| step.has(STOPPING)) {
        return Some(format!("the rest of {}", shown(step)));
    }
    let first = steps.iter().position(|step| Role::of_program(step) == Role::Test).unwrap_or(0);
    let follows_tests_in_its_script = |at: usize| {
        let script = (&steps[at].dir, &steps[at].label);
        steps[first..at].iter().any(|earlier| (&earlier.dir, &earlier.label) == script)
    };
    let is_hidden = |at: &usize| match &steps[*at] {
        step if !step.keeps_going => *at > first,
        // Only tests name their failures.
        step if Role::of_program(step) == Role::Test => follows_tests_in_its_script(*at),
        _ => *at != first,
    };
    (0..steps.len()).find(is_hidden).map(|at| shown(&steps[at]))
}
