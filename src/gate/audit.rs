//! Checking commits against their own trailers. It reads the repository, and nothing else.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use git2::{Commit, Repository, RevparseMode, Sort};
use schemars::JsonSchema;
use serde::Serialize;

use super::trailers::Trailers;
use crate::contract::{Code, ContractId, Finding, Zone, keywords, secret};
use crate::sys::{Hint, ObjectId, Problem, Repo, Stop};
use crate::verify::{Diff, policy};

const MAX_COMMITS: usize = 100_000;
/// More than a run's repairs and revisions make.
const MAX_CHAIN: usize = 500;
const WITHOUT_TRAILERS: &str = "A commit without trailers cannot be checked for its contract, its \
    boundary, or whether its tree was verified. It may still have come through a gate that has \
    `trailers = false`.";
const FETCH_ALL: &str =
    "Fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` in a workflow.";

keywords! {
    pub enum Standing {
        Consistent = "consistent",
        Broken = "broken",
        Unsupervised = "unsupervised",
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audit {
    pub passed: bool,
    /// Oldest first.
    pub commits: Vec<Audited>,
    /// What could not be checked, if a commit has no trailers.
    pub not_checked: Option<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audited {
    pub commit: ObjectId,
    pub subject: String,
    pub standing: Standing,
    pub contract: Option<ContractId>,
    pub write: Vec<String>,
    pub allow: Vec<Zone>,
    pub waived: Option<String>,
    pub findings: Vec<Finding>,
}

/// `range` is `A..B`, `A...B` (what B adds, as in a pull request) or one commit.
pub fn audit(repo: &Repo, range: &str, require: bool, stop: &Stop) -> Result<Audit> {
    let git = repo.open()?;
    let mut commits = Vec::new();
    for id in commits_in(&git, range)? {
        stop.check()?;
        commits.push(examine(repo, &git.find_commit(id)?)?);
    }
    let passed = commits.iter().all(|commit| match commit.standing {
        Standing::Consistent => true,
        Standing::Broken => false,
        Standing::Unsupervised => !require,
    });
    let has_unsupervised = commits.iter().any(|commit| commit.standing == Standing::Unsupervised);
    Ok(Audit { passed, commits, not_checked: has_unsupervised.then_some(WITHOUT_TRAILERS) })
}

fn commits_in(git: &Repository, range: &str) -> Result<Vec<git2::Oid>> {
    let list = || -> Result<Vec<git2::Oid>, git2::Error> {
        let spec = git.revparse(range)?;
        let ends = spec.from().into_iter().chain(spec.to());
        let ends = (ends.map(|end| Ok(end.peel_to_commit()?.id())))
            .collect::<Result<Vec<_>, git2::Error>>()?;
        let (&[from, to], false) = (&ends[..], spec.mode().contains(RevparseMode::SINGLE)) else {
            return Ok(ends);
        };
        let mut walk = git.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
        walk.push(to)?;
        walk.hide(from)?;
        walk.take(MAX_COMMITS + 1).collect()
    };
    let example = "Give one such as origin/main..HEAD, or a single commit.";
    let commits = list()
        .map_err(|error| anyhow!("cannot read the range {range}: {}", error.message()))
        .hint(if git.is_shallow() { FETCH_ALL } else { example })?;
    if commits.len() > MAX_COMMITS {
        let cause = format!("{range} has more than {MAX_COMMITS} commits");
        bail!(Problem::new(cause, "Audit it in parts."));
    }
    if git.is_shallow() && range.contains("..") {
        for id in &commits {
            // The walk ended where the clone does, so commits of the range may be missing.
            parents_of(&git.find_commit(*id)?)?;
        }
    }
    Ok(commits)
}

fn examine(repo: &Repo, commit: &Commit<'_>) -> Result<Audited> {
    let message = String::from_utf8_lossy(commit.message_bytes());
    let mut audited = Audited {
        commit: commit.id().into(),
        subject: secret::mask(message.lines().next().unwrap_or_default()),
        standing: Standing::Unsupervised,
        contract: None,
        write: Vec::new(),
        allow: Vec::new(),
        waived: None,
        findings: Vec::new(),
    };
    audited.findings = match Trailers::read(&message) {
        Ok(None) => return Ok(audited),
        Ok(Some(trailers)) => {
            audited.contract = Some(trailers.contract.clone());
            audited.waived = trailers.waived.as_deref().map(secret::mask);
            check(repo, commit, &trailers, &mut audited)?
        }
        Err(why) => vec![unreadable(&why)],
    };
    audited.standing =
        if audited.findings.is_empty() { Standing::Consistent } else { Standing::Broken };
    Ok(audited)
}

fn check(
    repo: &Repo,
    commit: &Commit<'_>,
    trailers: &Trailers,
    audited: &mut Audited,
) -> Result<Vec<Finding>> {
    if trailers.terms.id() != trailers.contract {
        let message = "Its terms are not those of the contract that it names.";
        return Ok(vec![Finding::new(Code::ContractChanged, message)]);
    }
    let limits = match trailers.terms.limits() {
        Ok(limits) => limits,
        Err(why) => return Ok(vec![unreadable(&why)]),
    };
    audited.write = limits.write.entries().to_vec();
    audited.allow = limits.allow.iter().copied().collect();

    let (mut findings, tree) = (Vec::new(), ObjectId::from(commit.tree_id()));
    if tree != trailers.tree {
        let (tree, verified) = (tree.short(), trailers.tree.short());
        let message = format!(
            "Its tree is {tree}, and {verified} was verified. It was amended or rebased after the gate."
        );
        findings.push(Finding::new(Code::StaleEvidence, message));
    }
    let base = starting_point(commit, trailers)?;
    if findings.is_empty() && base.as_ref() != trailers.onto.as_ref().or(Some(&limits.base)) {
        let message = "It does not stand on the commit that it was verified against.";
        findings.push(Finding::new(Code::StaleEvidence, message));
    }
    if let Some(base) = base {
        let diff = Diff::between(repo, Path::new(&limits.subdir), &base, &tree)
            .hint("In a partial clone, fetch the files too: `git fetch --refetch --no-filter`.")?;
        let scope = policy::Scope::new(limits.write, limits.protected, limits.allow);
        findings.extend(policy::examine(&diff, Some(&scope), &[])?.findings);
    }
    Ok(findings)
}

/// Where the run's commits begin. A repair follows the commit that it fixes, and was verified
/// together with it. `None` for a merge or a root, which the gate never makes.
fn starting_point(commit: &Commit<'_>, trailers: &Trailers) -> Result<Option<ObjectId>> {
    let mut commit = commit.clone();
    for _ in 0..MAX_CHAIN {
        let Ok([parent]) = <[Commit<'_>; 1]>::try_from(parents_of(&commit)?) else {
            break;
        };
        let theirs = Trailers::read(&String::from_utf8_lossy(parent.message_bytes()));
        let is_fixed = theirs.ok().flatten().is_some_and(|theirs| {
            theirs.contract == trailers.contract && theirs.onto == trailers.onto
        });
        if !is_fixed {
            return Ok(Some(parent.id().into()));
        }
        commit = parent;
    }
    Ok(None)
}

/// A shallow clone shows its oldest commits without the parents that their headers name.
fn parents_of<'a>(commit: &Commit<'a>) -> Result<Vec<Commit<'a>>> {
    let parents: Vec<Commit<'a>> = commit.parents().collect();
    if parents.is_empty() && commit.header_field_bytes("parent").is_ok() {
        let id = ObjectId::from(commit.id());
        let cause = format!("this clone lacks the history before {}", id.short());
        bail!(Problem::new(cause, FETCH_ALL));
    }
    Ok(parents)
}

fn unreadable(why: &anyhow::Error) -> Finding {
    Finding::new(Code::BadMessage, format!("Its trailers cannot be read: {why}."))
}
