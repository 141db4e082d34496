//! Where a run stands, in the shape that scripts rely on.

use std::path::PathBuf;

use serde::Serialize;

use super::{Phase, Run, Side, Status, Step};
use crate::contract::{Code, ContractId, Finding};
use crate::sys::ObjectId;

#[derive(Debug, Clone, Serialize)]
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
    pub repairs: u32,
    pub tokens: u64,
    pub findings: Vec<Finding>,
    /// The command that goes on from here.
    pub next: Option<String>,
}

/// What an outcome comes to for whoever asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Waiting,
}

impl Run {
    pub fn report(&self) -> Report {
        let (state, contract, status) = (&self.state, &self.filed.contract, self.status());
        Report {
            id: self.id().clone(),
            title: Some(contract.task.title.clone()),
            project: Some(contract.project.id.clone()),
            phase: state.phase,
            status,
            workspace: state
                .is_prepared()
                .then(|| self.project_in(Side::Workspace)),
            branch: (state.commit.is_some() || state.is_open()).then(|| self.branch()),
            record: self.record(),
            commit: state.commit.as_ref().map(|commit| commit.id.clone()),
            merged_into: state.merged_into.clone(),
            repairs: state.repairs,
            tokens: state.tokens(),
            findings: if status == Status::Stopped {
                Vec::new()
            } else {
                state.findings.clone()
            },
            next: self.way_on(status),
        }
    }

    fn way_on(&self, status: Status) -> Option<String> {
        let id = self.id().short();
        Some(match (status, self.state.phase) {
            (Status::Completed | Status::Stopped, _) => return None,
            (Status::Failed, _) => format!("selfdex plan --from {id}"),
            (Status::Blocked | Status::Interrupted, _) => format!("selfdex resume {id}"),
            (_, Phase::Planned) => self.filed.contract.approve_command(),
            (_, Phase::Approved) => format!("selfdex run {id}"),
            _ if self.state.at_rest.is_none() => format!("selfdex status {id} --wait"),
            _ if self.state.next == Step::Gate
                || self
                    .state
                    .findings
                    .iter()
                    .any(|it| it.code == Code::CommitFailed) =>
            {
                format!("selfdex gate {id}")
            }
            _ => format!("selfdex verify {id}"),
        })
    }
}

impl Report {
    /// For a contract whose file cannot be trusted, and of which nothing else is said.
    pub fn changed(id: ContractId, message: &str) -> Self {
        Self {
            id,
            title: None,
            project: None,
            phase: Phase::Planned,
            status: Status::Open,
            workspace: None,
            branch: None,
            record: None,
            commit: None,
            merged_into: None,
            repairs: 0,
            tokens: 0,
            findings: vec![Finding::new(Code::ContractChanged, message)],
            next: Some("selfdex plan".to_owned()),
        }
    }

    /// Reports findings that are about this command, not the run, and so are not journaled.
    pub fn refused(mut self, findings: Vec<Finding>) -> Self {
        self.findings = findings;
        self
    }

    pub fn answer(&self) -> Answer {
        let has = |code: Code| self.findings.iter().any(|finding| finding.code == code);
        if has(Code::NotApproved) || (self.phase == Phase::Planned && !has(Code::ContractChanged)) {
            Answer::Waiting
        } else if self.findings.is_empty()
            && !matches!(
                self.status,
                Status::Failed | Status::Blocked | Status::Interrupted
            )
        {
            Answer::Yes
        } else {
            Answer::No
        }
    }
}
