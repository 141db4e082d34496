//! The detector for lints. What it says of each is in `analysis/lints/meanings.yml`.

use std::collections::BTreeMap;

use regex::Regex;
use serde_json::json;

use super::parts::{is_helper_script, is_unshipped};
use super::*;
use crate::analysis::lints::{Hit, Meaning, Skip, Task};
use crate::lang::{Class, names};
use crate::sys::pattern::pattern;
use crate::sys::{path, template};

/// A hit, with its file and with the task that its lint means.
type Place<'a> = (&'a str, &'a Hit, &'static Task);

/// The proposals for the lints whose task names this detector.
pub fn find(parts: &Parts<'_>, detector: &str) -> Proposals {
    let mut by_key: BTreeMap<String, Vec<Place<'_>>> = BTreeMap::new();
    for part in parts.all.values() {
        for file in &part.files {
            for hit in &file.facts.lints {
                let task = Meaning::of(&hit.lint).and_then(|meaning| meaning.task.as_ref());
                if let Some(task) = task.filter(|task| task.detector == detector)
                    && !is_skipped(parts, part, (&file.path, hit, task))
                {
                    let name = if task.per_package { part.dir } else { &file.path };
                    let key = (hit.metadata.key.as_ref())
                        .map_or_else(|| name.to_owned(), |key| format!("{name}\0{key}"));
                    by_key.entry(key).or_default().push((&file.path, hit, task));
                }
            }
        }
    }
    by_key.into_iter().filter_map(|(key, places)| Some((key, propose(parts, &places)?))).collect()
}

fn is_skipped(parts: &Parts<'_>, part: &Part<'_>, (file, hit, task): Place<'_>) -> bool {
    let applies = |skip: &Skip| match skip {
        Skip::Tools => is_helper_script(file),
        Skip::Migrations => {
            pattern!(r"(?i)migrat|alembic|flyway|liquibase|upgrade|(\A|/)versions/").is_in(file)
        }
        Skip::Libraries => parts.is_library(part),
        Skip::Unshipped => is_unshipped(file),
    };
    let is_in_manifests = |unless: &String| {
        let manifests = hit.metadata.manifests.iter().map(|name| path::join(part.dir, name));
        let text: String = manifests.filter_map(|file| parts.survey.files.text(&file)).collect();
        Regex::new(unless).is_ok_and(|unless| unless.is_match(&text))
    };
    task.skips.iter().chain(&hit.metadata.skips).any(applies)
        || hit.metadata.unless.as_ref().is_some_and(is_in_manifests)
}

fn propose(parts: &Parts<'_>, places: &[Place<'_>]) -> Option<Proposal> {
    let &(file, first, task) = places.first()?;
    let by_file = Vec::from_iter(places.chunk_by(|one, other| one.0 == other.0));
    let variables = json!({
        "file": file,
        "label": names::label(file),
        "place": place_of(file, by_file.len()),
        "line": first.lines.0,
        "note": task.note,
        "rule": first.metadata,
    });
    let fill = |text: &str| template::render(text, &variables).expect("the meanings are valid");
    let rating = |(score, reason): &(u8, String)| Rating::new(*score, fill(reason));
    let notes = |&(_, hit, task): &Place<'_>| {
        let line = hit.value.as_ref().map_or(hit.lines.0, |(line, _)| *line);
        let next = hit.next_line.map(|line| (line, "runs all the same".to_owned()));
        [(line, fill(&task.note))].into_iter().chain(next)
    };
    let (mut evidence, mut write) = (Vec::new(), Vec::new());
    for (index, places) in by_file.iter().enumerate() {
        let (file, ..) = places[0];
        if index < MAX_QUOTED_FILES {
            evidence.extend(parts.survey.quote(file, places.iter().flat_map(notes)));
        }
        write.extend(if task.with_tests {
            parts.survey.with_tests(file)
        } else {
            vec![file.into()]
        });
    }
    if task.hides_code {
        evidence.iter_mut().for_each(|evidence| evidence.text = None);
    }
    // A fault in a script or a setting does not reach those who use the product.
    let ships = |&(file, ..): &Place<'_>| {
        Class::of(file.as_ref()) == Class::Source && !is_helper_script(file)
    };
    let impact = match task.impact {
        Impact::Users if !places.iter().any(ships) => Impact::Maintainers,
        impact => impact,
    };
    Some(Proposal {
        work_type: task.work_type,
        impact,
        title: fill(&task.title),
        commit_type: &task.commit_type,
        why: fill(&task.why),
        instructions: fill(&task.instructions),
        evidence,
        write: unique(write),
        non_goals: vec![&task.non_goal],
        real_problem: rating(&task.real_problem),
        user_value: rating(&task.user_value),
        reach: Reach::Code,
        scope: scope_of_places(places.len()),
    })
}
