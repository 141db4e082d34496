//! JavaScript imports a file of the project that is not there, or is spelled in another case.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::*;
use crate::analysis::app::Import;

const ENDINGS: [&str; 13] = [
    "", ".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".json", ".d.ts", ".vue", ".svelte",
    ".node",
];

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
                    let target =
                        path::resolve(path::parent(&file.path), import.name.split('?').next()?)?;
                    is_absent(survey, &target).then(|| {
                        let twin = spellings(&target)
                            .find_map(|spelling| by_lower_case.get(&spelling.to_lowercase()));
                        (import, twin.copied())
                    })
                })
                .collect();
            if !missing.is_empty() {
                leads.push((file.path.clone(), lead(survey, file, &missing)));
            }
        }
        leads
    }
}

/// TypeScript lets `./a.js` stand for `./a.ts`.
fn spellings(target: &str) -> impl Iterator<Item = String> {
    let bare =
        [".js", ".jsx", ".mjs", ".cjs"].iter().find_map(|extension| target.strip_suffix(extension));
    let stems =
        [target.to_owned(), path::join(target, "index")].into_iter().chain(bare.map(Into::into));
    stems.flat_map(|stem| ENDINGS.map(|ending| format!("{stem}{ending}")))
}

fn is_absent(survey: &Survey<'_>, target: &str) -> bool {
    let is_made = pattern!(
        r"(?i)(\A|/)(dist|build|out|pkg|node_modules|\.\w+|[+$]types)(/|\z)|generated|\.gen\b"
    );
    // React Native picks among `a.ios.js` and `a.android.js`.
    let has_variant = || {
        let start = format!("{target}.");
        (survey.files.under(path::parent(target))).any(|file| file.starts_with(&start))
    };
    !spellings(target).any(|spelling| survey.files.contains(&spelling))
        && !is_made.is_in(target)
        && spellings(target).all(|spelling| survey.is_missing(&spelling))
        && !has_variant()
        && !survey.is_built(target)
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
