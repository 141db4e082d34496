//! Detectors: each finds one way in which a project contradicts itself.
//!
//! A proposal holds every hit in one file or one part of the project, and its id is made of just that
//! name and the detector's. So the id outlasts any edit that leaves a hit there, and its absence
//! from a later scan shows that all of them are gone.

mod app;
mod code;
mod dead_anchor;
mod deleted_path;
mod fixed;
mod lint;
mod loaded;
mod missing_script;
mod moved_link;
mod parts;
mod refute;
mod related;
mod survey;

pub use app::open_route::is_public;
pub use fixed::FixedFunction;
pub use parts::is_unshipped;
pub use survey::Survey;
pub use survey::excerpt;

use rayon::prelude::*;

use self::Detector::{EachFile, EachPart, Keyed, Lints, Once};
use self::parts::{Part, Parts};
use self::refute::Challenge::{self, Certain, Unknown, Unless};
use self::refute::{
    CHECKED_VALUE, GUARDED_EARLIER, INDIRECT, INNER_VALUE, LEFTOVER, MAY_FAIL, MEANT, OTHER_TREE,
    OWN_RUNNER, SPARE_FALLBACK, STAND_IN, UNLOADED,
};
use super::Candidate;
use super::candidate::Proposal;
use super::rubric::{self, Rating, Reach, scope_of_places};
use crate::analysis::Parsed;
use crate::contract::{Impact, Origin, Proof, WorkType};
use crate::sys::Problem;

/// Evidence quotes at most so many files. More would not be one small task anyway.
const MAX_QUOTED_FILES: usize = 30;

/// Of two candidates that tie in all else, that of the earlier detector is offered first.
const DETECTORS: &[(&str, Detector, Challenge)] = &[
    ("open_route", Keyed(app::open_route::find), Unless(&[MEANT, LEFTOVER, GUARDED_EARLIER])),
    (
        "hardcoded_secret",
        EachPart(app::hardcoded_secret::inspect),
        Unless(&[MEANT, LEFTOVER, STAND_IN]),
    ),
    ("spliced_sql", Lints, Unless(&[MEANT, LEFTOVER, INNER_VALUE, CHECKED_VALUE])),
    ("lost_error", Lints, Unless(&[MEANT, LEFTOVER])),
    (
        "repeated_operand",
        EachFile(code::repeated_operand::inspect),
        Unless(&[MEANT, LEFTOVER, SPARE_FALLBACK]),
    ),
    ("missing_import", Keyed(app::missing_import::find), Unless(&[MEANT, LEFTOVER, UNLOADED])),
    (
        "undeclared_import",
        Keyed(app::undeclared_import::find),
        Unless(&[MEANT, LEFTOVER, INDIRECT]),
    ),
    ("unfilled_message", Lints, Unless(&[MEANT, LEFTOVER])),
    ("project_rule", Lints, Certain("The project's own rule says what a fault is.")),
    (
        "deleted_path",
        EachFile(deleted_path::inspect),
        Unless(&[MEANT, LEFTOVER, OTHER_TREE, MAY_FAIL]),
    ),
    ("missing_script", Keyed(missing_script::find), Unknown),
    ("missing_file", Keyed(app::missing_file::find), Unknown),
    ("undocumented_variable", Keyed(app::undocumented_variable::find), Unknown),
    ("fixed_origin", EachPart(app::fixed_origin::inspect), Unknown),
    ("personal_path", Lints, Unknown),
    ("runtime_mismatch", Keyed(app::runtime_mismatch::find), Unknown),
    ("retired_ci", Once(app::retired_ci::inspect), Unless(&[MAY_FAIL, OWN_RUNNER])),
    ("stale_install", Keyed(app::stale_install::find), Unknown),
    ("idle_assertion", EachFile(code::idle_assertion::inspect), Unknown),
    ("dead_twin", EachFile(code::dead_twin::inspect), Unknown),
    ("endless_request", Lints, Unknown),
    ("copied_test", EachFile(code::copied_test::inspect), Unknown),
    ("moved_link", EachFile(moved_link::inspect), Unknown),
    ("dead_anchor", EachFile(dead_anchor::inspect), Unknown),
    (
        "repeated_test_name",
        EachFile(code::repeated_test_name::inspect),
        Certain("Two tests of one scope cannot both be known by one name."),
    ),
    ("debug_print", Keyed(app::debug_print::find), Unknown),
    ("unused_dependency", Keyed(app::unused_dependency::find), Unknown),
    ("untested_fix", EachFile(code::untested_fix::inspect), Unknown),
    ("skipped_test", EachFile(code::skipped_test::inspect), Unknown),
    ("no_readme", Once(app::no_readme::inspect), Unknown),
    ("retired_api", Lints, Unknown),
    ("untested_route", Keyed(app::untested_route::find), Unknown),
    ("tests_without_ci", Once(app::tests_without_ci::inspect), Unknown),
    ("scaffold", Keyed(app::scaffold::find), Unknown),
    ("tracked_env", Keyed(app::tracked_env::find), Unknown),
];

