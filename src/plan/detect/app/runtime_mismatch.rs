//! A README or a Dockerfile names an older language version than the manifest allows.

use std::sync::LazyLock;

use super::*;
use crate::lang::api::build::{Manifest, all_planning};
use crate::sys::pattern::Pattern;

/// A runtime's name and a version, and the words by which a text speaks of an older time.
static PROSE: LazyLock<[Pattern; 2]> = LazyLock::new(|| {
    let names = all_planning().map(|planning| planning.runtime).filter(|name| !name.is_empty());
    let names = Vec::from_iter(names).join("|");
    [
        format!(r"(?i)\b({names})(?:lang|\.?js)?(?:\]\([^)]*\))?[*`: (]+(?:version |>= ?)?[*`v]*(\d[\d.]*)"),
        format!(r"(?i)\A#|\([^)]*\+\)|since|introduc|available|drop|older|previous|legacy|last |until|before|no longer|if you|\bfor ({names})"),
    ]
    .map(|pattern| Pattern::new(&pattern))
});

pub fn find(parts: &Parts<'_>) -> Proposals {
    let mut proposals = Proposals::new();
    for manifest in parts.maintained_manifests() {
        let (dir, language) = (path::parent(&manifest.path), manifest.planning().runtime);
        let files =
            ["README.md", "CONTRIBUTING.md", "Dockerfile"].map(|name| path::join(dir, name));
        for file in files.iter().filter(|file| parts.is_maintained(file)) {
            let proposal = inspect(parts, file, manifest);
            proposals.extend(proposal.map(|proposal| (format!("{file}\0{language}"), proposal)));
        }
    }
    proposals
}

fn inspect(parts: &Parts<'_>, file: &str, manifest: &Manifest) -> Option<Proposal> {
    let (minimum, language) = (manifest.runtime.as_ref()?, manifest.planning().runtime);
    let manifest = &manifest.path;
    let (version, [in_prose, is_history]) = (&minimum.version, &*PROSE);
    let is_image = file.ends_with("Dockerfile");
    let in_image = pattern!(r"\AFROM (?:--\S+ )?([a-z]+?)(?:lang)?:(\d[\d.]*)");
    let claim = if is_image { in_image } else { in_prose };
    let is_requirement = pattern!(
        r"(?i)requir|need|minimum|at least|or (higher|later|newer|above)|\d\+|>=|\A\s*[-*] [^ ]+ v?[\d.]+\s*\z"
    );
    let least = numbers(version);
    let is_older = |[_, name, stated]: [&str; 3]| {
        let stated = numbers(stated);
        name.eq_ignore_ascii_case(language) && stated.len() >= least.len() && stated < least
    };
    let text = parts.survey.files.text(file)?;
    let notes: Vec<(u32, String)> = ((1..).zip(text.lines()))
        .filter(|(_, line)| claim.first(line).is_some_and(is_older))
        .filter(|(_, line)| is_image || (is_requirement.is_in(line) && !is_history.is_in(line)))
        .map(|(line, _)| (line, format!("is older than {language} {version}")))
        .collect();
    if notes.is_empty() {
        return None;
    }
    let places = notes.len();
    let mut evidence = parts.survey.quote(file, notes);
    evidence.extend(parts.survey.quote(manifest, [(minimum.line, "is the least that is allowed")]));
    Some(Proposal {
        work_type: WorkType::Repair,
        impact: if file.ends_with("CONTRIBUTING.md") { Impact::Maintainers } else { Impact::Users },
        title: format!("Name {language} {version} in {file}, as {} does", path::name(manifest)),
        commit_type: if is_image { "build" } else { "docs" },
        why: format!("{file} names a version of {language} that {manifest} does not allow."),
        instructions: format!(
            "`{manifest}` needs {language} {version} or later. Make each line of `{file}` in the evidence agree."
        ),
        evidence,
        write: vec![file.to_owned()],
        non_goals: vec!["Changing the manifest."],
        real_problem: Rating::new(
            2,
            "The two files disagree; nothing was built with the older version.",
        ),
        user_value: Rating::new(2, "Whoever uses that version meets an error."),
        reach: if is_image { Reach::Tooling } else { Reach::Prose },
        scope: scope_of_places(places),
    })
}
