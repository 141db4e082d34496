//! Where a run stands, and the evidence it has gathered.

use super::Overview;
use super::contract;
use super::page::{Line, Page};
use crate::contract::{Agent, Code, Contract, Finding, Proof};
use crate::review::{HistoryNote, HistoryNoteKind};
use crate::run::{Failure, NextStep, Phase, Report, Round, Run, Status};
use crate::store::LatestRun;
use crate::sys::text;
use crate::verify::ChangedFile;
use crate::verify::checks::Outcome;

const MAX_LISTED: usize = 40;
const DETAIL_LINES: usize = 15;

/// The answer of a command that moves a run.
pub fn outcome(report: &Report) -> Page {
    let is_unexplained = report.status == Status::Stopped || report.hunt.is_some();
    let ended = report.stop_reason.as_ref().filter(|_| is_unexplained);
    standing(report).list("Ended", ended).append(next_step(report))
}

/// What the agent says, what to do next, the latest evidence, and then the contract.
pub fn details(run: &Run) -> Page {
    let (report, terms) = (run.report(), &run.stored.contract);
    let verification = |round| Page::titled("Last verification").append(evidence(terms, round));
    standing(&report)
        .append(super::account::account(run))
        .code("Project", [run.stored.project_dir.display()])
        .list("Ended", &run.state.stop_reason)
        .append(next_step(&report))
        .sections(run.state.rounds.last().map(verification))
        .gap()
        .title("Contract")
        .append(contract::task(terms))
        .append(contract::terms(terms))
}

pub(super) fn overview(overview: &Overview) -> Page {
    let Overview { runs: open, latest_run: latest, unreadable, whereabouts, .. } = overview;
    let none = Page::titled("No run is open").code("Next", [whereabouts.command("plan")]);
    let run = |report| standing(report).list("Project", &report.project).code("Next", &report.next);
    let mut page =
        if open.is_empty() { none } else { Page::default().sections(open.iter().map(run)) };
    if let Some(LatestRun { summary: Some(title), status: Some(status), artifact_path, .. }) =
        latest
    {
        let lines = [Line::Prose(format!("{title} ({status})"))].into_iter();
        page = page.gap().field("Last closed", lines.chain(artifact_path.iter().map(Line::code)));
    }
    page.gap().alerts("Unreadable", unreadable)
}

pub(super) fn standing(report: &Report) -> Page {
    let state = match (report.status, report.phase) {
        (Status::Open, Phase::Planned) => "waiting for approval".to_owned(),
        (Status::Open, Phase::Approved) if report.next_step == Some(NextStep::Wait) => {
            "queued".to_owned()
        }
        (Status::Open, Phase::Ready) => "ready for the gate".to_owned(),
        (Status::Open, _) if report.next_step == Some(NextStep::Verify) => {
            "waiting for your edits".to_owned()
        }
        (Status::Blocked, _) if report.question.is_some() => "waiting for your answer".to_owned(),
        (Status::Open, phase) => phase.to_string(),
        (status, Phase::Closed) => status.to_string(),
        (status, phase) => format!("{status} while {phase}"),
    };
    let mut facts = vec![format!("{} is {state}", report.id.short())];
    facts.extend((report.repairs > 0).then(|| text::count(report.repairs as usize, "repair")));
    facts.extend((report.tokens > 0).then(|| format!("{} tokens", report.tokens)));
    Page::titled(report.title.as_deref().unwrap_or("Unknown contract"))
        .prose("Run", facts.join(", "))
        .field("Slices", super::slices::standing(&report.slices))
}

/// The cause, and then any next step.
pub fn failure(failure: &Failure) -> impl Iterator<Item = &str> {
    [failure.error.as_str()].into_iter().chain(failure.next_step.as_deref())
}

