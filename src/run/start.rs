//! Starting on a ref, or on the commit of another run.

use anyhow::{Result, bail, ensure};

use super::recall::MAX_RUNS;
use super::{Run, Status, listing};
use crate::contract::Start;
use crate::plan::{ProjectChoice, Source};
use crate::store::Context;
use crate::sys::{ObjectId, Problem, Repo};

/// What `--on` names: the id of a run, or anything that git resolves to a commit.
pub fn start_on(
    context: &Context,
    project: &ProjectChoice,
    source: &Source,
    name: &str,
) -> Result<Start> {
    let target = match source {
        Source::Earlier(earlier) => ProjectChoice::Dir(earlier.stored.project_dir.clone()),
        _ => project.clone(),
    }
    .locate(context)?;
    let Some(repo) = &target.repo else {
        let cause = format!("{} is not under git", target.dir.display());
        bail!(Problem::new(cause, "Leave out `--on`."));
    };
    let git_dir = Some(repo.common_dir()?);
    match (Run::find(&context.home, name).ok(), resolve(repo, name)?) {
        (Some(run), None) if run.stored.git_dir == git_dir => on_run(&run),
        (Some(run), None) => {
            let (id, dir) = (run.id().short(), run.stored.project_dir.display());
            let cause = format!("run {id} belongs to another repository");
            bail!(Problem::new(cause, format!("Plan in {dir}.")))
        }
        (Some(run), Some(_)) => {
            let next_step = format!(
                "Give the run as {}, or the full name of the ref or commit.",
                run.id().short()
            );
            bail!(Problem::new(format!("{name:?} names both a run and a commit"), next_step))
        }
        (None, Some((commit, reference))) => {
            let made_it = |run: &Run| {
                run.stored.git_dir == git_dir
                    && run.state.commit.as_ref().is_some_and(|made| made.id == commit)
            };
            match listing::recent(&context.home)?.take(MAX_RUNS).find(made_it) {
                Some(run) if !is_merged(&run, &commit)? => on_run(&run),
                _ => {
                    // What the person's own branch lacks may be anyone's code.
                    let head = repo.commit_at("HEAD")?;
                    let trusted = head.and_then(|head| repo.merge_base(&[&head, &commit]));
                    Ok(Start { commit, reference, run: None, trusted })
                }
            }
        }
        (None, None) => bail!(Problem::new(
            format!("{name:?} names no single run, and no branch, tag or commit"),
            "`selfdex status` lists the runs. A remote's branch needs a `git fetch` first.",
        )),
    }
}

/// Where a contract starts that goes on from `earlier`. A commit that the person's branch lacks is
/// built on, since its work would otherwise be missing.
pub(super) fn after(earlier: &Run) -> Result<Option<Start>> {
    let state = &earlier.state;
    match &state.commit {
        Some(commit) if is_merged(earlier, &commit.id)? => Ok(None),
        Some(_) if earlier.status() == Status::Completed => on_run(earlier).map(Some),
        _ => Ok(earlier.stored.contract.start.clone()),
    }
}

fn on_run(run: &Run) -> Result<Start> {
    let id = run.id().short();
    let Some(commit) = &run.state.commit else {
        let next_step = format!(
            "Commit it first with `selfdex gate {id}`, or take its edits over with `selfdex plan --from {id}`."
        );
        bail!(Problem::new(format!("run {id} has no commit to start on"), next_step));
    };
    let gone = format!("the commit of run {id} is no longer in the repository");
    let next_step = "Start from your own branch: give `--task`, without `--from` or `--on`.";
    ensure!(run.repo().has(&commit.id), Problem::new(gone, next_step));
    Ok(Start {
        commit: commit.id.clone(),
        reference: Some(format!("refs/heads/{}", commit.branch)),
        run: Some(run.id().clone()),
        trusted: run.trusted_commit().cloned(),
    })
}

fn is_merged(run: &Run, commit: &ObjectId) -> Result<bool> {
    Ok(run.state.merged_into.is_some() || run.repo().head_contains(commit)?)
}

/// The commit that a name stands for, with the full name of its ref if it is one.
fn resolve(repo: &Repo, name: &str) -> Result<Option<(ObjectId, Option<String>)>> {
    let git = repo.open()?;
    let Ok((object, reference)) = git.revparse_ext(name) else { return Ok(None) };
    let Ok(commit) = object.peel_to_commit() else { return Ok(None) };
    let reference = reference.and_then(|reference| reference.resolve().ok());
    let full_name = reference.map(|found| String::from_utf8_lossy(found.name_bytes()).into_owned());
    Ok(Some((commit.id().into(), full_name.filter(|name| name.starts_with("refs/")))))
}
