//! Committing through `git` in the proving ground, so that hooks and signing apply.
//!
//! The commit is made on no branch. It gets one only once its tree is known to be the verified one.

use anyhow::{Context, Result};

use super::{Proposal, hooks, seal, staleness};
use crate::contract::{Code, Consent, Finding};
use crate::run::{Commit, Event, Ground, Live, Phase, Side, Step, Update};
use crate::sys::{Git, ObjectId, text};

pub enum Committed {
    Done,
    /// A hook changed files. They are in the workspace now, and have not been verified.
    Reformatted,
    /// The findings are in the run's state.
    Refused,
}

pub fn commit(run: &mut Live<'_>, proposal: Proposal, consent: Consent) -> Result<Committed> {
    let ground = Ground::open(run)?;
    let (tree, parent) = (proposal.tree.id(), &run.parent()?.clone());
    run.tell(Update::Step(Step::Gate, "committing, with the repository's hooks".to_owned()));
    ground.stage(tree, run.provided())?;
    ground.proving.anchor(parent)?;
    let git = hooks::git_with_hooks(run, &ground, &ground.env(Side::Proving))?;
    let output = (git
        .args(["commit", "--quiet", "--cleanup=whitespace", "--file=-"])
        .input(proposal.message.as_str()))
    .into_cmd()
    .merge_stderr()
    .foreground()
    .deadline(ground.contract.budget.timeout())
    .stop(&run.stop)
    .output()?;

    // The person may have gone on editing while they were asked, or while the hooks ran.
    if let Some(stale) = staleness(run, &ground, &proposal.tree)? {
        run.append(Event::GateRefused(stale))?;
        return Ok(Committed::Refused);
    }
    let made = made_commit(run, &ground, parent)?.filter(|_| output.exit.success());
    let committed_tree = made.as_ref().map(|commit| run.repo().tree_of(commit)).transpose()?;
    let left =
        ground.proving.snapshot(committed_tree.as_ref().unwrap_or(tree), &[], |_| false)?.tree;
    // A hook can stage one thing and leave another in the files; either way it is not ours.
    let result = [Some(left), committed_tree].into_iter().flatten().find(|result| result != tree);
    if let Some(result) = result.filter(|_| run.state.phase != Phase::Closed) {
        ground.workspace.check_out(&result)?;
        run.append(Event::GateRefused(vec![Finding::new(
            Code::StaleEvidence,
            "A commit hook changed files.",
        )]))?;
        return Ok(Committed::Reformatted);
    }
    let Some(id) = made.filter(|commit| run.repo().tree_of(commit).is_ok_and(|made| made == *tree))
    else {
        let said =
            text::tail(&console::strip_ansi_codes(&String::from_utf8_lossy(&output.stdout)), 40);
        let message = format!(
            "git did not commit the verified tree ({}). Mend the cause, then gate again.",
            output.exit
        );
        run.append(Event::GateRefused(vec![
            Finding::new(Code::CommitFailed, message).with_detail(&said),
        ]))?;
        return Ok(Committed::Refused);
    };

    let message = String::from_utf8_lossy(
        run.repo().open()?.revparse_single(id.as_str())?.peel_to_commit()?.message_bytes(),
    )
    .into_owned();
    let mut trailers = proposal.message.lines().filter(|line| line.starts_with(seal::PREFIX));
    if let Some(lost) = trailers.find(|trailer| !message.lines().any(|line| line == *trailer)) {
        let why = format!(
            "A hook removed `{lost}` from the message. Have it keep trailers, then gate again."
        );
        run.append(Event::GateRefused(vec![Finding::new(Code::CommitFailed, why)]))?;
        return Ok(Committed::Refused);
    }

    let commit = Commit {
        id,
        branch: choose_branch(run)?,
        message,
        via: consent.via(),
        waiver: proposal.waiver,
    };
    run.append(Event::Committed(commit))?;
    run.complete()?;
    Ok(Committed::Done)
}

/// The proving ground's head, if it is one commit on top of `parent`.
fn made_commit(run: &Live<'_>, ground: &Ground, parent: &ObjectId) -> Result<Option<ObjectId>> {
    let repository = git2::Repository::open(&ground.proving.git_dir)
        .with_context(|| format!("cannot read the proving ground of run {}", run.id().short()))?;
    let head = repository.head()?.peel_to_commit()?;
    let parents: Vec<ObjectId> = head.parent_ids().map(ObjectId::from).collect();
    Ok((parents == [parent.clone()]).then(|| head.id().into()))
}

/// A repair follows the commit that it mends, unless the user has moved that branch or is on it.
fn choose_branch(run: &Live<'_>) -> Result<String> {
    if let Some(red) = run.state.delivery.mended.last() {
        let listed = Git::new(&run.repo().top, &run.center.env)
            .args(["for-each-ref", "--format=%(objectname)%(worktreepath)"])
            .arg(format!("refs/heads/{}", red.branch));
        if listed.line()? == run.parent()?.as_str() {
            return Ok(red.branch.clone());
        }
    }
    let mut branch = run.branch();
    if run.repo().commit_at("refs/heads/selfdex")?.is_some() {
        // Git cannot have both a branch and a folder of branches by one name.
        branch = branch.replacen('/', "-", 1);
    }
    while run.repo().commit_at(&format!("refs/heads/{branch}"))?.is_some() {
        branch += "-again";
    }
    Ok(branch)
}
