//! A program has few tests or none, and a function without any that needs no set-up.

use std::cmp::Reverse;

use super::parts::is_helper_script;
use super::related::share_language;
use super::*;
use crate::analysis::test_places;
use crate::lang::api::suite::TestPlace;
use crate::sys::pattern::pattern;

/// A part with fewer source files is a script.
const MIN_SOURCES: usize = 4;
/// How many functions are opened to find one that needs no set-up.
const SAMPLE: usize = 40;
/// With more tests than one file for so many sources, they may well reach a function unnamed.
const SOURCES_PER_TEST: usize = 6;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let tests: Vec<&Parsed> = parts.all.values().flat_map(Part::tests).collect();
    (parts.all.values().filter_map(|part| inspect(parts, part, &tests))).collect()
}

fn inspect(
    parts: &Parts<'_>,
    part: &Part<'_>,
    all_tests: &[&Parsed],
) -> Option<(String, Proposal)> {
    let survey = parts.survey;
    let mut sources: Vec<&Parsed> = (part.of_class(Class::Source))
        .filter(|file| Language::of(&file.path).is_some() && !is_helper_script(&file.path))
        .collect();
    let main = sources.get(sources.len() / 2)?.path.as_str();
    sources.retain(|file| share_language(&file.path, main));
    // One part's tests often exercise the others in its language.
    let tests: Vec<&str> = (all_tests.iter().map(|test| test.path.as_str()))
        .filter(|test| share_language(test, main))
        .take(sources.len())
        .collect();
    if sources.len() < MIN_SOURCES.max(tests.len() * SOURCES_PER_TEST)
        || !tests.is_empty() && parts.is_library(part)
    {
        return None;
    }
    let conventions = &Language::of(main)?.test_conventions().files;
    let loads_quietly =
        |file: &Parsed| (conventions.loads_quietly)(&file.path, !file.facts.app.routes.is_empty());
    let sees_private = matches!(conventions.place, TestPlace::Inline { .. } | TestPlace::Beside);
    let mut units: Vec<(&Parsed, &Function)> = (sources.iter())
        .filter(|file| loads_quietly(file) && !file.facts.code.has_own_tests)
        .flat_map(|file| file.functions())
        .filter(|(_, function)| {
            function.is_free
                && (function.is_public || sees_private)
                && (2..=15).contains(&function.branches)
                && function.lines() <= 80
        })
        .collect();
    units.sort_by_key(|(file, function)| {
        Reverse((survey.recent_fixes(&file.path).min(1), function.branches))
    });
    let (file, unit, test) = units.into_iter().take(SAMPLE).find_map(|(file, unit)| {
        let text = survey.files.text(&file.path)?;
        let is_called = || {
            words::of(&text).filter(|word| *word == unit.name).nth(1).is_some()
                || is_named_elsewhere(survey, &sources, &unit.name)
        };
        let names = [unit.name.as_str(), path::stem_and_extension(&file.path).0];
        let is_fit = only_computes(&text, unit)
            && survey.tests_of(&file.path).is_empty()
            && survey.occurrences(&names, &tests).is_some_and(|uses| uses == [0, 0])
            && is_called();
        let test = is_fit.then(|| test_places::new_file_for(survey.files, &file.path))??;
        Some((file, unit, test))
    })?;

    // Tests that the project keeps out of the scan are tests all the same.
    let is_unread_test = |other: &str| {
        Class::of(other.as_ref()) == Class::Test
            && share_language(other, main)
            && survey.content.get(other).is_none()
    };
    if survey.files.paths().any(is_unread_test) {
        return None;
    }

    let name = excerpt(&unit.name, 60);
    let note = format!("has {} branches, and needs no network, file or database", unit.branches);
    let proposal = Proposal {
        work_type: WorkType::Hardening,
        title: format!("Add the first tests for {name}"),
        commit_type: "test",
        why: format!(
            "These {} source files have {}. None names `{name}`, which can be tested with no set-up.",
            sources.len(),
            count(tests.len(), "test file")
        ),
        instructions: format!(
            "Write tests for `{name}` of `{}` in `{test}`: a usual input, each branch, and the edges. Use \
             the test runner that the project or its language already has. Run them, and say with which \
             command. If one shows a bug, leave that case out and report it.",
            file.path
        ),
        evidence: survey.quote(&file.path, [(unit.line, note)]),
        write: vec![test],
        non_goals: vec!["Changing the code, or adding a dependency."],
        real_problem: Rating::new(2, "No test names the function or its file."),
        user_value: Rating::new(1, "Nothing tells whether a change breaks it."),
        reach: Reach::Tests,
        scope: scope_of_places((unit.branches as usize + 3).min(10)),
    };
    Some((format!("{}\0{}", file.path, unit.name), proposal))
}

fn is_named_elsewhere(survey: &Survey<'_>, sources: &[&Parsed], name: &str) -> bool {
    let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
    survey.occurrences(&[name], &paths).is_some_and(|uses| uses[0] > 1)
}

/// Whether it takes arguments, gives a result, and shows no sign of reaching outside.
fn only_computes(text: &str, function: &Function) -> bool {
    let lines = text.lines().skip(function.line as usize - 1).take(function.lines() as usize);
    let code = Vec::from_iter(lines).join("\n");
    let reaches_out = pattern!(
        r"(?i)\b(async|await|ctx|context|db|conn|cursor|session|req|res|request|requests|response|client|bot|http|",
        r"fetch|axios|open|input|os|fs|env|sys|subprocess|document|window|localStorage|random|rand|now|today|sleep|",
        r"update|objects|query|File|Files|gin|sql|scanner)\b|print|\buse[A-Z]",
    );
    (code.contains("return ") || code.contains(") -> "))
        && !code.contains(&format!("{}()", function.name))
        && !reaches_out.is_in(&code)
}
