//! Where a run stands, in the shape that scripts rely on.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    GateRequest, HuntOutcome, Phase, Run, SliceReport, Stage, Status, Step, background, revise,
};
use crate::contract::{Code, ContractId, Finding, Needs, secret};
use crate::github::Ci;
use crate::run::slices::standing;
use crate::store::{ContractChanged, Whereabouts};
use crate::sys::{ObjectId, Problem};
use crate::verify::Notice;
use crate::verify::baseline::OTHER_CHECK;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Report {
    pub id: ContractId,
    pub title: Option<String>,
    pub project: Option<String>,
    pub phase: Phase,
    pub status: Status,
    pub workspace: Option<PathBuf>,
    pub branch: Option<String>,
    pub record: Option<PathBuf>,
    pub commit: Option<ObjectId>,
    pub merged_into: Option<String>,
    /// As `remote/branch`, once `commit` is there.
    pub pushed_to: Option<String>,
    pub pull_request: Option<String>,
    pub ci: Option<Ci>,
    /// What the plan ranked next, once this task is done.
    pub next_candidate: Option<String>,
    pub repairs: u32,
    pub tokens: u64,
    pub findings: Vec<Finding>,
    /// What a wider contract would have to grant, by the worker's word or by its edits.
    #[serde(skip_serializing_if = "Needs::is_empty")]
    pub needs: Needs,
    /// What the worker asks. `revise` answers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// What does not block, but a person should look at.
    pub notices: Vec<Notice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slices: Vec<SliceReport>,
    #[serde(flatten)]
    pub hunt: Option<HuntOutcome>,
    /// Why the run has closed.
    pub stop_reason: Option<String>,
    /// The command that goes on from here.
    pub next: Option<String>,
    #[serde(skip)]
    pub next_step: Option<NextStep>,
    /// Why a job in the background left the run interrupted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NextStep {
    Plan,
    PlanFrom,
    Hunt,
    Approve,
    Run,
    Resume,
    /// The worker has asked something, or has given up.
    Revise,
    Wait,
    Verify,
    Gate,
    /// The gate again, for the push or the pull request.
    Push,
    Ci,
}

/// Why a command could not run.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub error: String,
    pub next_step: Option<String>,
}

impl From<&anyhow::Error> for Failure {
    fn from(error: &anyhow::Error) -> Self {
        Self {
            error: secret::mask(&format!("{error:#}")),
            next_step: Problem::next_step_of(error).map(str::to_owned),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.next_step {
            Some(next_step) => write!(f, "{}. {next_step}", self.error),
            None => f.write_str(&self.error),
        }
    }
}

/// What an outcome comes to for whoever asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Waiting,
    /// A job that did not complete. What it found before that is still reported.
    CouldNot,
}

pub(super) fn of(run: &Run) -> Report {
    let (state, contract, status) = (&run.state, &run.stored.contract, run.status());
    let next_step = next_step(run);
    let notices = state.rounds.last().map(|round| round.verification.notices.clone());
    let push = state.delivery.pushes.last().filter(|_| state.is_pushed());
    Report {
        id: run.id().clone(),
        title: Some(contract.task.title.clone()),
        project: Some(contract.project.id.clone()),
        phase: state.stage.phase(),
        status,
        workspace: state.is_prepared().then(|| run.trees().project_in_workspace()),
        branch: (state.commit.is_some() || (state.is_open() && contract.hunt.is_none()))
            .then(|| run.branch()),
        record: run.record(),
        commit: state.commit.as_ref().map(|commit| commit.id.clone()),
        merged_into: state.merged_into.clone(),
        pushed_to: push.map(|push| format!("{}/{}", push.remote, push.branch)),
        pull_request: state.delivery.pull_request.as_ref().map(|pull| pull.url.clone()),
        ci: push.and_then(|push| push.ci.clone()),
        next_candidate: (run.stored.next_candidate.clone()).filter(|_| status == Status::Completed),
        repairs: state.repairs,
        tokens: state.tokens(),
        slices: standing::slice_reports(run),
        hunt: HuntOutcome::of(run),
        stop_reason: state.stop_reason.clone().filter(|_| state.stage.is_closed()),
        findings: if status == Status::Stopped { Vec::new() } else { state.findings.clone() },
        needs: run.needs(),
        question: run.question(),
        notices: notices.unwrap_or_default(),
        next: next_step.map(|next_step| command_for(run, next_step)),
        next_step,
        failure: (status == Status::Interrupted)
            .then(|| background::background_failure(run))
            .flatten(),
    }
}

fn next_step(run: &Run) -> Option<NextStep> {
    let (delivery, hunted) = (&run.state.delivery, run.state.hunt.conclusion.as_ref());
    let commit_failed = run.state.findings.iter().any(|finding| finding.code == Code::CommitFailed);
    Some(match run.state.stage {
        Stage::Closed { .. } if hunted.is_some_and(|found| !found.bugs.is_empty()) => {
            NextStep::Plan
        }
        Stage::Closed { status: Status::Failed, .. } => NextStep::PlanFrom,
        Stage::Closed { .. } if hunted.is_some() => NextStep::Hunt,
        Stage::Closed { .. } => return None,
        Stage::Planned => NextStep::Approve,
        Stage::Approved => NextStep::Run,
        Stage::Running(_) | Stage::Delivering if run.is_held() => NextStep::Wait,
        Stage::Blocked(_) if !wanted_flags(run).is_empty() => NextStep::PlanFrom,
        _ if !revise::queued(run).is_empty() => NextStep::Resume,
        Stage::Blocked(_) if run.blocked_report().is_some() => NextStep::Revise,
        Stage::Running(_) | Stage::Delivering | Stage::Blocked(_) => NextStep::Resume,
        Stage::HandedOver(_) if commit_failed => NextStep::Gate,
        Stage::HandedOver(_) => NextStep::Verify,
        Stage::Ready => NextStep::Gate,
        Stage::Committed => NextStep::Push,
        Stage::Pushed if delivery.lacks_pull_request() => NextStep::Push,
        Stage::Pushed if delivery.is_fixable() => NextStep::Resume,
        Stage::Pushed => NextStep::Ci,
    })
}

