//! Failing tests, alerts and failed commands as tasks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Alert, FailedCommand, FailedTest, Level};
use crate::contract::{Basis, Impact, Material, WorkType};
use crate::lang::{Class, Language};
use crate::plan::rubric::{self, Rating};
use crate::plan::sources::{Draft, MAX_CANDIDATES, Place, ProjectIndex};
use crate::sys::path;
use crate::sys::text::{clip, count};

const MAX_QUOTED: usize = 10;

/// One task for each file of tests, since its failures tend to share a cause.
pub fn failing_tests(
    failures: &[FailedTest],
    index: &ProjectIndex<'_>,
    unmatched: &mut usize,
) -> Vec<Draft> {
    let mut by_file: BTreeMap<&str, BTreeMap<&str, &FailedTest>> = BTreeMap::new();
    for failure in failures {
        match file_of(failure, index) {
            Some(file) => drop(by_file.entry(file).or_default().insert(&failure.name, failure)),
            None => *unmatched += 1,
        }
    }
    let draft = |(file, failed): (&str, BTreeMap<&str, &FailedTest>)| {
        let names: Vec<&str> = failed.keys().copied().collect();
        let outputs = failed.values().take(3).map(|failure| {
            let output = Material::new("", &failure.output).text;
            format!("{}\n{}", failure.name, Vec::from_iter(output.lines().take(25)).join("\n"))
        });
        let material = Material::new("the test report", &outputs.collect::<Vec<_>>().join("\n\n"));
        let mut places = index.named_in(&material.text);
        if places.iter().all(|place| place.path != file) {
            places.extend(index.resolve(file).map(|path| Place { path, line: None }));
        }
        places.sort_by_key(|place| place.path != file);
        let what = match names[..] {
            [name] => clip(name, 50).into_owned(),
            _ => format!("{} tests in {}", names.len(), path::name(file)),
        };
        let note = |place: &Place<'_>| {
            if place.path == file { "fails here" } else { "is in the trace" }
        };
        Draft {
            detector: "failing_test",
            key: format!("{file} {}", names.join(" ")),
            basis: Basis::Reported,
            work_type: WorkType::Repair,
            impact: Some(Impact::Users),
            title: format!("Make {what} pass"),
            why: format!("A report shows {} in {file}.", count(names.len(), "failing test")),
            instructions: "The tests quoted below fail. Run them, find the cause, and fix the code. Change a \
                 test only if it is the test that is wrong, and never skip or loosen one. If they pass \
                 here, report `blocked`."
                .to_owned(),
            material: Some(material),
            evidence: places.iter().take(5).map(|place| index.cite(*place, note(place))).collect(),
            write: index.around_failure(&places),
            real_problem: Rating::new(3, "It is failing now."),
            user_value: Rating::new(3, "The project does not do what its own tests expect."),
            scope: None,
            testable: true,
        }
    };
    by_file.into_iter().take(MAX_CANDIDATES).map(draft).collect()
}

/// Runners name a file, or only a class: `tests.test_cart.CartTest`, `com.shop.CartTest$Empty`.
fn file_of<'a>(failure: &FailedTest, index: &ProjectIndex<'a>) -> Option<&'a str> {
    let class = failure.class.split('$').next().unwrap_or_default();
    let as_path = clip(class, 400).replace(['.', '\\'], "/");
    let by_class = || {
        let modules = path::ancestors(&as_path);
        let mut files = modules.flat_map(|module| {
            Language::all().map(move |language| format!("{module}.{}", language.extension()))
        });
        files.find_map(|file| index.resolve(&file))
    };
    let by_trace = || {
        let places = index.named_in(&clip(&failure.output, 8000));
        let test = places.iter().find(|place| Class::of(Path::new(place.path)) == Class::Test);
        Some(test.or(places.first())?.path)
    };
    let by_file = failure.file.as_deref().and_then(|file| index.resolve(file));
    by_file.or_else(|| index.resolve(class)).or_else(by_class).or_else(by_trace)
}

