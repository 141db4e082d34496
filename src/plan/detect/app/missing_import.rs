//! Code imports a path of the project that is not there, or is spelled in another case.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::*;
use crate::analysis::app::Import;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let survey = parts.survey;
    let by_lower_case = LazyCell::new(|| {
        let paths = survey.files.paths();
        paths.map(|file| (file.to_lowercase(), file)).collect::<HashMap<_, _>>()
    });
    let inspect = |file: &Parsed| {
        let planning = &Language::of(&file.path)?.tools().planning;
        let is_relative = |name: &str| name.starts_with("./") || name.starts_with("../");
        let missing: Vec<(&Import, Option<&str>)> = (file.facts.app.imports.iter())
            .filter(|import| import.is_unconditional && is_relative(&import.name))
            .filter_map(|import| {
                let places = survey.lost_import(planning, &file.path, &import.name)?;
                let twin = places.iter().find_map(|place| by_lower_case.get(&place.to_lowercase()));
                Some((import, twin.copied()))
            })
            .collect();
        (!missing.is_empty()).then(|| (file.path.clone(), propose(survey, file, &missing)))
    };
    parts.files().filter(|file| file.class == Class::Source).filter_map(inspect).collect()
}

/// Each import comes with the file whose name differs from it only in case, if there is one.
fn propose(survey: &Survey<'_>, file: &Parsed, missing: &[(&Import, Option<&str>)]) -> Proposal {
    let notes = (missing.iter()).map(|(import, _)| (import.line, "no file has this name"));
    let mut evidence = survey.quote(&file.path, notes);
    let twins = missing.iter().filter_map(|(_, twin)| *twin);
    evidence.extend(twins.map(|twin| cite(twin, "differs only in case, which matters on Linux")));
    let names = name_list(missing.iter().map(|(import, _)| &import.name));
    Proposal {
        work_type: WorkType::Repair,
        impact: if is_helper_script(&file.path) { Impact::Maintainers } else { Impact::Users },
        title: format!("Fix the import of {names} in {}", file.label()),
        commit_type: "fix",
        why: format!("{} cannot be loaded on Linux, as no file is called {names}.", file.path),
        instructions: format!(
            "`{}` imports files that do not exist under those names. Point each import at the file that \
             now holds that code. If the code is gone and nothing uses this file, delete this file.",
            file.path
        ),
        evidence,
        write: vec![file.path.clone()],
        non_goals: vec!["Renaming files, or inventing the missing code."],
        real_problem: Rating::new(
            3,
            "The import is unconditional, and leads to no tracked or ignored file.",
        ),
        user_value: Rating::new(2, "Whoever builds or loads the file meets an error."),
        reach: Reach::Code,
        scope: scope_of_places(missing.len()),
    }
}
