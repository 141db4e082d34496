//! Detectors: each finds one way in which a project contradicts itself.
//!
//! A lead holds every hit in one file or one part of the project, and its id is made of just that
//! name and the detector's. So the id outlasts any edit that leaves a hit there, and its absence
//! from a later scan shows that all of them are gone.

mod app;
mod code;
mod copied_test;
mod dead_anchor;
mod deleted_path;
mod fixed;
mod lint;
mod missing_script;
mod moved_link;
mod parts;
mod related;
mod repeated_operand;
mod survey;

pub use fixed::FixedFunction;
pub use survey::Survey;
pub(super) use survey::excerpt;

use rayon::prelude::*;

use self::lint::Lints;
use self::parts::Parts;
use super::Candidate;
use super::candidate::Proposal;
use super::rubric::{self, Dimensions, Rating, Reach};
use crate::contract::Proof;

/// Of two candidates that tie in all else, that of the earlier detector is offered first.
const DETECTORS: &[&dyn Detector] = &[
    &app::OpenRoute,
    &app::HardcodedSecret,
    &Lints("spliced_sql"),
    &Lints("lost_error"),
    &repeated_operand::RepeatedOperand,
    &app::MissingImport,
    &app::UndeclaredImport,
    &Lints("unfilled_message"),
    &Lints("project_rule"),
    &deleted_path::DeletedPath,
    &missing_script::MissingScript,
    &app::MissingFile,
    &app::UndocumentedVariable,
    &app::FixedOrigin,
    &Lints("personal_path"),
    &app::RuntimeMismatch,
    &app::RetiredCi,
    &app::StaleInstall,
    &code::IdleAssertion,
    &code::DeadTwin,
    &Lints("endless_request"),
    &copied_test::CopiedTest,
    &moved_link::MovedLink,
    &dead_anchor::DeadAnchor,
    &code::HollowTest,
    &code::RepeatedTestName,
    &code::StaleParameter,
    &code::UnusedFunction,
    &app::DebugPrint,
    &app::UnusedDependency,
    &code::UntestedFix,
    &code::SkippedTest,
    &code::UntestedApi,
    &code::UntestedLogic,
    &app::NoReadme,
    &Lints("retired_api"),
    &app::UntestedRoute,
    &app::TestsWithoutCi,
    &app::Scaffold,
    &code::CopiedFunction,
    &code::FragileFunction,
    &app::TrackedEnv,
];

trait Detector: Sync {
    fn name(&self) -> &'static str;

    fn find(&self, parts: &Parts<'_>) -> Leads;

    /// [`Proof::Checks`] where a new scan cannot tell whether the work was done.
    fn proof(&self) -> Proof {
        Proof::FindingGone
    }
}

/// Each with the key that its id is made from.
type Leads = Vec<(String, Lead)>;

/// What a detector has to say about one task. The rubric works out the other three dimensions.
struct Lead {
    proposal: Proposal,
    real_problem: Rating,
    user_value: Rating,
    reach: Reach,
    /// How many places have to change.
    places: usize,
}

/// Scored, and in the order of detectors and paths.
pub fn candidates(survey: &Survey<'_>, has_checks: bool) -> Vec<Candidate> {
    let parts = Parts::new(survey);
    (DETECTORS.par_iter().with_max_len(1))
        .flat_map_iter(|&detector| {
            let leads = detector.find(&parts).into_iter();
            leads.map(move |(key, lead)| lead.scored(detector, &key, survey, has_checks))
        })
        .collect()
}

impl Lead {
    fn scored(
        self,
        detector: &dyn Detector,
        key: &str,
        survey: &Survey<'_>,
        has_checks: bool,
    ) -> Candidate {
        let Proposal { write, evidence, .. } = &self.proposal;
        let ratings = Dimensions {
            real_problem: self.real_problem,
            user_value: self.user_value,
            local_verifiability: match detector.proof() {
                Proof::FindingGone => rubric::verifiability_by_scan(self.reach, has_checks),
                _ => rubric::verifiability_by_checks(self.reach, has_checks),
            },
            scope_smallness: rubric::scope_of_places(self.places),
            risk_reversibility: rubric::reversibility(self.reach, write),
        };
        Candidate {
            proof: detector.proof(),
            recent_fixes: (evidence.first())
                .map_or(0, |evidence| survey.recent_fixes(&evidence.path)),
            ..Candidate::new(detector.name(), key, self.proposal, &ratings)
        }
    }
}

/// "`a`, `b`, `c` and 2 more", each name once.
fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut seen = std::collections::HashSet::new();
    let mut names: Vec<String> = (names.into_iter())
        .map(|name| format!("`{}`", excerpt(name.as_ref(), 60)))
        .filter(|name| seen.insert(name.clone()))
        .collect();
    if names.len() > 4 {
        let rest = names.split_off(3).len();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// For a title: the file, or how many there are.
fn place_of(first: &str, files: usize) -> String {
    match files {
        1 => first.to_owned(),
        _ => format!("{files} files"),
    }
}

/// Each path once, in the order given.
fn boundary<T: Into<String>>(paths: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let paths = paths.into_iter().map(Into::into);
    paths.filter(|path: &String| seen.insert(path.clone())).collect()
}

#[cfg(test)]
mod tests;