fn next_step(report: &Report) -> Page {
    let merged =
        report.merged_into.as_ref().map(|into| format!(", merged into {into}")).unwrap_or_default();
    let commit = report.commit.as_ref().zip(report.branch.as_ref());
    let commit = commit.map(|(commit, branch)| format!("{} on {branch}{merged}", commit.short()));
    let workspace = report
        .workspace
        .as_ref()
        .filter(|_| report.commit.is_none() && report.status != Status::Completed);
    let page = Page::default()
        .append(report.hunt.as_ref().map(super::hunt::outcome).unwrap_or_default())
        .field("Findings", findings(&report.findings))
        .alerts("Needs", (!report.needs.is_empty()).then(|| report.needs.in_words()))
        .alerts("Error", report.failure.iter().flat_map(failure))
        .code("Commit", commit)
        .code("Pushed to", &report.pushed_to)
        .code("PR", &report.pull_request)
        .append(report.ci.as_ref().map(super::ci::standing).unwrap_or_default())
        .code("Workspace", workspace.map(|dir| dir.display()))
        .code("Record", report.record.iter().map(|record| record.display()))
        .code("Next", &report.next)
        .list("Next task", &report.next_candidate);
    let is_only_on_its_branch =
        report.merged_into.is_none() && report.pushed_to.is_none() && report.findings.is_empty();
    let (id, found) = (report.id.short(), &report.findings);
    if !report.needs.is_empty() && report.next_step == Some(NextStep::Verify) {
        page.prose("Or", format!("undo those edits, then `selfdex verify {id}`"))
    } else if !report.needs.is_empty() && report.status == Status::Blocked {
        page.prose("Or", format!("at a terminal, `selfdex resume {id}` asks you and goes on"))
    } else if found.iter().any(|finding| finding.code == Code::TestWeakened) {
        page.code("Or allow it", [format!("selfdex plan --from {id} --allow tests")])
    } else if !found.is_empty() && found.iter().all(|finding| finding.code == Code::ReviewFailed) {
        page.code("Or overrule", [format!("selfdex gate {id} --waive WHY")])
    } else if report.status == Status::Failed && report.workspace.is_some() && report.hunt.is_none()
    {
        page.prose("Or", format!("tell the worker what to do, with `selfdex revise {id} \"…\"`"))
    } else if report.next_step == Some(NextStep::Push) && report.phase == Phase::Committed {
        page.code("Or end here", [format!("selfdex cancel {id}")])
    } else if report.status == Status::Completed && report.commit.is_some() && is_only_on_its_branch
    {
        page.code("To merge", [format!("selfdex gate {id} --merge")])
    } else {
        page
    }
}

fn findings(findings: &[Finding]) -> impl Iterator<Item = Line> {
    let lines = findings.iter().take(MAX_LISTED).flat_map(|finding| {
        let detail = text::tail(finding.detail.as_deref().unwrap_or_default(), DETAIL_LINES);
        Line::alert(finding).quoting(&detail)
    });
    lines.chain(more(findings.len()))
}

pub(super) fn evidence(contract: &Contract, round: &Round) -> Page {
    let seen = &round.verification;
    let notices = seen.notices.iter().take(MAX_LISTED).map(Line::alert);
    let checks = seen.checks.iter().map(|check| {
        let line = format!("{}: {}", check.execution.command, check.verdict());
        Line::alert_if(check.outcome != Outcome::Passed, line)
    });
    let context = round.screening.as_ref().map(|found| {
        let warnings = found.memory.iter().filter(|note| is_warning(note)).cloned();
        super::review::context(&Vec::from_iter(warnings), &found.unshown)
    });
    Page::default()
        // This list is never cut short, since the person is about to commit these files.
        .code("Changed", seen.changes.iter().map(changed))
        .field("Checks", checks)
        .alerts(
            "Checks",
            contract.checks.is_empty().then_some("None: no test was run on this change."),
        )
        .field("Still fails", bullets(&Vec::from_iter(seen.old_failures())))
        .field("Not run", bullets(&seen.not_run))
        .list("Proof", seen.proof.as_ref().filter(|_| contract.proof != Proof::Checks))
        .field("Review", reviews(contract, round))
        .alerts("Left out", seen.left_out.iter().map(|path| format!("{path}, which git ignores")))
        .field("Warnings", notices.chain(more(seen.notices.len())))
        .append(context.unwrap_or_default())
}

/// Reviewers get a file's earlier fixes and findings, which say nothing to a person about this change.
fn is_warning(note: &HistoryNote) -> bool {
    use HistoryNoteKind::{Companion, Postmortem, Revert};
    matches!(note.kind, Postmortem | Revert | Companion)
}

fn reviews(contract: &Contract, round: &Round) -> Vec<Line> {
    let mut lines = Vec::new();
    for turn in round.answered() {
        let (name, Some(review)) = (&turn.reviewer, &turn.review) else { continue };
        lines.push(Line::Prose(format!("{name}: {}. {}", review.verdict, review.summary)));
        if review.special_cases_tests.is_none() {
            let silence = format!("{name} did not say whether the change special-cases the tests");
            lines.push(Line::Alert(silence));
        }
    }
    let comments = round.points();
    lines.extend(comments.iter().take(MAX_LISTED).map(super::review::in_brief));
    lines.extend(more(comments.len()));
    if contract.reviewers.contains(&Agent::Manual) {
        lines.push(Line::prose("manual: yours, at the gate"));
    }
    lines
}

fn changed(file: &ChangedFile) -> String {
    let from = file.renamed_from.as_ref().map(|from| format!(" from {from}")).unwrap_or_default();
    format!("{} ({}{from}, +{} -{})", file.path, file.kind, file.added, file.removed)
}

fn bullets(lines: &[String]) -> impl Iterator<Item = Line> {
    let shown = lines.iter().take(MAX_LISTED).map(|line| Line::Alert(text::one_line(line)));
    shown.chain(more(lines.len()))
}

fn more(count: usize) -> Option<Line> {
    (count > MAX_LISTED)
        .then(|| Line::Prose(format!("and {} more, in the record", count - MAX_LISTED)))
}
