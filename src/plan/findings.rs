//! The bugs that hunts have reproduced, as candidates. No model is asked again.

use anyhow::Result;

use super::candidate::{Proposal, id_of};
use super::rubric::{self, Rating, Reach};
use super::sources::safe_for_commit;
use super::{Candidate, Impact};
use crate::analysis::Files;
use crate::contract::{Basis, Evidence, Material, Origin, Proof, WorkType};
use crate::store::{Bug, Fate, Memory};

/// The stored bugs that the project's files may still have, in the order in which they were found.
pub fn candidates(memory: &Memory<'_>, files: &Files) -> Result<Vec<Candidate>> {
    Ok(memory.bugs()?.iter().filter(|bug| may_remain(bug, files)).map(candidate).collect())
}

/// A fix brings its test into the project. Only a run can tell that a bug was fixed some other way.
fn may_remain(bug: &Bug, files: &Files) -> bool {
    files.contains(&bug.accused.path)
        && !bug.reproduction.files().iter().any(|file| files.contains(file))
}

pub fn keep(memory: &Memory<'_>, bugs: &[Bug]) -> Result<()> {
    let candidates = Vec::from_iter(bugs.iter().map(candidate));
    memory
        .offer(candidates.iter().map(|found| (found.id.clone(), found.title.clone())).collect())?;
    memory.keep_bugs(candidates.into_iter().map(|found| found.id).zip(bugs.iter().cloned()))
}

/// Why a finding in this function is not to be tried, if it is not.
pub fn why_not_new(memory: &Memory<'_>, key: &str, files: &Files) -> Result<Option<String>> {
    let id = id_of(Origin::HUNT, key);
    let is_open = |bug: &Bug| bug.key == key && may_remain(bug, files);
    Ok(match memory.fates()?.get(&id) {
        Some(Fate::Rejected { .. }) => Some(format!(
            "A finding in this function was rejected. `selfdex reject {} --undo` takes that back.",
            &id[..6]
        )),
        _ => (memory.bugs()?.into_iter().find(is_open))
            .map(|bug| format!("An earlier hunt found {:?} in the same function.", bug.title)),
    })
}

pub fn candidate(bug: &Bug) -> Candidate {
    let test = &bug.reproduction.test;
    let failure = |words: &String| Evidence {
        path: test.clone(),
        line: None,
        note: "a new test, which Selfdex saw fail twice".to_owned(),
        text: Some(words.clone()),
    };
    let mut evidence = Vec::from_iter([bug.accused.clone()].into_iter().chain(bug.support.clone()));
    evidence.extend(bug.failures.iter().take(1).map(failure));
    let reported = bug.issue.map(|number| format!(" Issue {number} already reports it."));
    let user_value = match &bug.upheld_by[..] {
        [] => Rating::new(
            2,
            "Who meets it is the hunting agent's word. No reviewer argued the maintainer's side.",
        ),
        names => Rating::new(
            3,
            format!("{} took the maintainer's side, and let it stand.", names.join(" and ")),
        ),
    };
    let proposal = Proposal {
        work_type: WorkType::Repair,
        impact: Impact::Users,
        title: safe_for_commit(&bug.title),
        commit_type: "fix",
        why: safe_for_commit(&bug.impact) + &reported.unwrap_or_default(),
        instructions: format!(
            "Fix the bug that {test} shows, at its cause. A second test of the same bug, which you are \
             not shown, has to pass too."
        ),
        evidence,
        write: bug.write.clone(),
        non_goals: vec!["Anything that the fix does not need."],
        real_problem: Rating::new(
            3,
            format!("Selfdex reproduced it, and confirmed its basis ({}).", bug.basis),
        ),
        user_value,
        reach: Reach::Code,
        scope: rubric::scope_of_places(bug.write.len()),
    };
    let verifiability = Rating::new(3, "Its test and a holdout fail now, and have to pass.");
    Candidate {
        basis: Basis::Reproduced,
        proof: Proof::RedGreen,
        material: Some(Material::new("the hunt", &format!("{}\n{}", bug.title, bug.impact))),
        bug: Some(Box::new(bug.clone())),
        ..Candidate::new(Origin::HUNT, &bug.key, proposal, verifiability)
    }
}
