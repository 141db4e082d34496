//! A template's README or test is still there, and describes an app that is gone.

use super::*;
use crate::lang::api::build::{Manifest, Welcome};

/// With fewer source files, it may still be the template's app.
const MIN_SOURCES: usize = 10;

pub fn find(parts: &Parts<'_>) -> Proposals {
    let grown =
        (parts.all.values()).filter(|part| part.of_class(Class::Source).count() >= MIN_SOURCES);
    let tests = grown.clone().filter_map(|part| test(parts, part));
    tests.chain(grown.filter(|part| part.dir.is_empty()).filter_map(|_| readme(parts))).collect()
}

fn readme(parts: &Parts<'_>) -> Option<(String, Proposal)> {
    let file = parts.readme("").filter(|file| parts.is_maintained(file))?;
    let text = parts.survey.files.text(&file)?;
    let is_of_template = |manifest: &&Manifest| (manifest.planning().is_template_readme)(&text);
    let manifest = &parts.manifests_in("").find(is_of_template)?.path;
    let mut evidence = parts.survey.quote(&file, [(1, "is the template's own text")]);
    evidence.push(cite(manifest, "belongs to an app that has outgrown the template"));
    let proposal = Proposal {
        work_type: WorkType::Improvement,
        impact: Impact::Tidy,
        title: format!("Describe this app in {file}, not its template"),
        commit_type: "docs",
        why: format!("{file} opens with the template's text, and does not say what the app is."),
        instructions: format!(
            "Replace the template's text in `{file}` with what this app does, what it needs, and how to run \
             it. Keep whatever the authors added. State only what the code and the manifest show."
        ),
        evidence,
        write: vec![file.clone()],
        non_goals: vec!["Badges, a licence, or features that do not exist."],
        real_problem: Rating::new(2, "The README opens as the generator wrote it."),
        user_value: Rating::new(1, "A visitor cannot tell what the project is."),
        reach: Reach::Prose,
        // The whole document is rewritten.
        scope: scope_of_places(4),
    };
    Some((file, proposal))
}

/// A template's test looks for a text on its welcome page.
fn test(parts: &Parts<'_>, part: &Part<'_>) -> Option<(String, Proposal)> {
    let (file, Welcome { test, app, text: welcome, search }) =
        part.of_class(Class::Test).find_map(|file| {
            let welcome = Language::of(&file.path)?.tools().planning.welcome.as_ref()?;
            path::name(&file.path).starts_with(welcome.test).then_some((file, welcome))
        })?;
    let app = file.path.replace(test, app);
    let text = parts.survey.files.text(&file.path)?;
    let (line, _) = (1..)
        .zip(text.lines())
        .find(|(_, line)| line.contains(search) && !line.trim_start().starts_with("//"))?;
    if parts.survey.files.text(&app)?.contains(welcome) {
        return None;
    }
    let mut evidence =
        parts.survey.quote(&file.path, [(line, "looks for the template's welcome page")]);
    evidence.push(cite(&app, "no longer has that text"));
    let proposal = Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Maintainers,
        title: format!("Make {} test this app, not the template", file.label()),
        commit_type: "test",
        why: format!(
            "{} looks for \"{welcome}\", which {app} no longer shows, so it cannot pass.",
            file.path
        ),
        instructions: format!(
            "Rewrite the test in `{}` to render the app, with the providers that it needs and the network \
             mocked, and to check something that its first screen shows.",
            file.path
        ),
        evidence,
        write: vec![file.path.clone()],
        non_goals: vec!["Changing the app, or deleting the test."],
        real_problem: Rating::new(2, "The test looks for text that the app lacks; it was not run."),
        user_value: Rating::new(2, "Whoever runs the tests meets a failure."),
        reach: Reach::Tests,
        scope: scope_of_places(1),
    };
    Some((file.path.clone(), proposal))
}
