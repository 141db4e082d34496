//! Freeing what closed runs hold, when the user asks. The last edits of each stay in the store.
//!
//! Only folders in the home are removed, and branches that still point at a run's own commit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use super::worktrees::names;
use super::{Commit, Event, LockedRun, Run, branch, cache, journal, listing, migrate, preflight};
use crate::analysis::zones;
use crate::contract::Agent;
use crate::store::{Context, StoredContract};
use crate::sys::{Git, ObjectId, Store, Worktree, fs, text};

const MAX_NAMED: usize = 10;

#[derive(Debug, Default, Serialize)]
pub struct Cleaned {
    /// Runs whose trees were removed.
    pub removed: Vec<String>,
    /// Reviews and questions that had ended, and were removed.
    pub removed_jobs: Vec<String>,
    /// Branches of runs that were merged, and are deleted.
    pub removed_branches: Vec<String>,
    pub freed_bytes: u64,
    /// Runs and jobs that were left alone, each with the reason, and a person's commits that were saved.
    pub kept: Vec<String>,
}

/// Is given a run's name and the files in its workspace that no commit can keep.
pub type MayDiscard<'a> = &'a mut dyn FnMut(&str, &[String]) -> Result<bool>;

pub fn clean(context: &Context, may_discard: MayDiscard<'_>) -> Result<Cleaned> {
    let (home, mut cleaned) = (&context.home, Cleaned::default());
    let (mut stores, mut known) = (BTreeSet::new(), BTreeSet::new());
    for folder in fs::list(&home.journals())? {
        context.stop.check()?;
        let id = fs::name_of(&folder);
        let short: String = id.chars().take(12).collect();
        match clean_contract(context, &id, may_discard, &mut cleaned) {
            Ok(store) => stores.extend(store),
            Err(why) => {
                context.stop.check()?;
                cleaned.kept.push(format!("{short}: {why:#}"));
            }
        }
        known.insert(short);
    }
    for folder in home.all_worktrees()? {
        let name = fs::name_of(&folder);
        if !known.contains(name.split('-').next().unwrap_or_default()) {
            cleaned.kept.push(format!("{name}: not a run's folder"));
        }
    }
    cleaned.freed_bytes += cache::remove_unused(home)?;
    for dir in stores.into_iter().filter(|dir: &PathBuf| dir.join("HEAD").exists()) {
        match prune(context, &Store::at(dir, &context.env, &context.stop)) {
            Ok(bytes) => cleaned.freed_bytes += bytes,
            Err(why) => cleaned.kept.push(format!("old snapshots: {why:#}")),
        }
    }
    Ok(cleaned)
}

/// Cleans each closed run of one contract, and returns where its store is.
fn clean_contract(
    context: &Context,
    id: &str,
    may_discard: MayDiscard<'_>,
    cleaned: &mut Cleaned,
) -> Result<Option<PathBuf>> {
    let stored = StoredContract::find(&context.home, id)?;
    let latest = LockedRun::take(context, &Run::latest(&context.home, stored)?, &())?;
    for number in 1..=latest.number {
        let mut run = Run::numbered(&context.home, latest.stored.clone(), number)?;
        migrate::migrate(&mut run, context)?;
        if !run.state.stage.is_closed() {
            if run.worktrees().exists() {
                cleaned.kept.push(format!("{}: still open", run.name()));
            }
            continue;
        }
        let mut parts = Vec::from_iter([run.clone()].into_iter().chain(run.slices().begun()?));
        parts.retain(|part| part.worktrees().exists() && part.state.trees_passed_to.is_none());
        if let Err(why) = save_and_remove(&parts, context, may_discard, cleaned) {
            context.stop.check()?;
            cleaned.kept.push(format!("{}: {why:#}", run.name()));
        } else if !parts.is_empty() {
            cleaned.removed.push(run.name());
        }
        cleaned.removed_branches.extend(delete_merged_branch(&run, context)?);
    }
    Ok(latest.stored.store_dir(&context.home))
}

/// All are saved before any is removed, since a run reads its edits from its slices' workspaces.
fn save_and_remove(
    parts: &[Run],
    context: &Context,
    may_discard: MayDiscard<'_>,
    cleaned: &mut Cleaned,
) -> Result<()> {
    let save = |part| save_for_good(part, context, may_discard, &mut cleaned.kept);
    let kept = parts.iter().map(save).collect::<Result<Vec<_>>>()?;
    for (part, kept) in parts.iter().zip(kept) {
        cleaned.freed_bytes += remove_trees(part, context, &kept)?;
    }
    Ok(())
}

fn prune(context: &Context, store: &Store) -> Result<u64> {
    let before = fs::size_of(store.dir());
    store.prune(|| {
        let (open, unreadable) = listing::all_open(&context.home)?;
        let uses_it = |run: &Run| run.trees().store(context).dir() == store.dir();
        Ok(unreadable.is_empty() && !open.iter().any(uses_it))
    })?;
    Ok(before.saturating_sub(fs::size_of(store.dir())))
}

