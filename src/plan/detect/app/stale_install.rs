//! A document's install command downloads an old release of the project itself.

use super::*;
use crate::analysis::app::LiteralKind;

pub fn find(parts: &Parts<'_>) -> Proposals {
    parts.files().filter_map(|file| Some((file.path.clone(), inspect(parts, file)?))).collect()
}

fn is_own(parts: &Parts<'_>, project: &str) -> bool {
    parts.manifests_in("").any(|manifest| manifest.name.as_deref() == Some(project))
}

fn inspect(parts: &Parts<'_>, file: &Parsed) -> Option<Proposal> {
    let downloads: Vec<(u32, &String)> = (file.facts.app.literals.iter())
        .filter_map(|literal| match &literal.kind {
            LiteralKind::Download { project, tag } if is_own(parts, project) => {
                Some((literal.line, tag))
            }
            _ => None,
        })
        .collect();
    if downloads.is_empty() || pattern!(r"(?i)migrat|upgrad|blog|versioned").is_in(&file.path) {
        return None;
    }
    // A manifest may be ahead of the releases, so tags decide.
    let is_release = pattern!(r"\Av?\d+\.\d+\.\d+\z");
    let tags = parts.survey.tags();
    let newest = tags.iter().filter(|tag| is_release.is_in(tag)).max_by_key(|tag| numbers(tag))?;
    let notes: Vec<(u32, String)> = (downloads.iter())
        .filter(|(_, tag)| numbers(tag) < numbers(newest))
        .map(|(line, tag)| (*line, format!("installs {tag}; the newest tag is {newest}")))
        .collect();
    notes.first()?;
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Users,
        title: format!("Install {newest} in {}", file.label()),
        commit_type: "docs",
        why: format!("{} has readers download a release older than {newest}.", file.path),
        instructions: format!(
            "Update the download commands in `{}`, and the lines that use their files, to {newest}. Check \
             the file names against the release scripts, and say that the download was not tried.",
            file.path
        ),
        scope: scope_of_places(notes.len()),
        evidence: parts.survey.quote(&file.path, notes),
        write: vec![file.path.clone()],
        non_goals: vec!["Changing other ways to install."],
        real_problem: Rating::new(
            2,
            "The document and the tags disagree; the new download was not tried.",
        ),
        user_value: Rating::new(2, "Whoever follows it misses every fix since."),
        reach: Reach::Prose,
    })
}
