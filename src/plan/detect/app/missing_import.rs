//! Code imports a path of the project that is not there, or is spelled in another case.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::*;
use crate::analysis::app::Import;
use crate::lang::Language;

pub struct MissingImport;

impl Detector for MissingImport {
    fn name(&self) -> &'static str {
        "missing_import"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        let survey = parts.survey;
        let by_lower_case = LazyCell::new(|| {
            let paths = survey.files.paths();
            paths.map(|file| (file.to_lowercase(), file)).collect::<HashMap<_, _>>()
        });
        let mut leads = Leads::new();
        for file in parts.files().filter(|file| file.class == Class::Source) {
            let missing: Vec<(&Import, Option<&str>)> = (file.facts.app.imports.iter())
                .filter(|import| {
                    import.is_needed
                        && ["./", "../"].iter().any(|prefix| import.name.starts_with(prefix))
                })
                .filter_map(|import| {
                    let planning = &Language::of(&file.path)?.tools().planning;
                    let places = survey.lost_import(planning, &file.path, &import.name)?;
                    let twin =
                        places.iter().find_map(|place| by_lower_case.get(&place.to_lowercase()));
                    Some((import, twin.copied()))
                })
                .collect();
            if !missing.is_empty() {
                leads.push((file.path.clone(), lead(survey, file, &missing)));
            }
        }
        leads
    }
}

fn lead(survey: &Survey<'_>, file: &Parsed, missing: &[(&Import, Option<&str>)]) -> Lead {
    let notes =
        (missing.iter()).map(|(import, _)| (import.line, "no file has this name".to_owned()));
    let mut evidence = survey.quote(&file.path, notes);
    let twins = missing.iter().filter_map(|(_, twin)| *twin);
    evidence.extend(twins.map(|twin| cite(twin, "differs only in case, which matters on Linux")));
    let names = listed(missing.iter().map(|(import, _)| &import.name));
    let proposal = Proposal {
        work_type: WorkType::Repair,
        title: format!("Fix the import of {names} in {}", path::label(&file.path)),
        commit_type: "fix",
        why: format!("{} cannot be loaded on Linux, as no file is called {names}.", file.path),
        instructions: format!(
            "`{}` imports files that do not exist under those names. Point each import at the file that \
             now holds that code. If the code is gone and nothing uses this file, delete this file.",
            file.path
        ),
        evidence,
        write: vec![file.path.clone()],
        non_goals: vec!["Renaming files, or inventing the missing code.".into()],
    };
    Lead {
        proposal,
        real_problem: Rating::new(
            3,
            "The import is unconditional, and leads to no tracked or ignored file.",
        ),
        user_value: Rating::new(2, "Whoever builds or loads the file meets an error."),
        reach: Reach::Code,
        places: missing.len(),
    }
}
