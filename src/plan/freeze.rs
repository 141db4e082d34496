//! Turning a candidate, or an earlier contract, into a frozen contract.

use anyhow::{Result, ensure};
use itertools::chain;

use super::Candidate;
use super::agents::{self, default_reviewer};
use super::included::included;
use super::project::Project;
use super::request::{Earlier, ProjectChoice, Terms};
use super::sliced::Sliced;
use crate::analysis::toolchain::Toolchain;
use crate::analysis::zones;
use crate::contract::{
    Agent, Budget, Carried, Confinement, Contract, Frozen, Origin, Proof, Reproduction, Slices,
    Start, Task,
};
use crate::store::{Config, Context, Fate, StoredContract};
use crate::sys::sandbox::SandboxKind;
use crate::sys::{Problem, Repo};

const DEFAULT_TIMEOUT_SECONDS: u64 = 30 * 60;

pub fn candidate(
    context: &Context,
    project: &Project,
    candidate: &Candidate,
    sliced: Option<&Sliced>,
    terms: &Terms,
) -> Result<StoredContract> {
    let write =
        if terms.write.is_empty() || sliced.is_some() { &candidate.write } else { &terms.write };
    let reproduction = candidate.bug.as_ref().map(|bug| bug.reproduction.clone());
    let write =
        project.boundary(write.iter().chain(reproduction.iter().flat_map(Reproduction::files)))?;
    // The person's own edits are part of the change, so the boundary and the zones must admit them.
    let edited = project.changes.as_ref().map_or(&[][..], |changes| &changes.files);
    let write = write.widened_to(edited)?;
    // A found task that needs a zone asks for it. The person still has to name it to approve.
    let found = candidate.write.iter().filter(|_| candidate.basis.may_ask_for_zones());
    let zones_of = |entry: &String| zones::of(&project.target.subdir.join(entry));
    let Toolchain { setup, checks, optional, not_run, .. } = project.commands(write.entries());
    let mut contract = Contract {
        project: project.identity.clone(),
        base: project.target.base.clone(),
        start: project.start.clone(),
        protected: project.protected()?,
        include: included(context, project)?,
        non_goals: chain(candidate.non_goals.clone(), project.campaign.non_goals()).collect(),
        optional_checks: optional,
        left_to_ci: not_run,
        junit: project.junit()?,
        unchecked: project.unchecked(),
        proof: candidate.proof,
        proof_is_inferred: candidate.detector == Origin::TASK_FLAG
            && candidate.proof == Proof::RedGreen,
        allow: found.chain(edited).flat_map(zones_of).collect(),
        agent: Agent::Codex,
        reviewers: vec![default_reviewer(&Agent::Codex)],
        model: None,
        effort: None,
        last_repair_model: None,
        review_route: None,
        budget: Budget {
            repairs: project.campaign.repair_attempts(),
            timeout_seconds: DEFAULT_TIMEOUT_SECONDS,
            subagents: project.campaign.max_subagents(),
            tokens: None,
            total_seconds: None,
        },
        network: false,
        grants: project.grants(),
        uncommitted_settings: project.has_uncommitted_settings,
        confinement: Confinement::Unconfined,
        carried: project.changes.as_ref().map(|changes| changes.carried.clone()),
        slices: Slices::default(),
        dead_ends: match project.fates.get(&candidate.id) {
            Some(Fate::Failed { dead_ends }) => dead_ends.clone(),
            _ => Vec::new(),
        },
        revisions: Vec::new(),
        hunt: None,
        reproduction,
        task: task_of(candidate),
        write,
        setup,
        checks,
    };
    if let Some(sliced) = sliced {
        sliced.apply(&mut contract);
    }
    if let Some(bug) = &candidate.bug {
        let hunt = StoredContract::load(&context.home, &bug.hunt)?;
        inherit_from_hunt(&mut contract, &hunt.contract);
    }
    if matches!(contract.proof, Proof::RedGreen | Proof::Mutation)
        && contract.checks.is_empty()
        && terms.checks.is_empty()
    {
        // These proofs need a check, and none was found for the boundary that the person gave.
        contract.proof = Proof::Checks;
    }
    let config = Config::load(context)?;
    agents::by_default(&mut contract, &config);
    terms.apply(&mut contract, &config)?;
    contract.checks.extend(contract.reproduction.iter().flat_map(|tests| tests.checks.clone()));
    confine(&mut contract, context, project)?;
    let git_dir = project.target.repo.as_ref().map(Repo::common_dir).transpose()?;
    Ok(StoredContract {
        contract: Frozen::new(&contract)?,
        project_dir: project.target.dir.clone(),
        first_git_dir: git_dir.clone(),
        git_dir,
        root: context.root().dir().to_owned(),
        selection: format!(
            "{} ({}, {} of 15, {})",
            candidate.title, candidate.detector, candidate.total, candidate.verdict
        ),
        message: message_of(candidate),
        next_candidate: None,
        follows: None,
    })
}

