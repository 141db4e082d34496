//! Code imports a package that a fresh install would not bring.

use super::*;
use crate::lang::LANGUAGES;
use crate::lang::api::build::{Folder, Import, PartImports, Undeclared};

pub fn find(parts: &Parts<'_>) -> Proposals {
    parts.all.values().flat_map(|part| in_part(parts, part)).collect()
}

fn in_part(parts: &Parts<'_>, part: &Part<'_>) -> Proposals {
    let imports = part.files.iter().flat_map(|file| &file.facts.app.imports);
    let mut part_imports = PartImports {
        folder: Folder::top(parts.survey.files, "").at(part.dir),
        readme: parts.readme(part.dir),
        files: part.paths(),
        imported: imports.map(|import| import.name.as_str()).collect(),
        needed: Vec::new(),
    };
    let mut proposals = Proposals::new();
    for language in LANGUAGES {
        let is_in_language = |file: &&Parsed| {
            Language::of(&file.path).is_some_and(|own| own.name() == language.name())
        };
        for file in part.of_class(Class::Source).filter(is_in_language) {
            let (imports, file) = (file.facts.app.imports.iter(), file.path.as_str());
            part_imports.needed.extend(imports.filter(|import| import.is_unconditional).map(
                |import| Import {
                    file,
                    line: import.line,
                    name: &import.name,
                    is_in_tool: is_helper_script(file),
                },
            ));
        }
        let planning = &language.tools().planning;
        let found = (planning.undeclared)(&part_imports).filter(|found| !found.packages.is_empty());
        let key = format!("{}\0{}", part.dir, planning.runtime.to_lowercase());
        proposals.extend(found.map(|found| (key, propose(parts, found))));
        part_imports.needed.clear();
    }
    proposals
}

fn propose(parts: &Parts<'_>, found: Undeclared<'_>) -> Proposal {
    let (survey, Undeclared { manifest, packages: lacking }) = (parts.survey, found);
    let mut evidence: Vec<_> = (lacking.iter())
        .flat_map(|(package, import)| {
            survey.quote(import.file, [(import.line, format!("no manifest declares `{package}`"))])
        })
        .collect();
    let exists = survey.files.contains(&manifest);
    evidence.extend(exists.then(|| cite(&manifest, "lists what gets installed")));
    let lockfile = parts.manifest(&manifest).and_then(|manifest| manifest.lockfile.clone());
    let note = "lacks it too, and takes the network to refresh";
    evidence.extend(lockfile.iter().map(|lockfile| cite(lockfile, note)));
    let names = name_list(lacking.keys());
    let lockfile_advice = match &lockfile {
        Some(lockfile) => format!(
            "Refresh `{lockfile}` with the package manager, never by hand. If the registry is out of reach, stop and say so."
        ),
        None => "Pin versions as the file's other lines do, and only to versions that you know to exist.".into(),
    };
    let importers = lacking.values().map(|import| import.file.to_owned());
    Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Users,
        title: format!("Declare {names} in {manifest}"),
        commit_type: "build",
        why: format!("The code imports {names}, which a fresh install does not bring."),
        instructions: format!(
            "Declare in `{manifest}` each package that the evidence names. If an import is not used, remove \
             it instead. If the manifest is new, list all that the code needs. {lockfile_advice}"
        ),
        evidence,
        write: unique([manifest].into_iter().chain(lockfile).chain(importers)),
        non_goals: vec!["Upgrading or removing other dependencies."],
        real_problem: Rating::new(
            2 + u8::from(exists),
            "The import is unconditional, and no manifest or lockfile has the package.",
        ),
        user_value: Rating::new(2, "Whoever installs the project meets an error."),
        reach: Reach::Tooling,
        scope: scope_of_places(lacking.len()),
    }
}
