//! A signing key, a service's key or a hosted database's password is written into the code.
//!
//! The evidence gives lines and never quotes them.

use super::*;
use crate::analysis::app::LiteralKind;
use crate::contract::Evidence;
use crate::lang::api::build::all_planning;
use crate::sys::words;

pub fn inspect(parts: &Parts<'_>, part: &Part<'_>) -> Option<Proposal> {
    let is_web_app = part.is_web_app();
    let is_for_development =
        pattern!(r"(?i)(\b|_)(dev|development|local|test|testing|mock|ci)(\b|_)");
    let mut evidence = Vec::new();
    for file in &part.files {
        for literal in &file.facts.app.literals {
            let name = match &literal.kind {
                LiteralKind::Secret { name } if is_web_app => name,
                LiteralKind::Credential { name } if !parts.is_library(part) => name,
                _ => continue,
            };
            if !is_helper_script(&file.path)
                && !is_for_development.is_in(&file.path)
                && !is_default(parts, part, file, name)
            {
                evidence.push(at(&file.path, literal.line, name));
            }
        }
    }
    let settings = all_planning().flat_map(|planning| planning.settings_files);
    for file in settings.flat_map(|name| parts.survey.named(name)) {
        if is_web_app
            && parts.dir_of(file) == part.dir
            && !words::names_tests(file)
            && !is_aside(file)
        {
            evidence.extend(in_settings(parts, file));
        }
    }
    propose(parts, part, evidence)
}

/// Whether an environment variable, or settings beside the file, may replace the value.
fn is_default(parts: &Parts<'_>, part: &Part<'_>, file: &Parsed, name: &str) -> bool {
    let mut neighbours = (part.files.iter()).filter(|other| {
        other.path != file.path && path::parent(&other.path) == path::parent(&file.path)
    });
    file.facts.app.variables.iter().any(|variable| variable.name == name)
        || neighbours.any(|other| {
            let text = parts.survey.files.text(&other.path).unwrap_or_default();
            all_planning().any(|planning| (planning.overrides_setting)(&text, name))
        })
}

fn at(file: &str, line: u32, name: &str) -> Evidence {
    Evidence {
        line: Some(line),
        ..cite(file, &format!("{name} is a literal, which is not shown here"))
    }
}

fn in_settings(parts: &Parts<'_>, file: &str) -> Vec<Evidence> {
    let secret = pattern!(
        r#"(?i)\A\s*([\w.-]*(?:secret(?:[._-]?key)?|password)) *[=:] *["']?[^\s"'$<@#]{8,}["']?\s*\z"#
    );
    let is_blank = pattern!(
        r#"(?i)[=:] *["']?(\w*password|postgres|your|change|1234|admin|root|x{4}|\*|ENC\()"#
    );
    let text = parts.survey.files.text(file).unwrap_or_default();
    ((1..).zip(text.lines()))
        .filter(|(_, text)| !is_blank.is_in(text))
        .filter_map(|(line, text)| secret.first(text).map(|[_, name]| at(file, line, name)))
        .collect()
}

fn propose(parts: &Parts<'_>, part: &Part<'_>, evidence: Vec<Evidence>) -> Option<Proposal> {
    let files = unique(evidence.iter().map(|evidence| &evidence.path));
    let first = files.first()?.clone();
    let tests = part.test_boundary(parts.survey, &first);
    let places = evidence.len();
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Users,
        title: format!("Read the secret in {} from the environment", path::name(&first)),
        commit_type: "fix",
        why: format!("{first} holds a secret in plain text, so whoever can read the repository can act as the app."),
        instructions: "Each line in the evidence holds a secret. Read it from an environment variable, as the \
             project reads its other settings, and fail with a clear message in production if it is unset. \
             Leave no fixed fallback, and keep the tests running. List the variable with a blank value in the example file \
             or the README. Copy the old value nowhere, and say in your summary that it stays in the \
             history and has to be replaced."
            .into(),
        evidence,
        write: unique(files.into_iter().chain(parts.settings_boundary(part.dir)).chain([tests])),
        non_goals: vec!["Rewriting history.", "Adding a dependency, or creating a real `.env`."],
        real_problem: Rating::new(2, "The value is committed; whether a deployment uses it is not known."),
        user_value: Rating::new(3, "With it, a stranger can forge a sign-in or reach the data."),
        reach: Reach::Code,
        scope: scope_of_places(places),
    })
}