/// One task for each tool and file, with the alerts of its gravest level.
pub fn alerts(alerts: &[Alert], index: &ProjectIndex<'_>, unmatched: &mut usize) -> Vec<Draft> {
    let mut groups: BTreeMap<(&str, &str), Vec<&Alert>> = BTreeMap::new();
    let mut lengths: BTreeMap<&str, usize> = BTreeMap::new();
    for alert in alerts {
        let length_of = |file| index.files.text(file).map_or(0, |text| text.lines().count());
        let has_line = |file: &_| {
            alert.line.unwrap_or(1) as usize
                <= *lengths.entry(*file).or_insert_with(|| length_of(*file))
        };
        match index.resolve(&alert.path).filter(has_line) {
            Some(file) => groups.entry((file, &alert.tool)).or_default().push(alert),
            None => *unmatched += 1,
        }
    }
    let gravest =
        |group: &[&Alert]| group.iter().map(|alert| alert.level).max().unwrap_or(Level::Note);
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_cached_key(|((file, _), group)| {
        Reverse((gravest(group), index.recent_fixes(file)))
    });

    let draft = |((file, tool), mut group): ((&str, &str), Vec<&Alert>)| {
        let (level, mut seen) = (gravest(&group), BTreeSet::new());
        group.retain(|alert| alert.level == level && seen.insert((alert.line, &alert.rule)));
        group.sort_by_key(|alert| alert.line);
        let rules: BTreeSet<&str> = group.iter().map(|alert| &*alert.rule).collect();
        let said = |alert: &Alert| format!("{} {}", alert.rule, alert.message);
        let listed = group
            .iter()
            .map(|alert| format!("line {}: {}", alert.line.unwrap_or(1), clip(&said(alert), 200)));
        let cite = |alert: &&Alert| {
            index.cite(Place { path: file, line: alert.line }, &Material::visible(&said(alert)))
        };
        let (tool, name) = (clip(tool, 30), path::name(file));
        let (work_type, real_problem, user_value) = match level {
            Level::Dangerous => (
                WorkType::Hardening,
                2,
                Rating::new(3, "The tool rates it a serious security risk."),
            ),
            Level::Error => (WorkType::Repair, 2, Rating::new(2, "The tool calls it an error.")),
            Level::Warning => {
                (WorkType::Improvement, 2, Rating::new(1, "The tool calls it a warning."))
            }
            Level::Note => (WorkType::Improvement, 1, Rating::new(0, "The tool calls it a note.")),
        };
        let impact = match level {
            Level::Dangerous | Level::Error => None,
            Level::Warning => Some(Impact::Maintainers),
            Level::Note => Some(Impact::Tidy),
        };
        Draft {
            detector: "alert",
            key: format!("{tool} {file} {}", Vec::from_iter(rules).join(" ")),
            basis: Basis::Reported,
            work_type,
            impact,
            title: format!("Resolve {} in {name}", count(group.len(), &format!("{tool} alert"))),
            why: format!("{tool} reports {} in {file}.", count(group.len(), "place")),
            instructions: "A tool reports the alerts that are quoted. Check each against the code and fix its \
                 cause; do not silence it. If they are all mistaken, report `blocked`."
                .to_owned(),
            material: (group.len() > MAX_QUOTED).then(|| Material::new(&tool, &listed.collect::<Vec<_>>().join("\n"))),
            evidence: group.iter().take(MAX_QUOTED).map(cite).collect(),
            write: index.with_tests([file]),
            real_problem: Rating::new(real_problem, "One tool reports it."),
            user_value,
            scope: Some(rubric::scope_of_places(group.len())),
            testable: false,
        }
    };
    groups.into_iter().take(MAX_CANDIDATES).map(draft).collect()
}

pub fn failed_commands(
    commands: &[FailedCommand],
    index: &ProjectIndex<'_>,
    unmatched: &mut usize,
) -> Vec<Draft> {
    let draft = |command: &FailedCommand| {
        let tool = clip(&command.tool, 30);
        let material = Material::end_of(format!("the output of {tool}"), &command.output);
        let places = index.named_in(&material.text);
        let named: Vec<&str> = places.iter().map(|place| place.path).collect();
        // A tool that is missing or could not start names no file of the project.
        *unmatched += usize::from(named.is_empty());
        Some(Draft {
            detector: "failed_command",
            key: format!("{tool} {}", named.join(" ")),
            basis: Basis::Reported,
            work_type: WorkType::Repair,
            impact: Some(Impact::Maintainers),
            title: format!("Fix what {tool} reports in {}", path::name(named.first()?)),
            why: format!("A report shows that {tool} fails."),
            instructions: "A tool failed with the output quoted below. Find the cause in the code and fix it; do \
                 not silence it. If the cause is outside the project, report `blocked`."
                .to_owned(),
            material: Some(material),
            evidence: index.cite_first(&places, "the output names it"),
            write: index.around_failure(&places),
            real_problem: Rating::new(3, "It is failing now."),
            user_value: Rating::new(2, "One of the project's own tools fails."),
            scope: None,
            testable: false,
        })
    };
    commands.iter().filter_map(draft).take(MAX_CANDIDATES).collect()
}
