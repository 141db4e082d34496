//! Detectors that hold a project's code against its setup: manifests, settings, routes and CI.
//!
//! Each looks at the whole project, and names its leads by the file or the folder that they are about.

mod committed_output;
mod debug_print;
mod fixed_origin;
mod hardcoded_secret;
mod missing_file;
mod missing_import;
mod open_route;
mod parts;
mod personal_path;
mod retired_ci;
mod runtime_mismatch;
mod scaffold;
mod stale_install;
#[cfg(test)]
mod tests;
mod tests_without_ci;
mod undeclared_import;
mod undocumented_variable;
mod untested_route;
mod unused_dependency;

use rayon::prelude::*;

use self::parts::Parts;
use super::survey::{cite, excerpt};
use super::{Lead, Proposal, Rating, Reach, Survey};
use crate::contract::{Proof, WorkType};
use crate::plan::Candidate;
use crate::plan::rubric::{self, Dimensions};
use crate::scan::app::pattern::pattern;
use crate::scan::{Class, Parsed, path};
use crate::sys::text::count;

/// Each with the key that its id is made from.
type Leads = Vec<(String, Lead)>;
type Find = fn(&Parts<'_>) -> Leads;

const DETECTORS: [(&str, Find); 17] = [
    ("open_route", open_route::find),
    ("hardcoded_secret", hardcoded_secret::find),
    ("missing_import", missing_import::find),
    ("undeclared_import", undeclared_import::find),
    ("missing_file", missing_file::find),
    ("undocumented_variable", undocumented_variable::find),
    ("fixed_origin", fixed_origin::find),
    ("personal_path", personal_path::find),
    ("runtime_mismatch", runtime_mismatch::find),
    ("retired_ci", retired_ci::find),
    ("stale_install", stale_install::find),
    ("debug_print", debug_print::find),
    ("committed_output", committed_output::find),
    ("unused_dependency", unused_dependency::find),
    ("untested_route", untested_route::find),
    ("tests_without_ci", tests_without_ci::find),
    ("scaffold", scaffold::find),
];

/// Scored, and in the order of detectors.
pub fn candidates(survey: &Survey<'_>, has_checks: bool) -> Vec<Candidate> {
    let parts = Parts::new(survey);
    let scored = |name: &str, key: &str, lead: Lead| {
        let Proposal {
            write, evidence, ..
        } = &lead.proposal;
        let ratings = Dimensions {
            real_problem: lead.real_problem,
            user_value: lead.user_value,
            local_verifiability: rubric::verifiability_by_scan(lead.reach, has_checks),
            scope_smallness: Rating::new(
                rubric::scope_of_places(lead.places).score,
                format!(
                    "{} within {}.",
                    count(lead.places, "edit"),
                    count(write.len(), "path")
                ),
            ),
            risk_reversibility: rubric::reversibility(lead.reach, write),
        };
        Candidate {
            proof: Proof::FindingGone,
            recent_fixes: (evidence.first()).map_or(0, |it| survey.history.recent_fixes(&it.path)),
            ..Candidate::new(name, key, lead.proposal, &ratings)
        }
    };
    (DETECTORS.par_iter())
        .flat_map_iter(|(name, find)| {
            find(&parts)
                .into_iter()
                .map(|(key, lead)| scored(name, &key, lead))
        })
        .collect()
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

/// Each path once, in the order given.
fn boundary<T: Into<String>>(paths: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let paths = paths.into_iter().map(Into::into);
    paths
        .filter(|it: &String| seen.insert(it.clone()))
        .collect()
}

/// The numbers in a version such as `v1.22.3`, which compare as versions do.
fn numbers(version: &str) -> Vec<u32> {
    let parts = version.trim_start_matches('v').split('.');
    parts.map_while(|part| part.parse().ok()).collect()
}
