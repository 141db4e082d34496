//! A test that asserts only on constants, and so cannot fail.

use super::related::share_language;
use super::*;

/// In a file with one of these, getting as far as the body is the test.
const SETS_UP: [&str; 7] = [
    "@springboottest",
    "@before",
    "setup",
    "beforeeach",
    "beforeall",
    "autouse",
    "ts-expect-error",
];
/// A test whose name has one of these shows that the file builds or loads.
const BUILDS: [&str; 5] = ["compile", "import", "load", "type", "build"];
/// Among real tests, one with such a name is a filler or a check of the runner.
const FILLERS: [&str; 8] =
    ["stub", "empty", "dummy", "placeholder", "sanity", "smoke", "works", "true"];
const MANY_TEST_FILES: usize = 5;

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let has_many_tests = || {
        let files = survey.content.under(survey.package_of(&file.path)).iter();
        files.filter(|other| other.class == Class::Test).nth(MANY_TEST_FILES).is_some()
    };
    let hits: Vec<_> = (file.facts.code.idle_tests.hollow.iter())
        .filter(|test| {
            !(says(&test.name, &BUILDS) || says(&test.name, &FILLERS) && has_many_tests())
        })
        .collect();
    let first = hits.first()?;
    if !holds_tests(file) || is_aside(&file.path) || says(&survey.files.text(&file.path)?, &SETS_UP)
    {
        return None;
    }
    let (source, unit) = worth_testing(survey, &file.path)?;
    let notes = (hits.iter()).map(|test| (test.line, "asserts only on constants"));
    let mut evidence = survey.quote(&file.path, notes);
    evidence.extend(survey.quote(source, [(unit.line, "could be tested instead")]));
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Tidy,
        title: format!("Make {} test real code", file.label()),
        commit_type: "test",
        why: format!(
            "`{}` calls none of the project's code, so it passes whatever breaks.",
            excerpt(&first.name, 60)
        ),
        instructions: format!(
            "The tests of `{}` that the evidence lists compare constants. Replace each with a \
             test of the project's own code: what its name describes, or if that is nothing, \
             `{}` in `{source}`. Break that code for a moment to see the test fail.",
            file.path,
            excerpt(&unit.name, 60)
        ),
        evidence,
        write: vec![file.path.clone()],
        non_goals: vec![
            "Changing the code under test.",
            "A test that needs the network or a database.",
        ],
        real_problem: Rating::new(3, "The syntax shows it: no change can make it fail."),
        user_value: Rating::new(1, "A green run says more than it knows."),
        reach: Reach::Tests,
        scope: scope_of_places(hits.len()),
    })
}

/// A function with a few branches, from the file that the test is named after if there is one.
fn worth_testing<'s>(survey: &'s Survey<'_>, test: &str) -> Option<(&'s str, &'s Function)> {
    let package = survey.package_of(test);
    let is_namesake = |file: &str| path::name(test).contains(path::stem_and_extension(file).0);
    (survey.content.under(package).iter())
        .filter(|file| share_language(&file.path, test) && is_product(file))
        .flat_map(Parsed::functions)
        .map(|(file, function)| (file.path.as_str(), function))
        .filter(|(file, function)| *file != test || function.branches > 0)
        .filter(|(_, function)| {
            !function.is_test && !function.name.starts_with('_') && function.name != "main"
        })
        .max_by_key(|(file, function)| {
            let is_simple = (1..=5).contains(&function.branches);
            (is_simple, is_namesake(file), function.lines() >= 8)
        })
}
