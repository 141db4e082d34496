//! Where a run stands, and the evidence it has gathered.

use super::contract;
use super::page::{Line, Page};
use crate::contract::{Agent, Code, Contract, Finding, Proof};
use crate::run::{NextStep, Phase, Report, Round, Run, Status};
use crate::store::LatestRun;
use crate::sys::text;
use crate::verify::ChangedFile;
use crate::verify::checks::Outcome;

const MAX_LISTED: usize = 40;
const DETAIL_LINES: usize = 15;

/// The answer of a command that moves a run.
pub fn outcome(report: &Report) -> Page {
    let mut page = standing(report);
    page.append(next_step(report));
    page
}

/// What to do next, the latest evidence, and then the contract.
pub fn details(run: &Run) -> Page {
    let (report, terms) = (run.report(), &run.stored.contract);
    let mut page = standing(&report);
    page.code("Project", [run.stored.project_dir.display()])
        .field("Ended", run.state.stop_reason.clone().map(Line::Prose))
        .append(next_step(&report));
    if let Some(round) = run.state.rounds.last() {
        page.gap().title("Last verification").append(evidence(terms, round));
    }
    page.gap().title("Contract").append(contract::task(terms)).append(contract::terms(terms));
    page
}

pub fn overview(open: &[Report], latest: Option<&LatestRun>, unreadable: &[String]) -> Page {
    let mut page = Page::default();
    if open.is_empty() {
        page.title("No run is open").code("Next", ["selfdex plan"]);
    }
    for report in open {
        page.gap()
            .append(standing(report))
            .field("Project", report.project.clone().map(Line::Prose))
            .code("Next", &report.next);
    }
    if let Some(LatestRun { summary: Some(title), status: Some(status), artifact_path, .. }) =
        latest
    {
        page.gap().field(
            "Last closed",
            [Line::Prose(format!("{title} ({status})"))]
                .into_iter()
                .chain(artifact_path.clone().map(Line::Code)),
        );
    }
    page.gap().field("Unreadable", unreadable.iter().cloned().map(Line::Alert));
    page
}

pub(super) fn standing(report: &Report) -> Page {
    let state = match (report.status, report.phase) {
        (Status::Open, Phase::Planned) => "waiting for approval".to_owned(),
        (Status::Open, Phase::Ready) => "ready for the gate".to_owned(),
        (Status::Open, _) if report.next_step == Some(NextStep::Verify) => {
            "waiting for your edits".to_owned()
        }
        (Status::Open, phase) => phase.to_string(),
        (status, Phase::Closed) => status.to_string(),
        (status, phase) => format!("{status} while {phase}"),
    };
    let mut facts = vec![format!("{} is {state}", report.id.short())];
    facts.extend((report.repairs > 0).then(|| text::count(report.repairs as usize, "repair")));
    facts.extend((report.tokens > 0).then(|| format!("{} tokens", report.tokens)));
    let mut page = Page::default();
    page.title(report.title.as_deref().unwrap_or("Unknown contract"))
        .prose("Run", facts.join(", "))
        .append(super::slices::standing(&report.slices));
    page
}

fn next_step(report: &Report) -> Page {
    let mut page = findings(&report.findings);
    if let Some(failure) = &report.failure {
        let lines = [&failure.error].into_iter().chain(&failure.next_step);
        page.field("Error", lines.cloned().map(Line::Alert));
    }
    if let (Some(commit), Some(branch)) = (&report.commit, &report.branch) {
        let merged = report
            .merged_into
            .as_ref()
            .map(|into| format!(", merged into {into}"))
            .unwrap_or_default();
        page.code("Commit", [format!("{} on {branch}{merged}", commit.short())]);
    }
    page.code("Pushed to", &report.pushed_to).code("PR", &report.pull_request);
    if let Some(ci) = &report.ci {
        page.append(super::ci::standing(ci));
    }
    page.code(
        "Workspace",
        report.workspace.iter().filter(|_| report.commit.is_none()).map(|dir| dir.display()),
    );
    page.code("Record", report.record.iter().map(|record| record.display()))
        .code("Next", &report.next)
        .field("Next task", report.next_candidate.clone().map(Line::Prose));
    let (id, found) = (report.id.short(), &report.findings);
    if found.iter().any(|finding| finding.code == Code::OutOfBoundary) {
        page.code("Or widen it", [format!("selfdex plan --from {id} --write PATH")]);
    } else if found.iter().any(|finding| finding.code == Code::TestWeakened) {
        page.code("Or allow it", [format!("selfdex plan --from {id} --allow tests")]);
    } else if !found.is_empty() && found.iter().all(|finding| finding.code == Code::ReviewFailed) {
        page.code("Or overrule", [format!("selfdex gate {id} --waive WHY")]);
    } else if report.next_step == Some(NextStep::Push) && report.phase == Phase::Committed {
        page.code("Or end here", [format!("selfdex cancel {id}")]);
    }
    page
}

