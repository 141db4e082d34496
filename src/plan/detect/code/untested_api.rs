//! A library documents a public function that nothing calls: no test, no example, no other code.

use std::cmp::Reverse;

use super::related::share_language;
use super::*;
use crate::lang::names;
use crate::sys::pattern::pattern;

/// To know that nothing calls a function, all code is searched. A larger project has better tasks.
const MAX_FILES: usize = 1_000;
/// In a library with fewer, having no test is not what sets a function apart.
const MIN_TEST_FILES: usize = 3;
const MAX_PROPOSALS: usize = 3;
/// A function with one of these is on its way out, is called by a framework, or needs more than this machine.
const UNFIT: [&str; 21] = [
    "deprecat",
    "@override",
    "#[cfg",
    "hidden",
    "internal",
    "unstable",
    "experimental",
    "no cover",
    "windows",
    "macos",
    "wasm",
    "socket",
    "stdin",
    "stdout",
    "stderr",
    "terminal",
    "exit(",
    "newclient(",
    "env::",
    "getenv",
    "environ",
];

const HOOKS: [&str; 9] =
    ["on_", "do_", "visit", "handle", "emit", "read", "write", "process", "setup"];

pub fn find(parts: &Parts<'_>) -> Proposals {
    let survey = parts.survey;
    let is_code = |file: &&str| Language::of(file).is_some();
    let code: Vec<&str> = (survey.files.paths().filter(is_code).take(MAX_FILES + 1)).collect();
    let tests = parts.all.values().flat_map(|part| part.tests());
    if code.len() > MAX_FILES || tests.count() < MIN_TEST_FILES {
        return Proposals::new();
    }
    let libraries =
        (parts.all.values()).filter(|part| part.tests().next().is_some() && parts.is_library(part));
    let suspects: Vec<(&Parsed, &Function)> = (libraries.flat_map(|part| &part.files))
        .filter(|file| is_product(file) && is_published(&file.path))
        .flat_map(|file| file.functions())
        .filter(|(_, function)| {
            function.is_public
                && !function.is_test
                && function.lines() >= if function.branches > 0 { 6 } else { 10 }
        })
        // A constructor that only fills in fields has nothing to test.
        .filter(|(_, function)| {
            function.branches > 1 || !function.name.to_lowercase().starts_with("new")
        })
        .collect();
    if suspects.is_empty() {
        return Proposals::new();
    }
    let names: Vec<&str> = suspects.iter().map(|(_, function)| function.name.as_str()).collect();
    let uses = survey.occurrences(&names, &code).unwrap_or_default();
    let mut uncalled: Vec<_> = (suspects.into_iter().zip(uses))
        .filter_map(|(suspect, uses)| (uses == 1).then_some(suspect))
        .collect();
    uncalled.sort_by_key(|(_, function)| Reverse((function.branches, function.lines())));
    let proposals = uncalled.into_iter().filter_map(|(file, function)| {
        Some((format!("{}\0{}", file.path, function.name), propose(survey, file, function)?))
    });
    proposals.take(MAX_PROPOSALS).collect()
}

fn is_published(file: &str) -> bool {
    let is_hidden = |name: &str| {
        name.starts_with('_') && !names::stands_for_folder(path::stem_and_extension(name).0)
            || matches!(name, "cmd" | "scripts" | "tools")
    };
    !file.split('/').any(is_hidden) && !says(file, &UNFIT)
}

fn propose(survey: &Survey<'_>, file: &Parsed, function: &Function) -> Option<Proposal> {
    let text = survey.files.text(&file.path)?;
    let code = with_preamble(&text, function);
    // A method with a docstring may be there for a base class or a protocol to call.
    let has_docstring = pattern!(r#":[ \t]*(#.*)?\s*r?""""#).is_in(&code)
        && !code.trim_start().starts_with('@')
        && (function.is_free || !HOOKS.iter().any(|hook| function.name.starts_with(hook)));
    let is_documented = has_docstring || code.trim_start().starts_with('/');
    let is_conditional =
        !(Language::of(&file.path)?.test_conventions().skipped_regions)(&text).is_empty();
    if !is_documented || is_conditional || says(&code, &UNFIT) {
        return None;
    }
    let mut tests = survey.tests_of(&file.path);
    tests.retain(|test| share_language(test, &file.path));
    let tests = survey.or_new_test(tests, &file.path);
    let (name, test) = (excerpt(&function.name, 60), tests.first()?);
    let size = count(function.lines() as usize, "line");
    let note = format!("is public and documented, and is called nowhere ({size})");
    let mut evidence = survey.quote(&file.path, [(function.line, note)]);
    if survey.files.contains(test) && *test != file.path {
        evidence.push(cite(test, "tests its neighbours"));
    }
    Some(Proposal {
        work_type: WorkType::Hardening,
        title: format!("Test {name}, which no test reaches"),
        commit_type: "test",
        why: format!(
            "Users are offered `{name}`, and no test or other code in the repository ever calls it."
        ),
        instructions: format!(
            "Add tests for `{name}` of `{}` to `{test}`, in the style of the project's others. Check \
             what its documentation promises, with a case for each branch. Break it for a moment to see \
             them fail. If it does not do what is documented, report that you are blocked and say how.",
            file.path
        ),
        evidence,
        write: tests,
        non_goals: vec!["Changing the function."],
        real_problem: Rating::new(2, "Its name occurs once in all of the code, tests included."),
        user_value: Rating::new(1, "It can break for users with every check green."),
        reach: Reach::Tests,
        // A case for each way through it, the edges and the set-up.
        scope: scope_of_places((function.branches as usize + 4).min(10)),
    })
}
