//! A document tells its reader to run a script or a target that does not exist.

use std::collections::{HashMap, HashSet};

use super::survey::cite;
use super::*;
use crate::analysis::markdown::ScriptCall;
use crate::lang::api::build::{JUSTFILES, MAKEFILES, Manifest, Recipes, all_planning};
use crate::sys::path;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let scripts = Scripts::new(parts);
    parts.by_file(|survey, file| inspect(survey, file, &scripts))
}

#[derive(Default)]
struct Scripts {
    /// The key is the kind of file, as in [`ScriptCall::defined_in`], and its folder.
    manifests: HashMap<(String, String), ScriptFile>,
    /// The folder of each package, by its name.
    packages: HashMap<String, String>,
    /// The kind of file and the name of each script.
    defined_anywhere: HashSet<(String, String)>,
}

struct ScriptFile {
    path: String,
    /// `None` when they cannot all be known.
    scripts: Option<HashSet<String>>,
}

impl Scripts {
    fn new(parts: &Parts<'_>) -> Self {
        let (mut this, survey) = (Self::default(), parts.survey);
        let has_runner = |manifest: &&Manifest| !manifest.planning().script_runners.is_empty();
        for package in parts.manifests.iter().filter(has_runner) {
            let dir = path::parent(&package.path);
            this.packages.extend(package.name.clone().map(|name| (name, dir.to_owned())));
            let scripts = package.scripts.as_ref().map(|all| all.keys().cloned().collect());
            this.add(path::name(&package.path), &package.path, scripts);
        }
        for names in [MAKEFILES, JUSTFILES] {
            for file in names.iter().flat_map(|name| survey.named(name)) {
                let recipes = Recipes::read(survey.files, path::parent(file), &names);
                let scripts = (recipes.filter(|recipes| !recipes.open_ended))
                    .map(|recipes| recipes.targets().map(Into::into).collect());
                this.add(names[0], file, scripts);
            }
        }
        this
    }

    fn add(&mut self, kind: &str, file: &str, scripts: Option<HashSet<String>>) {
        let names = scripts.iter().flatten();
        self.defined_anywhere.extend(names.map(|name| (kind.to_owned(), name.clone())));
        let manifest = ScriptFile { path: file.to_owned(), scripts };
        self.manifests.insert((kind.to_owned(), path::parent(file).to_owned()), manifest);
    }

    /// The manifest that should define the script, if it is certain that none does.
    fn lacking(&self, document: &str, call: &ScriptCall) -> Option<&ScriptFile> {
        let starts = path::ancestors(path::parent(document));
        let dirs: Vec<String> = match &call.workspace {
            Some(name) if self.packages.contains_key(name) => vec![self.packages[name].clone()],
            Some(folder) => (starts
                .filter_map(|start| path::resolve(start, &path::join(&call.dir, folder))))
            .collect(),
            None => starts.filter_map(|start| path::resolve(start, &call.dir)).collect(),
        };
        // Without `cd` or a flag, the prose may have sent the reader to any folder.
        let is_located = call.workspace.is_some() || !call.dir.is_empty();
        if !is_located
            && self.defined_anywhere.contains(&(call.defined_in.clone(), call.script.clone()))
        {
            return None;
        }
        let manifests: Vec<&ScriptFile> = (dirs.into_iter())
            .filter_map(|dir| self.manifests.get(&(call.defined_in.clone(), dir)))
            .collect();
        let lacks = |manifest: &&ScriptFile| {
            (manifest.scripts.as_ref()).is_some_and(|all| !all.contains(&call.script))
        };
        manifests.first().copied().filter(|_| manifests.iter().all(lacks))
    }
}

fn inspect(survey: &Survey<'_>, file: &Parsed, scripts: &Scripts) -> Option<Proposal> {
    let hits: Vec<(&ScriptCall, &ScriptFile)> = (file.facts.document.calls.iter())
        .filter_map(|call| Some((call, scripts.lacking(&file.path, call)?)))
        .filter(|(call, _)| !is_run_elsewhere(survey, &file.path, call))
        .collect();
    let (first, manifest) = hits.first()?;
    if is_about_another_project(survey, &file.path) {
        return None;
    }
    let notes = (hits.iter()).map(|(call, manifest)| {
        (call.line, format!("{} defines no `{}`", manifest.path, call.script))
    });
    let mut evidence = survey.quote(&file.path, notes);
    evidence.push(cite(&manifest.path, "defines what can be run"));
    // Other scripts, such as `lint` or `release`, are run by those who work on the project.
    let starts_it = |(call, _): &(&ScriptCall, _)| {
        ["install", "setup", "build", "start", "serve", "run", "dev"]
            .contains(&call.script.as_str())
    };
    let is_readme = path::name(&file.path).to_lowercase().starts_with("readme");
    let impact =
        if is_readme && hits.iter().any(starts_it) { Impact::Users } else { Impact::Maintainers };
    Some(Proposal {
        work_type: WorkType::Repair,
        impact,
        title: format!("Correct the `{}` command in {}", first.script, file.label()),
        commit_type: "docs",
        why: format!(
            "{} tells readers to run `{}`, which {} does not define.",
            file.path, first.script, manifest.path
        ),
        instructions: format!(
            "`{}` tells readers to run scripts that are not defined; the evidence lists each. Find \
             in the manifest and its history what does that job now, and give that command. Remove \
             the step only if nothing does.",
            file.path
        ),
        evidence,
        write: vec![file.path.clone()],
        non_goals: vec!["Adding or renaming scripts.", "Rewriting the rest of the document."],
        real_problem: Rating::new(
            2,
            "The document and the manifest disagree; the command was not run.",
        ),
        user_value: Rating::new(2, "Whoever follows the document meets an error."),
        reach: Reach::Prose,
        scope: scope_of_places(hits.len()),
    })
}

fn is_about_another_project(survey: &Survey<'_>, document: &str) -> bool {
    let lower = document.to_lowercase();
    if path::name(&lower).starts_with("contributing") {
        return false;
    }
    let text = survey.files.text(document).unwrap_or_default().to_lowercase();
    // These show that the document is about a project that its reader makes.
    let phrases = all_planning().flat_map(|planning| planning.tutorial_phrases);
    let mut phrases = phrases.chain(&["your project", "your app"]);
    ["template", "tutorial", "blog", "skills/"].iter().any(|word| lower.contains(word))
        || phrases.any(|phrase| text.contains(phrase))
}

/// Whether the sentence names another place, as in "Run `make deploy` in the docs submodule."
fn is_run_elsewhere(survey: &Survey<'_>, document: &str, call: &ScriptCall) -> bool {
    let text = survey.files.text(document).unwrap_or_default();
    let line = text.lines().nth(call.line as usize - 1).unwrap_or_default();
    [" submodule", " repo"].iter().any(|place| line.contains(place)) && line.contains("` in ")
}
