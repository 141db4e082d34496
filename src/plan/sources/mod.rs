//! What the sources other than detectors share: direction, reports, GitHub and the explorer.
//!
//! No scan can find their candidates again, and their text is untrusted. So a [`Draft`] keeps that
//! text apart from its instructions, and has no way to name a command or a zone.

mod bounds;
pub mod github;
mod index;
mod sentence;

use std::path::Path;

pub use index::{Place, ProjectIndex, names_in};

use super::Candidate;
use super::candidate::{Proposal, commit_type, impact_of};
use super::detect::unique;
use super::rubric::{self, Rating, Reach};
use crate::analysis::zones;
use crate::contract::{Basis, Evidence, Impact, Material, Proof, Task, WorkType, Zone};
use crate::sys::pattern::pattern;

/// The limit on candidates of one kind from one source. More would never be read.
pub const MAX_CANDIDATES: usize = 20;

#[derive(Clone)]
pub struct Draft {
    pub detector: &'static str,
    /// A stable key that tells this candidate from the source's others.
    pub key: String,
    pub basis: Basis,
    pub work_type: WorkType,
    /// Who gains. With `None`, the type and the boundary decide it.
    pub impact: Option<Impact>,
    pub title: String,
    pub why: String,
    /// The instructions, written by Selfdex. Untrusted text goes in `material`.
    pub instructions: String,
    pub material: Option<Material>,
    pub evidence: Vec<Evidence>,
    pub write: Vec<String>,
    pub real_problem: Rating,
    pub user_value: Rating,
    /// The rating of its size. With `None`, the boundary decides it.
    pub scope: Option<Rating>,
    /// Whether a test can fail before the change and pass after it.
    pub testable: bool,
}

impl Draft {
    pub fn score(self, index: &ProjectIndex<'_>) -> Candidate {
        let mut write = unique(self.write);
        write.retain(|entry| {
            index.terms.write.contains(entry) || index.may_write(entry, self.basis)
        });
        let (reach, has_checks) = (Reach::of(&write), index.has_checks(&write));
        let red_green = self.testable && has_checks && reach != Reach::Prose && index.has_tests();
        let verifiability = if red_green {
            Rating::new(3, "A test has to fail before the change and pass after it.")
        } else {
            rubric::verifiability_by_checks(reach, has_checks)
        };
        let is_workflow = |entry: &String| zones::of(Path::new(entry)).contains(&Zone::Deploy);
        let recent_fixes = write.iter().map(|path| index.recent_fixes(path)).max();
        let proposal = Proposal {
            work_type: self.work_type,
            impact: self.impact.unwrap_or_else(|| impact_of(reach, self.work_type)),
            title: safe_for_commit(&self.title),
            commit_type: match self.work_type {
                WorkType::Automation if write.iter().any(is_workflow) => "ci",
                work_type => commit_type(reach, work_type),
            },
            why: safe_for_commit(&self.why),
            instructions: self.instructions,
            evidence: self.evidence,
            non_goals: vec![Task::USUAL_NON_GOAL],
            real_problem: self.real_problem,
            user_value: self.user_value,
            reach,
            scope: self
                .scope
                .filter(|_| !write.is_empty())
                .unwrap_or_else(|| index.scope_of(&write)),
            write,
        };
        Candidate {
            basis: self.basis,
            proof: if red_green { Proof::RedGreen } else { Proof::Checks },
            material: self.material,
            recent_fixes: recent_fixes.unwrap_or(0),
            ..Candidate::new(self.detector, &self.key, proposal, verifiability)
        }
    }
}

/// Makes text safe for a commit message, where `[skip ci]` and `closes #1` are commands.
pub(super) fn safe_for_commit(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let text = Material::visible(&words.join(" "));
    let text = pattern!(r"#([0-9])").replace_with(&text, |[_, digit]| format!("№{digit}"));
    let marker = pattern!(r"(?i)\[([^\[\]]*(?:skip|ci)[^\[\]]*)\]");
    marker.replace_with(&text, |[_, words]| format!("({words})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_forge_would_obey_is_changed() {
        assert_eq!(
            safe_for_commit("a [No CI] [[ci-skip]], fixes a/b#1"),
            "a (No CI) [(ci-skip)], fixes a/b№1"
        );
        assert_eq!(
            safe_for_commit("Keep /docs#install in rows[0]"),
            "Keep /docs#install in rows[0]"
        );
    }
}
