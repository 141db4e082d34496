//! A task that could be done, with its evidence and its scores.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rubric::{self, Dimensions, Rating, Reach, Reasons, Risk, Scores, Verdict};
use super::{Refutation, RefutationOutcome};
use crate::contract::{
    Basis, Evidence, Impact, Material, Origin, Proof, Subject, Task, WorkType, digest, secret,
};
use crate::store::Bug;
use crate::sys::text::{clip, one_line};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    /// Twelve hex digits, which stay the same when lines move or the problem is partly fixed.
    pub id: String,
    pub detector: String,
    pub basis: Basis,
    pub work_type: WorkType,
    pub impact: Impact,
    pub title: String,
    /// Why it matters, in one sentence.
    pub why: String,
    pub evidence: Vec<Evidence>,
    pub scores: Scores,
    pub reasons: Reasons,
    pub total: u8,
    pub verdict: Verdict,
    /// The attempt to refute what a detector found or a model proposed.
    pub refutation: Option<Refutation>,
    pub risk: Risk,
    /// What the agent is told to do.
    pub instructions: String,
    pub material: Option<Material>,
    pub write: Vec<String>,
    pub non_goals: Vec<String>,
    /// A Conventional Commit subject. The gate rewrites it in the style of the project's history.
    pub subject: String,
    /// What shows that it is done, unless a person names another proof.
    pub proof: Proof,
    /// The number of recent fix commits that changed the same file. It breaks ties.
    pub recent_fixes: u32,
    /// Why it is ranked below what its scores would earn.
    pub held_back: Option<String>,
    /// The candidates in a bundle of tidy items.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Candidate>,
    /// Whether it is ranked last, and listed only on request.
    #[serde(skip)]
    pub is_set_aside: bool,
    /// What a hunt reproduced, if this is such a finding.
    #[serde(skip)]
    pub bug: Option<Box<Bug>>,
    /// This is set only when several projects are ranked together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_id: Option<String>,
}

/// A task in words, with the ratings that only its source can give.
pub(super) struct Proposal {
    pub work_type: WorkType,
    pub impact: Impact,
    /// A short imperative line, which is also the commit's description.
    pub title: String,
    /// The Conventional Commit type.
    pub commit_type: &'static str,
    pub why: String,
    pub instructions: String,
    pub evidence: Vec<Evidence>,
    pub write: Vec<String>,
    pub non_goals: Vec<&'static str>,
    pub real_problem: Rating,
    pub user_value: Rating,
    pub reach: Reach,
    pub scope: Rating,
}

impl Candidate {
    /// `key` tells this candidate from the detector's others, in this scan and in later ones.
    pub(super) fn new(
        detector: &str,
        key: &str,
        proposal: Proposal,
        local_verifiability: Rating,
    ) -> Self {
        let ratings = Dimensions {
            real_problem: proposal.real_problem,
            user_value: proposal.user_value,
            local_verifiability,
            scope_smallness: proposal.scope,
            risk_reversibility: rubric::reversibility(proposal.reach, &proposal.write),
        };
        let scores = ratings.map(|rating| rating.score);
        // Secrets are masked, since proposals quote the project and are shown, stored and sent to a
        // model.
        let title = one_line(&secret::mask(&proposal.title));
        Self {
            id: id_of(detector, key),
            detector: detector.to_owned(),
            basis: Basis::Detected,
            work_type: proposal.work_type,
            impact: proposal.impact,
            subject: subject(proposal.commit_type, &title),
            title: clip(&title, 100).into_owned(),
            why: one_line(&secret::mask(&proposal.why)),
            evidence: proposal.evidence,
            scores,
            reasons: ratings.map(|rating| rating.reason.clone()),
            total: scores.total(),
            verdict: scores.verdict(),
            refutation: None,
            risk: scores.risk(),
            instructions: secret::mask(&proposal.instructions),
            material: None,
            write: proposal.write,
            non_goals: proposal.non_goals.into_iter().map(str::to_owned).collect(),
            proof: Proof::Checks,
            recent_fixes: 0,
            held_back: None,
            items: Vec::new(),
            is_set_aside: false,
            bug: None,
            project_id: None,
        }
    }

    /// A task that a person gave with `--task`, or queued in the campaign.
    pub fn requested(
        text: &str,
        work_type: WorkType,
        write: &[String],
        has_checks: bool,
        from_queue: bool,
    ) -> Self {
        let text = text.trim();
        let (detector, why) = if from_queue {
            (Origin::QUEUE, "A person queued it for the campaign.")
        } else {
            (Origin::TASK_FLAG, "A person asked for it.")
        };
        let reach = Reach::of(write);
        let proposal = Proposal {
            work_type,
            impact: impact_of(reach, work_type),
            title: text.lines().next().unwrap_or_default().to_owned(),
            commit_type: commit_type(reach, work_type),
            why: why.to_owned(),
            instructions: text.to_owned(),
            evidence: Vec::new(),
            write: write.to_vec(),
            non_goals: vec![Task::USUAL_NON_GOAL],
            real_problem: Rating::new(2, "A person vouches for it; no scan has confirmed it."),
            user_value: Rating::new(3, why),
            reach,
            scope: rubric::scope_of_boundary(write),
        };
        let verifiability = rubric::verifiability_by_checks(reach, has_checks);
        Self { basis: Basis::Requested, ..Self::new(detector, text, proposal, verifiability) }
    }

