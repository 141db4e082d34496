//! A test that was switched off for a while, and left so.

use super::*;

const TEMPORARY: [&str; 9] = [
    "re-enable",
    "reenable",
    "unskip",
    "un-skip",
    "for now",
    "temporar",
    "fixme",
    "fix this",
    "fix me",
];
/// Reasons that one passing run here would not answer.
const LASTING: [&str; 27] = [
    "http",
    "upstream",
    "block",
    "flak",
    "random",
    "intermittent",
    "sporadic",
    "sometimes",
    "occasional",
    "unstable",
    "determinis",
    " race",
    "linux",
    "ubuntu",
    "slow",
    "bench",
    "perf",
    "manual",
    "network",
    "windows",
    "macos",
    " ci",
    "hang",
    "timeout",
    "implement",
    "support",
    "yet",
];

pub fn inspect(survey: &Survey<'_>, file: &Parsed) -> Option<Proposal> {
    let hits: Vec<_> = (file.facts.code.idle_tests.skipped.iter())
        .filter(|hit| {
            // The test's own name is no reason.
            let reason: String = hit.note.rsplitn(2, &hit.test.name).collect();
            says(&reason, &TEMPORARY) && !says(&reason, &LASTING)
        })
        .collect();
    let first = hits.first().filter(|_| holds_tests(survey, file))?;
    let notes = hits.iter().flat_map(|hit| {
        let promise = hit.note.lines().position(|line| says(line, &TEMPORARY));
        let promise = hit.note_line + promise.unwrap_or_default() as u32;
        let skip = format!("skips `{}` on every machine", excerpt(&hit.test.name, 60));
        let note = (promise != hit.line).then(|| (promise, "calls it temporary".to_owned()));
        [(hit.line, skip)].into_iter().chain(note)
    });
    let noun = if hits.len() == 1 { "test" } else { "tests" };
    Some(Proposal {
        work_type: WorkType::Hardening,
        impact: Impact::Maintainers,
        title: format!("Re-enable the skipped {noun} in {}", file.label()),
        commit_type: "test",
        why: format!(
            "`{}` was switched off for the time being and still is, so nothing guards what it covers.",
            excerpt(&first.test.name, 60)
        ),
        instructions: format!(
            "`{}` skips tests under a note that calls the skip temporary; the evidence lists \
             them. Remove the skip and its note, and run the test. If it fails only because it \
             has fallen behind the code, bring it up to date. If the reason for the skip still \
             holds, change nothing, report that you are blocked, and quote the failure.",
            file.path
        ),
        evidence: survey.quote(&file.path, notes),
        write: survey.with_snapshots(&file.path),
        non_goals: vec![
            "Changing the code under test.",
            "Deleting or weakening the test, or only rewording the note.",
        ],
        real_problem: Rating::new(2, "Its own note asks for it back; it has not been run."),
        user_value: Rating::new(1, "A case that looks tested is not."),
        reach: Reach::Tests,
        scope: scope_of_places(hits.len()),
    })
}