/// The flags of a new contract that would get past what stopped the run, each after a space.
fn wanted_flags(run: &Run) -> String {
    let flags = match run.state.stage.step() {
        _ if !run.state.wanted_flags.is_empty() => run.state.wanted_flags.clone(),
        Step::Carry
            if run.state.findings.iter().any(|found| found.code == Code::BaselineFailed) =>
        {
            vec![OTHER_CHECK.to_owned()]
        }
        _ => run.needs().flags(),
    };
    flags.iter().flat_map(|flag| [" ", flag]).collect()
}

fn command_for(run: &Run, next_step: NextStep) -> String {
    let id = run.id().short();
    match next_step {
        NextStep::Plan => whereabouts(run).command("plan"),
        NextStep::Hunt => whereabouts(run).command("hunt"),
        NextStep::PlanFrom => format!("selfdex plan --from {id}{}", wanted_flags(run)),
        NextStep::Approve => run.stored.contract.approve_command(),
        NextStep::Run => format!("selfdex run {id}"),
        NextStep::Resume => format!("selfdex resume {id}"),
        NextStep::Wait => format!("selfdex status {id} --wait"),
        NextStep::Revise => format!("selfdex revise {id}"),
        // Verifying the same edits would meet the same refusal.
        NextStep::Verify if !run.needs().is_empty() => command_for(run, NextStep::PlanFrom),
        NextStep::Verify => format!("selfdex verify {id}"),
        NextStep::Gate | NextStep::Push => {
            GateRequest::along(run.state.delivery.route.as_ref()).command(run.id())
        }
        NextStep::Ci => format!("selfdex ci {id} --wait"),
    }
}

fn whereabouts(run: &Run) -> Whereabouts {
    let root = run.state.opening.as_ref().map_or(&run.stored.root, |opening| &opening.root);
    Whereabouts {
        project_dir: Some(run.stored.project_dir.clone()),
        root: (root != run.home.dir()).then(|| root.clone()),
    }
}

impl Report {
    /// The report on a contract whose file was edited. It repeats nothing from that file.
    pub fn changed(changed: &ContractChanged) -> Self {
        Self {
            id: changed.0.clone(),
            title: None,
            project: None,
            phase: Phase::Planned,
            status: Status::Open,
            workspace: None,
            branch: None,
            record: None,
            commit: None,
            merged_into: None,
            pushed_to: None,
            pull_request: None,
            ci: None,
            next_candidate: None,
            repairs: 0,
            tokens: 0,
            slices: Vec::new(),
            hunt: None,
            stop_reason: None,
            needs: Needs::default(),
            question: None,
            notices: Vec::new(),
            findings: vec![Finding::new(Code::ContractChanged, changed.to_string())],
            next: Some("selfdex plan".to_owned()),
            next_step: Some(NextStep::Plan),
            failure: None,
        }
    }

    /// Reports findings that are about this command, not the run, and so are not journaled.
    pub fn refused(mut self, findings: Vec<Finding>) -> Self {
        if findings.iter().any(|finding| finding.code == Code::CiNotGreen) {
            self.next = Some(format!("selfdex run {} --despite-ci", self.id.short()));
        }
        Self { findings, ..self }
    }

    /// Adds a flag that the person gave, if the next command is one of those that take it.
    pub fn keeping(mut self, flag: &str, takers: &[NextStep]) -> Self {
        if self.next_step.is_some_and(|step| takers.contains(&step)) {
            self.next = self.next.map(|next| format!("{next} {flag}"));
        }
        self
    }

    /// If all that the command lacked was a person's consent, the next step is to give it again
    /// at their own terminal.
    pub fn or_at_the_terminal(self, command: String, step: NextStep) -> Self {
        let lacks_consent = self.phase != Phase::Planned
            && self.findings.iter().any(|finding| finding.code == Code::NotApproved);
        if lacks_consent {
            Self { next: Some(command), next_step: Some(step), ..self }
        } else {
            self
        }
    }

    pub fn answer(&self) -> Answer {
        let has = |code: Code| self.findings.iter().any(|finding| finding.code == code);
        let is_underway = matches!(self.next_step, Some(NextStep::Push | NextStep::Ci))
            && self.findings.is_empty();
        if is_underway
            || has(Code::NotApproved)
            || (self.phase == Phase::Planned && !has(Code::ContractChanged))
        {
            Answer::Waiting
        } else if self.findings.is_empty()
            && !matches!(self.status, Status::Failed | Status::Blocked | Status::Interrupted)
        {
            Answer::Yes
        } else {
            Answer::No
        }
    }
}