/// What a detector is given, and which key the ids of its proposals are made from.
enum Detector {
    /// The key is the file's path.
    EachFile(fn(&Survey<'_>, &Parsed) -> Option<Proposal>),
    /// The key is the part's folder.
    EachPart(fn(&Parts<'_>, &Part<'_>) -> Option<Proposal>),
    /// A project has at most one such proposal, whose key is empty.
    Once(fn(&Parts<'_>) -> Option<Proposal>),
    /// The detector chooses the keys.
    Keyed(fn(&Parts<'_>) -> Proposals),
    /// It proposes the lints whose task names this detector.
    Lints,
}

/// Each proposal follows the key that its id is made from.
type Proposals = Vec<(String, Proposal)>;

/// Refuses a detector that an earlier version had, since finding nothing with it proves nothing.
pub fn require(origin: &Origin) -> Result<(), Problem> {
    let mut needed = origin.resolves().iter().map(|item| &item.detector);
    let Some(detector) = needed.find(|needed| DETECTORS.iter().all(|(name, ..)| name != needed))
    else {
        return Ok(());
    };
    let cause = format!("the proof needs the detector `{detector}`, which has been removed");
    Err(Problem::new(cause, "Go on with `selfdex plan --from ID --proof checks`."))
}

/// The scored candidates, in the order of detectors and paths.
pub fn candidates(survey: &Survey<'_>, has_checks: bool) -> Vec<Candidate> {
    let parts = Parts::new(survey);
    let find = |(name, detector, challenge): &(&'static str, Detector, Challenge)| {
        let proposals = match detector {
            EachFile(inspect) => parts.by_file(inspect),
            EachPart(inspect) => parts.by_part(inspect),
            Once(inspect) => Vec::from_iter(inspect(&parts).map(|found| (String::new(), found))),
            Keyed(find) => find(&parts),
            Lints => lint::find(&parts, name),
        };
        let score = |(key, proposal): (String, _)| {
            let candidate = scored(name, &key, proposal, survey, has_checks);
            let refutation = challenge.attempt(&parts, &candidate);
            candidate.after(refutation)
        };
        Vec::from_iter(proposals.into_iter().map(score))
    };
    DETECTORS.par_iter().with_max_len(1).flat_map_iter(find).collect()
}

fn scored(
    detector: &str,
    key: &str,
    proposal: Proposal,
    survey: &Survey<'_>,
    has_checks: bool,
) -> Candidate {
    let proof = match detector {
        // The commit is in the history whatever is done about it, so the test has to catch its reversal.
        "untested_fix" => Proof::Mutation,
        _ => Proof::FindingGone,
    };
    let verifiability = match proof {
        Proof::FindingGone => rubric::verifiability_by_scan(proposal.reach, has_checks),
        _ => rubric::verifiability_by_checks(proposal.reach, has_checks),
    };
    let first_place = proposal.evidence.first();
    let recent_fixes = first_place.map_or(0, |place| survey.recent_fixes(&place.path));
    Candidate { proof, recent_fixes, ..Candidate::new(detector, key, proposal, verifiability) }
}

/// Lists each name once, as in "`a`, `b`, `c` and 2 more".
fn name_list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let quoted = names.into_iter().map(|name| format!("`{}`", excerpt(name.as_ref(), 60)));
    let mut names = unique(quoted);
    if names.len() > 4 {
        let rest = names.split_off(3).len();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Where a title says that the problem is: in the one file, or in so many files.
fn place_of(first: &str, files: usize) -> String {
    match files {
        1 => first.to_owned(),
        _ => format!("{files} files"),
    }
}

/// Each text once, in the order given.
pub(super) fn unique<T: Into<String>>(texts: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    texts.into_iter().map(Into::into).filter(|text: &String| seen.insert(text.clone())).collect()
}

#[cfg(test)]
mod tests;
