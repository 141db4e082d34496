//! What a hunting agent is told.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;

use crate::analysis::toolchain::names_test_files;
use crate::analysis::{Files, test_places};
use crate::contract::{Agent, BugReport, Contract, Finding, Hunt, Lead, Revision, secret};
use crate::lang::Class;
use crate::run::new_tests::one_file_command;
use crate::run::{Run, baseline};
use crate::sys::{path, template};

const MAX_LISTED: usize = 30;

#[derive(Serialize)]
struct Brief<'a> {
    contract: Contract,
    leads: Vec<&'a Lead>,
    reports: Vec<&'a BugReport>,
    known: &'a [String],
    checks: Vec<&'a String>,
    /// Whether a check would pass over a new file.
    names_files: bool,
    example: Option<&'a str>,
    /// Where tests go, if the project has none to take as an example.
    place: Option<String>,
    one_file: Option<String>,
    old_failures: Vec<String>,
    max_findings: usize,
    answer_file: Option<&'static str>,
    /// Only a person has to be told where to work.
    workspace: Option<PathBuf>,
    id: &'a str,
    revisions: String,
    objections: Vec<&'a Finding>,
}

/// The prompt of the agent whose turn it is.
pub fn prompt(run: &Run) -> Result<String> {
    let (contract, state) = (run.stored.contract.masked(), &run.state);
    let hunt = run.stored.contract.hunt.as_ref().context("the run is no hunt")?;
    let hunters = contract.hunters().count();
    let hunter = state.hunt.answers.min(hunters - 1);
    let files = run.trees().files_at(run.base()?)?;

    // Whole files are dealt out in turn, so that each agent gets some of the best.
    let paths = hunt.leads.iter().map(|lead| &lead.path).unique();
    let share = Vec::from_iter(paths.skip(hunter).step_by(hunters));
    let example = share.iter().find_map(|source| example_for(&files, source));
    let place = share.first().filter(|_| example.is_none());

    let mut checks = Vec::from_iter(&contract.checks);
    checks.retain(|check| !baseline::skipped_checks(run).contains(check));
    let one_file = (checks.iter())
        .find_map(|check| one_file_command(check, &files, example.unwrap_or("NAME"), &["NAME"]));
    let results = state.baseline.checks.iter().map(|check| &check.execution.tests);
    let old_failures = results.flat_map(|tests| tests.failures()).take(MAX_LISTED);
    let unreadable = state.turns.last().and_then(|turn| turn.stopped_by.as_ref());
    let brief = Brief {
        leads: hunt.leads.iter().filter(|lead| share.contains(&&lead.path)).collect(),
        reports: hunt.reports.iter().skip(hunter).step_by(hunters).collect(),
        known: &hunt.known,
        names_files: checks.iter().any(|check| names_test_files(check, &files)),
        checks,
        example,
        place: place.map(|source| new_file_place(&files, source)),
        one_file,
        old_failures: old_failures.collect(),
        max_findings: Hunt::MAX_FINDINGS,
        answer_file: (contract.agent == Agent::Manual).then_some(Hunt::ANSWER_FILE),
        workspace: (contract.agent == Agent::Manual).then(|| run.trees().project_in_workspace()),
        id: run.id().short(),
        revisions: Revision::prompt(&state.revisions)?,
        objections: state.hunt.objections.iter().chain(unreadable).collect(),
        contract: contract.clone(),
    };
    let is_repair = state.hunt.answers == hunters;
    let template = if is_repair { include_str!("tidy.md.j2") } else { include_str!("brief.md.j2") };
    Ok(secret::mask(&template::render(template, &brief)?))
}

/// The test that is named after a source file, or else one that stands where its tests would go.
fn example_for<'a>(files: &'a Files, source: &str) -> Option<&'a str> {
    let tests =
        Vec::from_iter(files.paths().filter(|file| Class::of(Path::new(file)) == Class::Test));
    let by_name = tests.iter().copied().into_group_map_by(|file| path::name(file));
    let has_tests = |file: &&str| test_places::has_tests(files, file);
    test_places::named_after(files, &by_name, source).filter(has_tests).or_else(|| {
        let near = tests.into_iter().filter(|test| test_places::may_test(files, test, source));
        let nearest = near.sorted_by_key(|test| test_places::nearness(test, source)).rev();
        nearest.take(MAX_LISTED).find(has_tests)
    })
}

/// Tests that usually stand in the source file cannot be a new file, so they go in the package's folder.
fn new_file_place(files: &Files, source: &str) -> String {
    let usual = test_places::place_for(files, source);
    if usual == source {
        path::join(test_places::package_of(files, source), "tests/")
    } else {
        usual
    }
}
