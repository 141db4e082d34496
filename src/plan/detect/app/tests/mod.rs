mod code;
mod dependencies;
mod routes;
mod upkeep;

use crate::analysis::fixture::Project;
use crate::contract::{Boundary, Proof};
use crate::plan::detect::tests::{Tree, found_in};
use crate::plan::{Candidate, Verdict};

const SERVER: (&str, &str) = ("server.js", "app.get('/', (req, res) => res.end());\n");

/// The one candidate in `files`, after showing that `fix` is within its boundary and ends it.
#[track_caller]
fn assert_found_then_fixed(detector: &str, files: Tree<'_>, fix: Tree<'_>) -> Candidate {
    let project = Project::committed(files);
    let [candidate] = <[Candidate; 1]>::try_from(found_in(&project, detector)).unwrap();
    let boundary = Boundary::new(&candidate.write).unwrap();
    for (file, _) in fix {
        assert!(boundary.contains(file.as_ref()), "{file} in {boundary}");
    }
    project.write(fix);
    project.commit("fix");
    assert_eq!(found_in(&project, detector), []);
    assert_eq!(candidate.proof, Proof::FindingGone);
    assert!(candidate.verdict.is_worth_doing(), "{candidate:?}");
    candidate
}

/// Each near miss is laid over `base` by itself.
#[track_caller]
fn assert_not_found(detector: &str, base: Tree<'_>, near_misses: Tree<'_>) {
    for near_miss in near_misses {
        let project = Project::folder(base);
        project.write(&[*near_miss]);
        assert_eq!(found_in(&project, detector), [], "{near_miss:?}");
    }
}

fn places(candidate: &Candidate) -> Vec<String> {
    candidate.evidence.iter().map(|evidence| evidence.place()).collect()
}
