//! A web app dumps values to its log or to the browser's console.

use super::*;
use crate::analysis::app::Print;
use crate::lang::page;

pub fn find(parts: &Parts<'_>) -> Proposals {
    (parts.all.values().filter(|part| part.is_web_app()))
        .flat_map(|part| [true, false].map(|is_private| inspect(parts, part, is_private)))
        .flatten()
        .collect()
}

fn is_private(print: &Print) -> bool {
    pattern!(r"(?i)(token|passw(or)?d|secret|credentials?|api_?key|connection_?string|dsn|\.headers|cookies?)\z")
        .is_in(&print.value)
}

fn handles_requests(file: &Parsed) -> bool {
    !file.facts.app.routes.is_empty()
        || page::is_view(&file.path)
        || pattern!(r"(?i)(controller|handler|middleware|/api/|/actions/)").is_in(&file.path)
}

fn is_called(parts: &Parts<'_>, part: &Part<'_>, name: &str) -> bool {
    parts.survey.occurrences(&[name], &part.paths()).is_none_or(|uses| uses[0] > 1)
}

/// Secrets are a task of their own, since they should not wait for the rest.
fn inspect(parts: &Parts<'_>, part: &Part<'_>, private: bool) -> Option<(String, Proposal)> {
    let hits: Vec<(&Parsed, Vec<&Print>)> = (part.files.iter())
        .filter(|file| !file.facts.app.prints.is_empty() && !is_helper_script(&file.path))
        .filter(|file| !file.path.contains("logg") && (private || handles_requests(file)))
        // What a script prints is for the person who runs it.
        .filter(|file| !file.facts.app.is_command || !file.facts.app.routes.is_empty())
        .map(|&file| {
            let runs = |print: &&Print| {
                print.function.as_ref().is_none_or(|name| is_called(parts, part, name))
            };
            let prints = file.facts.app.prints.iter().filter(|print| is_private(print) == private);
            (file, Vec::from_iter(prints.filter(runs)))
        })
        .filter(|(_, prints)| !prints.is_empty())
        .collect();
    let (first, _) = hits.first()?;
    let prints = || hits.iter().flat_map(|(_, prints)| prints);
    let evidence = (hits.iter().take(MAX_QUOTED_FILES)).flat_map(|(file, prints)| {
        let notes = prints
            .iter()
            .map(|print| (print.line, format!("dumps `{}` each time it runs", print.value)));
        parts.survey.quote(&file.path, notes)
    });
    let values = name_list(prints().map(|print| &print.value));
    let place = place_of(&first.path, hits.len());
    let (work_type, commit_type, title) = if private {
        (WorkType::Hardening, "fix", format!("Stop printing {values} in {place}"))
    } else {
        (WorkType::Improvement, "chore", format!("Remove the debug prints in {place}"))
    };
    let proposal = Proposal {
        work_type,
        impact: if private { Impact::Users } else { Impact::Tidy },
        title,
        commit_type,
        why: format!("The app dumps {values} to the log or the console while it serves users."),
        instructions: "Remove each print in the evidence, and whatever was there only to feed it. Where one \
             is the only record of a failure, report that as the project reports others, without private data."
            .into(),
        evidence: evidence.collect(),
        write: unique(hits.iter().map(|(file, _)| &file.path)),
        non_goals: vec!["Adding a logging library, or changing other messages."],
        real_problem: Rating::new(2, "A bare value is printed in code that serves users."),
        user_value: if private {
            Rating::new(3, "Whoever reads the log gets a credential.")
        } else {
            Rating::new(1, "The log fills with users' data, and hides what matters.")
        },
        reach: Reach::Code,
        scope: scope_of_places(prints().count()),
    };
    Some((format!("{}\0{private}", part.dir), proposal))
}
