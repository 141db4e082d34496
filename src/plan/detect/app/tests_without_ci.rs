//! The project has tests and a way to run them, and no CI that does.

use super::*;
use crate::analysis::syntax::suite::Suite;
use crate::analysis::{Analysis, toolchain};
use crate::lang::api::build::{Expander, Role, all_planning};

const WORKFLOW: &str = ".github/workflows/test.yml";
/// More than the one test that a project's template comes with.
const MIN_TESTS: usize = 3;
/// How many files are opened to count tests.
const SAMPLE: usize = 30;

pub fn inspect(parts: &Parts<'_>) -> Option<Proposal> {
    let files = parts.survey.files;
    let is_ci = pattern!(
        r"\A(\.(github/workflows|circleci|buildkite|woodpecker|gitea|forgejo|builds|semaphore|ci)/|",
        r"\.?(gitlab-ci|travis|drone|cirrus|appveyor|woodpecker|azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec)\.|Jenkinsfile)",
    );
    // The CI of a project in a subfolder is above it, out of sight.
    if !parts.survey.is_whole_repository()
        || files.paths().any(|file| is_ci.is_in(file) && may_test(parts, file))
    {
        return None;
    }
    let in_folders = parts.files().filter(|file| file.class == Class::Test);
    let inline =
        parts.files().filter(|file| file.class != Class::Test && file.facts.code.has_own_tests);
    let tests: Vec<(&Parsed, usize)> = (in_folders.clone().chain(inline).take(SAMPLE))
        .filter_map(|file| Some((file, count_tests(file, &files.text(&file.path)?)?)))
        .collect();
    let (best, _) = tests.iter().max_by_key(|(_, cases)| cases)?;
    let has_enough = tests.iter().map(|(_, cases)| cases).sum::<usize>() >= MIN_TESTS;
    // With a test that cannot load, the workflow would be red from its first run.
    if !has_enough || in_folders.into_iter().any(|test| imports_lost_module(parts.survey, test)) {
        return None;
    }
    let toolchain = toolchain::detect(files, std::slice::from_ref(&best.path));
    let runs_tests = |check: &&String| {
        let programs = Expander::new(files).command("", check);
        check.contains("test") || programs.iter().any(|call| Role::of(call) == Role::Test)
    };
    let (check, source) = (toolchain.checks.iter().find(runs_tests)?, toolchain.source.as_ref()?);
    Some(Proposal {
        work_type: WorkType::Automation,
        impact: Impact::Maintainers,
        title: "Run the tests in CI".into(),
        commit_type: "ci",
        why: "The project has tests, and nothing runs them when a change is pushed.".into(),
        instructions: format!(
            "Add `{WORKFLOW}`, which installs the dependencies and runs the tests on pushes and pull requests, \
             with read-only permissions and any service that they need. Here they run with `{check}`. Take the \
             language version from the manifest. Say that the workflow itself was not run."
        ),
        evidence: vec![
            cite(&best.path, "holds tests, and no CI configuration runs any"),
            cite(source, "gives a way to run them"),
        ],
        write: vec![WORKFLOW.into()],
        non_goals: vec!["Deploying, publishing, or changing tests."],
        real_problem: Rating::new(2, "No CI file runs the tests; CI may be set up elsewhere."),
        user_value: Rating::new(1, "A change that breaks a test goes unnoticed."),
        reach: Reach::Tooling,
        scope: scope_of_places(1),
    })
}

/// How many tests a file has, less those that a template comes with.
fn count_tests(file: &Parsed, text: &str) -> Option<usize> {
    let suite = Suite::of(&Analysis::of(&file.path, text).model()?, file.class == Class::Test);
    let templates = all_planning().flat_map(|planning| planning.template_cases);
    let stubs = templates.map(|sign| text.matches(sign).count()).sum();
    // A script that only prints what it sees is no test.
    let asserts = suite.units.iter().any(|unit| !unit.assertions.is_empty());
    asserts.then(|| suite.tests().count().saturating_sub(stubs))
}

fn imports_lost_module(survey: &Survey<'_>, test: &Parsed) -> bool {
    let Some(language) = Language::of(&test.path) else { return false };
    let planning = &language.tools().planning;
    let mut needed = test.facts.app.imports.iter().filter(|import| import.is_unconditional);
    needed.any(|import| survey.lost_import(planning, &test.path, &import.name).is_some())
}

/// Whether a CI file may run tests. Only a workflow that just builds or deploys is known not to.
fn may_test(parts: &Parts<'_>, config: &str) -> bool {
    let runs = pattern!(
        r"(?i)(?:[^a]|[^l]a)test|\b(make|just|task|check|verify|coverage|nix|bazel)\b|",
        r"\.(sh|ps1)\b|run ci\b|uses: *(\./|\S+\.ya?ml)",
    );
    let names_runner = |text: &str| all_planning().any(|planning| (planning.may_run_tests)(text));
    !config.starts_with(".github/")
        || (parts.survey.files.text(config))
            .is_none_or(|text| runs.is_in(&text) || names_runner(&text))
}
