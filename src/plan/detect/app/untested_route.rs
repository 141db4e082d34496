//! The tests request most of an app's routes, and leave a few out.

use super::*;
use crate::analysis::app::Route;
use crate::lang::page;

/// Matching is routes times requests, and an app with more has no small gap to close.
const MAX_ROUTES: usize = 300;

pub fn find(parts: &Parts<'_>) -> Proposals {
    parts.all.values().flat_map(|part| inspect(parts, part)).collect()
}

/// The path of a route, and its words that are no parameters. One with no such word cannot be
/// told from the others.
fn fixed_words<'a>(file: &'a Parsed, route: &'a Route) -> Option<(&'a str, Vec<&'a str>)> {
    let url = match &route.path {
        Some(url) => url,
        None => page::route_of(&file.path)?,
    };
    let words: Vec<&str> = (url.split('/'))
        .filter(|word| !word.is_empty() && !word.contains(['{', '<', ':', '[', '(', '*']))
        .collect();
    (!words.is_empty()).then_some((url, words))
}

fn requests(test: &Parsed, words: &[&str]) -> bool {
    test.facts.app.requested.iter().any(|url| {
        let mut segments = url.split('/');
        words.iter().all(|word| segments.any(|segment| segment == *word))
    })
}

fn inspect(parts: &Parts<'_>, part: &Part<'_>) -> Proposals {
    let routes: Vec<(&Parsed, &Route)> = (part.files.iter())
        .flat_map(|file| file.facts.app.routes.iter().map(move |route| (*file, route)))
        .collect();
    if routes.len() > MAX_ROUTES {
        return Proposals::new();
    }
    let tests: Vec<&Parsed> = part.of_class(Class::Test).collect();
    // Each route has its file, its path, and the first test that requests it.
    let judged: Vec<(&Parsed, &Route, &str, Option<&Parsed>)> = (routes.into_iter())
        .filter_map(|(file, route)| {
            let (url, words) = fixed_words(file, route)?;
            Some((file, route, url, tests.iter().copied().find(|test| requests(test, &words))))
        })
        .collect();
    let tested = judged.iter().filter(|(.., test)| test.is_some()).count();
    if tested < 3 || tested * 5 < judged.len() * 3 {
        return Proposals::new();
    }
    let propose = |routes: &[(&Parsed, &Route, &str, Option<&Parsed>)]| {
        let (file, ..) = routes.first()?;
        let missed: Vec<_> = routes.iter().filter(|(.., test)| test.is_none()).collect();
        missed.first()?;
        let test = routes.iter().chain(&judged).find_map(|(.., test)| *test)?;
        let notes =
            (missed.iter()).map(|(_, route, ..)| (route.line, "no test requests this path"));
        let mut evidence = parts.survey.quote(&file.path, notes);
        let coverage = format!("the tests request {tested} of {} routes", judged.len());
        evidence.push(cite(&test.path, &coverage));
        let names =
            name_list(missed.iter().map(|(_, route, url, _)| format!("{} {url}", route.method)));
        let proposal = Proposal {
            work_type: WorkType::Hardening,
            impact: Impact::Maintainers,
            title: format!("Test {names}"),
            commit_type: "test",
            why: format!("No test requests {names} in {}, though {coverage}.", file.path),
            instructions: format!(
                "For each route in the evidence, add a test in the style of `{}` that requests it by its \
                 path and checks the answer, with one case that is refused. If that shows a bug, stop and report it.",
                test.path
            ),
            evidence,
            write: vec![test.path.clone()],
            non_goals: vec!["Changing the routes."],
            real_problem: Rating::new(
                2,
                "No test spells its path; the code behind it may have tests.",
            ),
            user_value: Rating::new(1, "The route can break with no test failing."),
            reach: Reach::Tests,
            scope: scope_of_places(missed.len()),
        };
        Some((file.path.clone(), proposal))
    };
    judged.chunk_by(|a, b| a.0.path == b.0.path).filter_map(propose).collect()
}
