//! A README step or a package script needs a file that the project does not have.

use super::*;
use crate::lang::api::build::{Manifest, is_interpreter};

/// A line, and the file that it needs.
type Hits = Vec<(u32, String)>;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let readmes = (parts.all.keys())
        .filter_map(|dir| parts.readme(dir))
        .filter(|readme| parts.is_maintained(readme));
    let readmes = unique(readmes).into_iter().map(|readme| (in_readme(parts, &readme), readme));
    let packages = (parts.maintained_manifests())
        .map(|manifest| (in_package(parts, manifest), manifest.path.clone()));
    (readmes.chain(packages))
        .filter_map(|(hits, file)| Some((file.clone(), propose(parts, &file, &hits?)?)))
        .collect()
}

fn in_readme(parts: &Parts<'_>, readme: &str) -> Option<Hits> {
    let text = parts.survey.files.text(readme)?;
    let step = pattern!(
        r"(?:install -r|\b(?:cp|copy|mv)) +(?:\./)?([\w./-]*(?:requirements[\w-]*\.txt|\.env[.-](?:example|sample|template)))"
    );
    let run = pattern!(r"\A[\s$>`]*(\w+)(?: run)? +(?:\./)?([\w./-]+\.\w+)\b");
    let run_in = |line| {
        let [_, program, file] = run.first(line)?;
        Language::of(file)?.tools().programs.interprets(program).then_some(file)
    };
    // Without a clone, the files are the reader's own.
    let is_about_this = text.contains("git clone");
    let mut hits = Hits::new();
    for (line, words) in (1..).zip(text.lines()) {
        let copied = step.first(words).map(|[_, file]| file);
        let Some(file) = copied.or_else(|| run_in(words).filter(|_| is_about_this)) else {
            continue;
        };
        // The prose may have sent the reader to any folder, or have them write the file.
        let is_run = !file.contains("env") && !file.ends_with(".txt");
        let is_made = pattern!(r"freeze|your|path/to|my_?[a-z]|(example|script)\.\w").is_in(words)
            || (is_run && !parts.survey.is_missing(file))
            || (is_run
                && text.matches(path::name(file)).count() > 1
                && parts.survey.history.deletion_of(file).is_none());
        if parts.survey.named(path::name(file)).is_empty() && !is_made {
            hits.push((line, file.to_owned()));
        }
    }
    Some(hits)
}

fn in_package(parts: &Parts<'_>, manifest: &Manifest) -> Option<Hits> {
    let (survey, scripts) = (parts.survey, manifest.scripts.as_ref()?);
    let run = pattern!(r"(?:\A|&& )([\w-]+) +([\w.][\w./-]*\.\w+)(?: |\z)");
    let mut hits = Hits::new();
    for (name, script) in scripts.iter().filter(|(_, script)| !script.contains("cd ")) {
        for (_, [_, program, file]) in run.all(script) {
            let (stem, extension) = path::stem_and_extension(file);
            let is_run = match program {
                "sh" | "bash" => extension == "sh",
                _ => is_interpreter(program) && Language::of(file).is_some(),
            };
            // A file of another dialect may be compiled to this one.
            let is_compiled = (Language::all().filter(|other| Some(*other) == Language::of(file)))
                .filter(|other| other.extension() != extension)
                .any(|other| !survey.named(&format!("{stem}.{}", other.extension())).is_empty());
            let places =
                survey.lost_import(manifest.planning(), &manifest.path, &format!("./{file}"));
            // What git deleted is `deleted_path`'s to report.
            let is_lost =
                places.is_some_and(|places| survey.history.deletion_of(&places[0]).is_none());
            if is_run && is_lost && !is_compiled {
                let (text, key) = (survey.files.text(&manifest.path)?, format!("\"{name}\""));
                let (line, _) = (1..)
                    .zip(text.lines())
                    .find(|(_, line)| line.contains(&key) && line.contains(file))?;
                hits.push((line, file.to_owned()));
            }
        }
    }
    Some(hits)
}

fn propose(parts: &Parts<'_>, file: &str, hits: &Hits) -> Option<Proposal> {
    hits.first()?;
    let dir = path::parent(file);
    let names = name_list(hits.iter().map(|(_, name)| name));
    let notes = (hits.iter()).map(|(line, name)| (*line, format!("the project has no `{name}`")));
    let mut write = vec![file.to_owned()];
    for (_, name) in hits.iter().filter(|(_, name)| name.contains(".env") || name.ends_with(".txt"))
    {
        write.extend(path::resolve(dir, name));
        if name.contains(".env") {
            write.extend(parts.settings_boundary(dir));
        }
    }
    let is_readme = Class::of(file.as_ref()) == Class::Docs;
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: if is_readme { Impact::Users } else { Impact::Maintainers },
        title: format!("Fix the step in {file} that needs {names}"),
        commit_type: if is_readme { "docs" } else { "build" },
        why: format!("A command in {file} needs {names}, which the project does not have."),
        instructions: format!(
            "Each command in the evidence fails for want of a file. If it is a list of requirements or an \
             example of settings, write it from what the code imports or reads, with no real secret, and see \
             that git does not ignore it. Otherwise correct the command in `{file}`, or remove it if nothing \
             does that job now."
        ),
        evidence: parts.survey.quote(file, notes),
        write: unique(write),
        non_goals: vec!["Changing the code."],
        real_problem: Rating::new(2, "No tracked file has that name; the command was not run."),
        user_value: Rating::new(2, "Whoever runs the command meets an error."),
        reach: if is_readme { Reach::Prose } else { Reach::Tooling },
        scope: scope_of_places(hits.len()),
    })
}
