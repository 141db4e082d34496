//! Python calls `requests` with no timeout, and so may wait for ever.

use super::*;

pub struct EndlessRequest;

impl Detector for EndlessRequest {
    fn name(&self) -> &'static str {
        "endless_request"
    }

    fn find(&self, parts: &Parts<'_>) -> Leads {
        (parts.all.values())
            .filter_map(|part| Some((part.dir.to_owned(), inspect(parts, part)?)))
            .collect()
    }
}

fn inspect(parts: &Parts<'_>, part: &Part<'_>) -> Option<Lead> {
    let hits = part.diagnostics(|kind| (kind == DiagnosticKind::NoTimeout).then_some(()));
    let (first, _) = hits.first()?;
    let evidence = hits.iter().flat_map(|(file, calls)| {
        let notes = calls.iter().map(|(line, ())| (*line, "has no `timeout`".to_owned()));
        parts.survey.quote(&file.path, notes)
    });
    let place = place_of(&first.path, hits.len());
    let proposal = Proposal {
        work_type: WorkType::Hardening,
        title: format!("Give the HTTP requests in {place} a timeout"),
        commit_type: "fix",
        why: format!("`requests` has no timeout of its own, so a server that goes silent hangs the code in {place} for ever."),
        instructions: "Give each call in the evidence a `timeout` that suits what it waits for; a long poll needs \
             more than its own wait. Where the code handles other failures of the request, handle this one too."
            .into(),
        evidence: evidence.collect(),
        write: boundary(hits.iter().flat_map(|(file, _)| parts.survey.with_tests(&file.path))),
        non_goals: vec!["Adding retries, or changing the HTTP library.".into()],
    };
    Some(Lead {
        proposal,
        real_problem: Rating::new(2, "The call sets none; no hang is known."),
        user_value: Rating::new(2, "Users meet a hang in place of an error."),
        reach: Reach::Code,
        places: hits.iter().map(|(_, calls)| calls.len()).sum(),
    })
}