/// Puts all work in the workspace into the store, and returns the trees that are still needed.
fn save_for_good(
    run: &Run,
    context: &Context,
    may_discard: MayDiscard<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<ObjectId>> {
    if preflight::require_workspace(run).is_ok() {
        let workspace = run.trees().workspace(context)?;
        let mut ignored = run.change().newly_ignored(&workspace)?;
        let is_by_hand = run.stored.contract.agent == Agent::Manual;
        if is_by_hand {
            ignored.extend(written_among_by_products(run, &workspace));
        }
        ignored.retain(|path| !is_rebuilt(path) && (is_by_hand || zones::is_secret(path)));
        ignored.extend(run.change().snapshot(&workspace)?.nested_repositories);
        let ignored = names(ignored);
        let named = Vec::from_iter(ignored.iter().take(MAX_NAMED).map(String::as_str)).join(", ");
        ensure!(
            ignored.is_empty() || may_discard(&run.name(), &ignored)?,
            "no commit can keep its ignored files or other repositories ({named}). Move them out of {}, or give `--force`.",
            workspace.top.display()
        );
        for (store, commit) in run.change().keep_own_commits(&workspace)? {
            let store = text::shell_word(&store.to_string_lossy()).to_string();
            let name = run.name();
            notes.push(format!("{name}: a commit of yours, for `git fetch {store} {commit}`"));
        }
    }
    let saved = if run.state.has_trees { run.change().save(context)? } else { None };
    let last = saved.as_ref().or(run.state.saved.as_ref()).map(|saved| &saved.tree);
    let verified = run.state.rounds.last().map(|round| &round.verification.tree);
    let kept = last.into_iter().chain(verified).cloned().collect();
    saved.map_or(Ok(()), |saved| append(run, Event::Saved(saved)))?;
    Ok(kept)
}

/// The files in folders that setup made, which were written after it.
fn written_among_by_products(run: &Run, workspace: &Worktree) -> Vec<PathBuf> {
    let modified = |path: &Path| path.symlink_metadata().and_then(|found| found.modified()).ok();
    // Setup ends by writing the workspace's git settings anew.
    let set_up = modified(&workspace.git_dir().join("config"));
    let made = &run.state.baseline.by_products.folders_and_files;
    let folders = made.iter().unique().filter(|name| !is_rebuilt(name.as_ref()));
    let folders = folders.sorted().map(|name| workspace.top.join(name));
    let files =
        folders.filter(|path| fs::is_real_dir(path)).flat_map(walkdir::WalkDir::new).flatten();
    files
        .filter(|file| file.file_type().is_file() && modified(file.path()) > set_up)
        .filter_map(|file| Some(file.path().strip_prefix(&workspace.top).ok()?.to_owned()))
        .collect()
}

/// Returns how many bytes that freed.
fn remove_trees(run: &Run, context: &Context, kept: &[ObjectId]) -> Result<u64> {
    if run.state.has_trees {
        // This comes first, so that a half-removed workspace is never read as a change that deletes files.
        append(run, Event::Cleaned)?;
        run.trees().store(context).release_snapshots(&run.name(), kept)?;
    }
    let bytes = fs::size_of(&run.worktrees());
    run.trees().workspace_as_it_is(context).remove()?;
    fs::remove(&run.worktrees())?;
    Ok(bytes)
}

/// The caller holds the lock of the run's contract.
fn append(run: &Run, event: Event) -> Result<()> {
    let event = match &run.part {
        Some(part) => Event::InSlice { name: part.slice.name.clone(), event: Box::new(event) },
        None => event,
    };
    journal::append(&run.journal_file(), event).map(drop)
}

/// Whether the commit's branch is still where the gate put it, and the user's own branch has it too.
fn is_merged(run: &Run, commit: &Commit) -> bool {
    let repo = run.repo();
    let tip_of = |branch: &str| repo.commit_at(&format!("refs/heads/{branch}")).ok().flatten();
    let target = run.state.merged_into.clone().or_else(|| repo.branch().ok()?);
    let has_it = |name: &str| {
        tip_of(name).is_some_and(|tip| repo.contains(&tip, &commit.id).unwrap_or(false))
    };
    let is_users = |name: &str| branch::made_by_the_gate(run).is_ok_and(|is_made| !is_made(name));
    tip_of(&commit.branch).as_ref() == Some(&commit.id)
        && target.is_some_and(|name| has_it(&name) && is_users(&name))
}

fn delete_merged_branch(run: &Run, context: &Context) -> Result<Option<String>> {
    let Some(Commit { id, branch, .. }) =
        run.state.commit.as_ref().filter(|commit| is_merged(run, commit))
    else {
        return Ok(None);
    };
    let (git, name) = (Git::new(&run.repo().top, &context.env), format!("refs/heads/{branch}"));
    if !git.clone().args(["for-each-ref", "--format=%(worktreepath)", &name]).line()?.is_empty() {
        return Ok(None);
    }
    branch::remove_stale_branch_lock(run, branch)?;
    git.args(["update-ref", "-d", &name]).arg(id).run()?;
    Ok(Some(branch.clone()))
}

/// Whether tools make this ignored path whenever they run, so that nobody wrote it by hand.
fn is_rebuilt(path: &Path) -> bool {
    let mut names = path.iter().filter_map(|name| name.to_str());
    names.any(|name| name == fs::FINDERS_FILE || crate::lang::api::build::is_installed(name))
}
