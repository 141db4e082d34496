//! A small fix to a condition, which came with no test and has had none since.

use std::path::Path;

use super::*;
use crate::analysis::fixes::Trace;

const MAX_WRITTEN_LINES: u32 = 15;
/// What a test on this machine could not show.
const OUT_OF_REACH: [&str; 20] = [
    "windows", "win32", "macos", "darwin", "bsd", "solaris", "android", "wasm", "safari",
    "platform", "race", "deadlock", "leak", "perf", "slow", "flak", "build", "compil", "deprecat",
    "type",
];
/// So many of the first of those name a platform.
const PLATFORMS: usize = 10;

/// Only a timed test could fail without such a fix.
const SPEED: [&str; 9] = [
    "redos",
    "backtrack",
    "quadratic",
    "exponential time",
    "speed",
    "faster",
    "optimiz",
    "optimis",
    "latency",
];

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let is_suspect = |commit: &Commit| {
        came_alone(commit)
            && survey.history.days_since(commit) <= MAX_AGE_DAYS
            && !says(&commit.subject, &OUT_OF_REACH)
            && !is_for_speed(commit)
            && !survey.history.has_test_near(commit)
    };
    let mut fixes = survey.history.fixes_of(&file.path);
    if !fixes.any(|(commit, _)| is_suspect(commit))
        || !is_product(file)
        || says(&file.path, &OUT_OF_REACH)
    {
        return None;
    }
    let tests = Some(survey.tests_of(&file.path)).filter(|tests| !tests.is_empty())?;
    let text = survey.files.text(&file.path)?;
    let lines: Vec<&str> = text.lines().collect();
    let (commit, line, function) = (survey.traces(&file.path).into_iter())
        .filter(|(commit, _)| is_suspect(commit))
        .find_map(|(commit, trace)| {
            let (line, function) = condition(file, &trace, &lines)?;
            let code = lines.get(line as usize - 1)?;
            (!may_be_tested(survey, commit, code, &tests)).then_some((commit, line, function))
        })?;

    let name = excerpt(&function.name, 60);
    let note = format!("was written by {}, with no test", named(commit));
    let mut evidence = survey.quote(&file.path, [(line, note)]);
    evidence.push(cite(&tests[0], "shows no sign of a test for it since"));
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Maintainers,
        title: format!("Add a regression test for the fix to {name}"),
        commit_type: "test",
        why: format!(
            "{} changed a condition in `{name}` and added no test, so the bug can return unseen.",
            named(commit)
        ),
        instructions: format!(
            "Read commit {} with `git show`. It fixed `{name}` in `{}`, at what is now line \
             {line}. Add a test to `{}` for the case that was broken. Undo the fix for a \
             moment to see your test fail, then put it back. If a test that is already there \
             fails too, the fix is covered: change nothing, and report that you are blocked.",
            commit.id.short(),
            file.path,
            tests[0]
        ),
        evidence,
        write: tests,
        non_goals: vec!["Changing the code under test."],
        real_problem: Rating::new(2, "The bug was real, and no test of it was found."),
        user_value: Rating::new(1, "It keeps a fixed bug from returning."),
        reach: Reach::Tests,
        scope: scope_of_places(1),
    })
}

pub(super) fn is_for_speed(commit: &Commit) -> bool {
    says(&commit.subject, &SPEED)
}

/// Tests take many forms, Markdown and YAML among them, so anything but code counts as one.
pub(super) fn came_alone(commit: &Commit) -> bool {
    let is_no_test =
        |file: &String| matches!(Class::of(Path::new(file)), Class::Source | Class::Changelog);
    commit.files.len() <= 3 && commit.files.iter().all(is_no_test)
}

/// Whether a fix wrote to the tests that a source file keeps below its code.
pub(super) fn touches_own_tests(file: &Parsed, trace: &Trace) -> bool {
    let first_test = file.facts.code.functions.iter().find(|function| function.is_test);
    trace.asserts
        || first_test.is_some_and(|first_test| trace.places.last() >= Some(&first_test.line))
}

/// A condition that the fix wrote and that is still there, with the function around it.
fn condition<'f>(file: &'f Parsed, trace: &Trace, lines: &[&str]) -> Option<(u32, &'f Function)> {
    if trace.written > MAX_WRITTEN_LINES || touches_own_tests(file, trace) {
        return None;
    }
    trace.surviving.iter().find_map(|&line| {
        let code = lines.get(line as usize - 1)?;
        let branches = matches!(words::of(code).next(), Some("if" | "elif" | "else"))
            && words::of(code).count() > 1
            || code.contains(" && ");
        let function =
            (file.facts.code.functions.iter()).rfind(|function| function.contains(line))?;
        (branches && !says(code, &OUT_OF_REACH[..PLATFORMS])).then_some((line, function))
    })
}

/// Whether a test may cover the fix. The strings in the condition decide if it has any, and else
/// whether the tests have changed since.
fn may_be_tested(survey: &Survey<'_>, fix: &Commit, condition: &str, tests: &[String]) -> bool {
    let strings: Vec<&str> = (condition.split(['"', '\'']).skip(1).step_by(2))
        .filter(|string| string.len() >= 4)
        .collect();
    tests.iter().any(|test| {
        if strings.is_empty() {
            return survey.history.has_changed_since(test, fix);
        }
        let text = survey.files.text(test).unwrap_or_default();
        // A source file that is its own test has each string once already.
        let own = usize::from(text.contains(condition));
        strings.iter().all(|string| text.matches(string).count() > own)
    })
}