    pub(super) fn raise_user_value(&mut self, reason: &str) {
        if (1..3).contains(&self.scores.user_value) {
            self.scores.user_value += 1;
            self.reasons.user_value += &format!(" {reason}");
            self.judge();
        }
    }

    pub(super) fn after(mut self, refutation: Refutation) -> Self {
        self.refutation = Some(refutation);
        self.judge();
        self
    }

    fn judge(&mut self) {
        let stands = self.outcome().is_none_or(|outcome| outcome == RefutationOutcome::Survived);
        self.total = self.scores.total();
        self.verdict = match self.scores.verdict() {
            Verdict::Strong if !stands => Verdict::Usable,
            verdict => verdict,
        };
    }

    pub(super) fn outcome(&self) -> Option<RefutationOutcome> {
        self.refutation.as_ref().map(|refutation| refutation.outcome)
    }

    /// This candidate, and those that it bundles.
    pub fn with_items(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.items)
    }

    pub fn origin(&self) -> Origin {
        Origin {
            detector: self.detector.clone(),
            candidate: self.id.clone(),
            basis: self.basis,
            items: self.items.iter().map(Self::origin).collect(),
        }
    }
}

pub(super) fn id_of(detector: &str, key: &str) -> String {
    digest(format!("{detector}\0{key}"))[..12].to_owned()
}

/// Who gains from a task of which only the type and the boundary are known.
pub(super) fn impact_of(reach: Reach, work_type: WorkType) -> Impact {
    match (reach, work_type) {
        (_, WorkType::Automation | WorkType::Direction) => Impact::Maintainers,
        (Reach::Code, _) => Impact::Users,
        (Reach::Prose | Reach::Tests | Reach::Tooling, _) => Impact::Maintainers,
    }
}

pub(super) fn commit_type(reach: Reach, work_type: WorkType) -> &'static str {
    match (reach, work_type) {
        (Reach::Prose, _) | (_, WorkType::Direction) => "docs",
        (Reach::Tests, _) => "test",
        (_, WorkType::Repair | WorkType::Hardening) => "fix",
        (_, WorkType::Capability) => "feat",
        (_, WorkType::Improvement | WorkType::Automation) => "chore",
    }
}

fn subject(commit_type: &str, title: &str) -> String {
    let mut subject = Subject::parse(title);
    if subject.kind.is_none() {
        let is_fix = commit_type == "chore" && title.to_lowercase().starts_with("fix ");
        let kind = Some(if is_fix { "fix" } else { commit_type }.to_owned());
        let description = title.trim().to_owned();
        subject = Subject { kind, description, ..Subject::default() }.capitalized(false);
    }
    subject.shortened().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queued(text: &str, write: &[&str], has_checks: bool) -> Candidate {
        let write: Vec<String> = write.iter().map(|entry| entry.to_string()).collect();
        Candidate::requested(text, WorkType::Capability, &write, has_checks, true)
    }

    #[test]
    fn a_request_needs_a_boundary_and_a_way_to_check_it() {
        for (write, has_checks, verdict) in [
            (&["src/a.py"][..], true, Verdict::Strong),
            (&["src", "tests"], true, Verdict::Usable),
            (&["docs/"], false, Verdict::Strong),
            (&[], true, Verdict::Split),
            (&["src"], false, Verdict::Defer),
            (&["migrations/1.sql"], true, Verdict::Defer),
        ] {
            assert_eq!(queued("Add export", write, has_checks).verdict, verdict, "{write:?}");
        }
    }

    #[test]
    fn any_request_gives_a_conventional_subject() {
        for (text, subject) in [
            ("Add CSV export.\r\n\r\nWith headers.", "feat: add CSV export"),
            ("CSV export", "feat: CSV export"),
            ("fix(cli): exit with 2", "fix(cli): exit with 2"),
            ("Note: keep the order", "feat: note: keep the order"),
            ("내보내기 추가", "feat: 내보내기 추가"),
        ] {
            assert_eq!(queued(text, &["src"], true).subject, subject);
        }
        let long = queued(&"가".repeat(200), &["src"], true);
        assert_eq!(long.subject, format!("feat: {}", "가".repeat(94)));
    }
}