fn findings(findings: &[Finding]) -> Page {
    let lines = findings.iter().take(MAX_LISTED).flat_map(|finding| {
        let detail = text::tail(finding.detail.as_deref().unwrap_or_default(), DETAIL_LINES);
        let quoted: Vec<Line> = detail.lines().map(|line| Line::Quote(line.to_owned())).collect();
        [Line::Alert(finding.to_string())].into_iter().chain(quoted)
    });
    let mut page = Page::default();
    page.field("Findings", lines.chain(more(findings.len())));
    page
}

pub(super) fn evidence(contract: &Contract, round: &Round) -> Page {
    let (seen, mut page) = (&round.verification, Page::default());
    // Never cut short: the person is about to commit these.
    page.code("Changed", seen.changes.iter().map(changed));
    page.field(
        "Left out",
        seen.left_out.iter().map(|path| Line::Alert(format!("{path}, which git ignores"))),
    );
    let notices = seen.notices.iter().take(MAX_LISTED);
    page.field(
        "Warnings",
        notices.map(|notice| Line::Alert(notice.to_string())).chain(more(seen.notices.len())),
    );
    page.field(
        "Checks",
        seen.checks.iter().map(|check| {
            let line = format!("{}: {}", check.execution.command, check.verdict());
            if check.outcome == Outcome::Passed { Line::Prose(line) } else { Line::Alert(line) }
        }),
    );
    if contract.checks.is_empty() {
        page.field("Checks", [Line::Alert("None: no test was run on this change.".to_owned())]);
    }
    let failing = Vec::from_iter(seen.old_failures());
    page.field("Still fails", listed(&failing)).field("Not run", listed(&seen.not_run));
    page.field(
        "Proof",
        seen.proof.clone().filter(|_| contract.proof != Proof::Checks).map(Line::Prose),
    );

    let mut reviews = Vec::new();
    for (name, review) in
        round.answered().filter_map(|turn| Some((&turn.reviewer, turn.review.as_ref()?)))
    {
        reviews.push(Line::Prose(format!("{name}: {}. {}", review.verdict, review.summary)));
        if review.special_cases_tests.is_none() {
            reviews.push(Line::Alert(format!(
                "{name} did not say whether the change special-cases the tests"
            )));
        }
    }
    let points = round.points();
    reviews.extend(points.iter().take(MAX_LISTED).map(super::review::in_brief));
    reviews.extend(more(points.len()));
    if contract.reviewers.contains(&Agent::Manual) {
        reviews.push(Line::Prose("manual: yours, at the gate".to_owned()));
    }
    page.field("Review", reviews);
    if let Some(screening) = &round.screening {
        page.append(super::review::context(&screening.memory, &screening.unshown));
    }
    page
}

fn changed(file: &ChangedFile) -> String {
    let from = file.renamed_from.as_ref().map(|from| format!(" from {from}")).unwrap_or_default();
    format!("{} ({}{from}, +{} -{})", file.path, file.kind, file.added, file.removed)
}

fn listed(lines: &[String]) -> impl Iterator<Item = Line> {
    let shown = lines.iter().take(MAX_LISTED).map(|line| Line::Alert(text::one_line(line)));
    shown.chain(more(lines.len()))
}

fn more(count: usize) -> Option<Line> {
    (count > MAX_LISTED)
        .then(|| Line::Prose(format!("and {} more, in the record", count - MAX_LISTED)))
}