/// A finding's tests need whatever a person had to name or grant for its hunt.
fn inherit_from_hunt(contract: &mut Contract, of_hunt: &Contract) {
    let Some(hunt) = &of_hunt.hunt else { return };
    if hunt.has_given_setup {
        contract.setup.clone_from(&of_hunt.setup);
    }
    if hunt.has_given_checks {
        contract.checks.clone_from(&of_hunt.checks);
    }
    contract.grants.extend(&of_hunt.grants);
    contract.unchecked.extend(of_hunt.unchecked.clone());
    contract.network = of_hunt.network;
}

/// Freezes an earlier contract again, changed as asked. `--write` widens the boundary.
pub fn again(
    context: &Context,
    earlier: &Earlier,
    start: Option<&Start>,
    terms: &Terms,
) -> Result<StoredContract> {
    let start = start.or(earlier.start.as_ref()).cloned();
    let (carried, task) = (earlier.carried.clone(), earlier.task.as_deref());
    let Earlier { stored: earlier, dead_ends, revisions, .. } = earlier;
    let mut stored = earlier.clone();
    stored.follows = Some(earlier.contract.id().clone());
    let mut contract: Contract = (*earlier.contract).clone();
    stored.root = context.chosen_root.clone().unwrap_or(stored.root);
    let context = &Context { chosen_root: Some(stored.root.clone()), ..context.clone() };
    let commit = start.as_ref().filter(|_| carried.is_none()).map(|start| &start.commit);
    let now =
        Project::load_at(context, &ProjectChoice::Dir(earlier.project_dir.clone()), None, commit)?;
    contract.write = now.boundary(contract.write.entries().iter().chain(&terms.write))?;
    contract.start = start;
    contract.project.location.clone_from(&now.identity.location);
    contract.protected = now.protected()?;
    contract.grants.extend(&now.grants());
    contract.junit = now.junit()?;
    contract.unchecked.extend(now.unchecked());
    contract.uncommitted_settings |= now.has_uncommitted_settings;
    contract.include = included(context, &now)?;
    contract.dead_ends = dead_ends.to_vec();
    contract.revisions.clone_from(revisions);
    // Carried edits need their old base. Without any, the contract starts on `start`, or else from
    // the user's latest commit.
    contract.base =
        carried.as_ref().map(|carried| carried.base.clone()).or(now.target.base.clone());
    if carried.is_some() || task.is_some() {
        // The remaining work may span several slices, so it is done as one task.
        contract.slices = Slices::default();
    }
    contract.carried =
        carried.map(|carried| Carried { finished: carried.finished && task.is_none(), ..carried });
    if let Some(hunt) = &mut contract.hunt {
        let next_step = "Leave out `--from`, or hunt elsewhere with `selfdex hunt PATH`.";
        ensure!(task.is_none(), Problem::new("a hunt cannot be given a task", next_step));
        hunt.has_given_setup |= !terms.setup.is_empty();
        hunt.has_given_checks |= !terms.checks.is_empty();
    }
    if let Some(text) = task {
        // The tests of a finding are ordinary edits in another task.
        contract.reproduction = None;
        contract.revisions.clear();
        let work_type = terms.work_type.unwrap_or(contract.task.work_type);
        let (write, has_checks) = (contract.write.entries(), !contract.checks.is_empty());
        let candidate = Candidate::requested(text, work_type, write, has_checks, false);
        (contract.task, stored.message) = (task_of(&candidate), message_of(&candidate));
        stored.selection = candidate.title;
        if contract.proof == Proof::FindingGone {
            contract.proof = Proof::Checks;
        }
    }
    terms.apply(&mut contract, &Config::load(context)?)?;
    confine(&mut contract, context, &now)?;
    stored.contract = Frozen::new(&contract)?;
    Ok(stored)
}

/// Records this machine's sandbox in the contract, and fails on a bad read grant before anyone
/// approves it.
fn confine(contract: &mut Contract, context: &Context, project: &Project) -> Result<()> {
    contract.confine_with(&SandboxKind::detect(&context.env));
    project.layout(&contract.grants).resolve(&contract.grants.read, context).map(drop)
}

fn task_of(candidate: &Candidate) -> Task {
    Task {
        title: candidate.title.clone(),
        work_type: candidate.work_type,
        instructions: candidate.instructions.clone(),
        material: candidate.material.clone(),
        evidence: candidate.evidence.clone(),
        origin: candidate.origin(),
    }
}

fn message_of(candidate: &Candidate) -> String {
    if candidate.evidence.is_empty() {
        return candidate.subject.clone();
    }
    let wrapping = textwrap::Options::new(72)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let why = textwrap::fill(&crate::sys::text::one_line(&candidate.why), wrapping);
    format!("{}\n\n{why}", candidate.subject)
}
