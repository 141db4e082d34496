//! A private function that nothing names.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::*;
use crate::lang::api::syntax::Callers;

/// A comment or attribute with one of these says that the function is kept on purpose.
const KEPT: [&str; 9] = [
    "nolint",
    "lint:ignore",
    "eslint-disable",
    "noqa",
    "unused",
    "deprecat",
    "compat",
    "debug",
    "todo",
];

pub fn find(parts: &Parts<'_>) -> Proposals {
    let by_file = unused_by_file(parts.survey);
    parts.by_file(|survey, file| inspect(survey, file, by_file.get(file.path.as_str())?))
}

fn unused_by_file<'s>(survey: &'s Survey<'_>) -> HashMap<&'s str, Vec<&'s Function>> {
    let mut suspects: BTreeMap<_, Vec<(&str, &Function)>> = BTreeMap::new();
    for file in &survey.content.files {
        let Some(language) = Language::of(&file.path) else { continue };
        let callers = language.syntax().callers;
        let dir = if let Callers::Folder(_) = callers { path::parent(&file.path) } else { "" };
        let functions = file.facts.code.functions.iter();
        for function in functions.filter(|function| function.is_unused_here && is_product(file)) {
            suspects.entry((callers, dir)).or_default().push((&file.path, function));
        }
    }
    let unused: Vec<_> = (suspects.into_par_iter())
        .flat_map_iter(|((callers, dir), suspects)| {
            let names: Vec<&str> =
                suspects.iter().map(|(_, function)| function.name.as_str()).collect();
            let paths = files_of(callers, dir, survey);
            let uses = survey.occurrences(&names, &paths).unwrap_or_default();
            // Where nothing else was searched, or not all could be, the count is not 1.
            (suspects.into_iter().enumerate())
                .filter(move |(at, _)| callers == Callers::File || uses.get(*at) == Some(&1))
        })
        .collect();
    let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
    for (_, (file, function)) in unused {
        by_file.entry(file).or_default().push(function);
    }
    by_file
}

/// The files, besides its own, that could name a private function in `dir`.
fn files_of<'a>(callers: Callers, dir: &str, survey: &Survey<'a>) -> Vec<&'a str> {
    let has = |file: &str, extensions| words::listed(extensions, path::extension(file));
    match callers {
        Callers::File => Vec::new(),
        Callers::Folder(extensions) => (survey.files.under(dir))
            .filter(|file| path::parent(file) == dir && has(file, extensions))
            .collect(),
        Callers::Project(extensions) => {
            survey.files.paths().filter(|file| has(file, extensions)).collect()
        }
    }
}

fn inspect(survey: &Survey<'_>, file: &Parsed, suspects: &[&Function]) -> Option<Proposal> {
    let text = survey.files.text(&file.path)?;
    let hits: Vec<_> = (suspects.iter())
        .filter(|function| !says(&with_preamble(&text, function), &KEPT))
        .collect();
    let first = excerpt(&hits.first()?.name, 60);
    let notes = hits.iter().map(|function| {
        let lines = count(function.lines() as usize, "line");
        let note = format!("is private, and named nowhere else ({lines})");
        (function.line, note)
    });
    let what = match hits.len() {
        1 => first.clone(),
        _ => "functions".to_owned(),
    };
    Some(Proposal {
        work_type: WorkType::Improvement,
        title: format!("Remove the unused {what} from {}", file.label()),
        commit_type: "refactor",
        why: format!("Nothing calls `{first}`, yet whoever changes this file has to read it."),
        instructions: format!(
            "`{}` has private functions that nothing names; the evidence lists them. Search \
             for each once more, then delete it, with the imports and helpers that only it \
             used. If the code around it shows that a call was forgotten, or that it is \
             reached by a computed name, report that you are blocked and say where.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: vec![file.path.clone()],
        non_goals: vec!["Any change but deletion."],
        real_problem: Rating::new(2, "Its name occurs once in all code that could call it."),
        user_value: Rating::new(1, "Dead code misleads maintainers."),
        reach: Reach::Code,
        scope: scope_of_places(hits.len()),
    })
}
