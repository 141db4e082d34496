//! Finding runs without reading all that there have ever been.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Run;
use super::stored::JOURNAL;
use crate::store::{Home, StoredContract};
use crate::sys::{Repo, fs};

/// The open runs, oldest first, and the errors. One run that cannot be read does not hide the others.
pub fn all_open(home: &Home) -> Result<(Vec<Run>, Vec<anyhow::Error>)> {
    let (mut runs, mut unreadable) = (Vec::new(), Vec::new());
    for marker in fs::list(&home.open_runs())? {
        match named_by(home, &marker) {
            Ok(run) if run.state.is_open() => runs.push(run),
            Ok(_) => {}
            Err(error) => unreadable.push(error),
        }
    }
    runs.sort_by_key(|run| run.state.approval.as_ref().map(|(_, at)| *at));
    Ok((runs, unreadable))
}

/// Plans that nobody has answered, newest first. One lapses when its project's head moves on.
pub fn all_awaiting_approval(home: &Home) -> Result<Vec<Run>> {
    let is_current = |run: &Run| {
        let contract = &run.stored.contract;
        let head = run.repo().commit_at("HEAD").ok().flatten();
        !run.state.is_open()
            && head.is_some()
            && (contract.base == head || contract.carried.is_some() || contract.start.is_some())
    };
    let runs = home.unanswered_plans()?.into_iter().flat_map(|marker| named_by(home, &marker));
    Ok(runs.filter(is_current).collect())
}

/// The latest runs whose commit is neither pushed nor in the person's branch, and still on its own.
pub fn unmerged(home: &Home) -> Result<Vec<Run>> {
    let waits = |run: &Run| -> Option<bool> {
        let (repo, commit) = (run.repo(), run.state.commit.as_ref()?);
        let tip = repo.commit_at(&format!("refs/heads/{}", commit.branch)).ok()??;
        let is_in_head = repo.contains(&repo.commit_at("HEAD").ok()??, &commit.id).ok()?;
        let is_delivered = run.state.merged_into.is_some() || run.state.is_pushed();
        Some(tip == commit.id && !is_in_head && !is_delivered)
    };
    let runs = home.latest_commits()?.into_iter().flat_map(|marker| named_by(home, &marker));
    let closed = runs.filter(|run| !run.state.is_open());
    Ok(closed.filter(is_here(home)?).filter(|run| waits(run) == Some(true)).collect())
}

/// The latest run of each contract that has had one, most recently changed first.
pub fn recent(home: &Home) -> Result<impl Iterator<Item = Run>> {
    let mut folders = fs::list(&home.journals())?;
    folders.sort_by_cached_key(|folder| {
        let runs = fs::list(folder).unwrap_or_default().into_iter();
        let changed = runs.flat_map(|run| run.join(JOURNAL).metadata()?.modified());
        Reverse(changed.max())
    });
    Ok(folders.into_iter().flat_map(|folder| named_by(home, &folder)))
}

/// Whether it belongs to the repository that the current folder is in. Outside any, all do.
/// A run's own trees count as part of its project's repository.
pub fn is_here(home: &Home) -> Result<impl Fn(&Run) -> bool + use<>> {
    let dir = fs::resolve(Path::new("."))?;
    let folder = home.in_worktrees(&dir).and_then(|rest| rest.iter().next()?.to_str());
    let here: Option<PathBuf> = match folder.and_then(|name| name.split('-').next()) {
        Some(id) => StoredContract::find(home, id)?.git_dir,
        None => Repo::discover(&dir)?.map(|repo| repo.common_dir()).transpose()?,
    };
    Ok(move |run: &Run| here.is_none() || run.stored.git_dir == here)
}

fn named_by(home: &Home, path: &Path) -> Result<Run> {
    Run::find(home, &fs::name_of(path))
}
