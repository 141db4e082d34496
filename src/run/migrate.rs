//! Moving a run of Selfdex 0.2 into the store.
//!
//! Its trees were linked worktrees of the user's repository, and its snapshots were refs there.
//! Each step can be repeated, and nothing leaves their repository before the store has it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::event::GitDirs;
use super::{Event, Run, Side, cache, journal};
use crate::contract::Carried;
use crate::store::Context;
use crate::sys::{Git, GitConfig, Head, ObjectId, Origin, Repo, Store, Worktree, fs};

/// The caller holds the run's lock. A run whose project cannot be found is left for later, so
/// that it can still be cancelled.
pub(super) fn migrate(run: &mut Run, context: &Context) -> Result<()> {
    let old_carried = context.home.carried_objects().join(&run.stored.contract.project.location);
    let carried = run.stored.contract.carried.clone().filter(|_| old_carried.is_dir());
    let store = run.trees().store(context);
    let carried = carried.filter(|carried| !store.repo().has(&carried.tree));
    if !run.needs_migration() && carried.is_none() {
        return Ok(());
    }
    let Ok(origin) = run.trees().origin(context) else { return Ok(()) };
    // Another clone has neither its snapshots nor its worktrees.
    let saved = run.state.saved.as_ref();
    if run.stored.has_moved() && saved.is_some_and(|saved| !origin.repo.has(&saved.tree)) {
        return Ok(());
    }
    let (theirs, base) = (origin.repo.common_dir()?.join("objects"), run.base()?.clone());
    store.create(&origin, &base)?;
    let bases = run.stored.contract.base.iter().chain([&base]);
    for commit in bases.filter(|commit| origin.repo.has(commit)) {
        store.import(&origin, commit)?;
    }
    if let Some(carried) = carried {
        store.copy_objects(&[old_carried, theirs], std::slice::from_ref(&carried.tree))?;
        store.keep(Carried::NAME_IN_STORE, &carried.tree)?;
    }
    if run.needs_migration() {
        for part in [run.clone()].into_iter().chain(run.slices().begun()?) {
            move_out_of(&part, &origin, context)?;
        }
        let entry = journal::append(&run.journal_file(), Event::Migrated)?;
        run.state.apply(&run.stored.contract, entry.event, entry.at);
    }
    Ok(())
}

fn move_out_of(run: &Run, origin: &Origin, context: &Context) -> Result<()> {
    let (store, git) = (run.trees().store(context), Git::new(&origin.repo.top, &context.env));
    let listed = git.clone().args(["for-each-ref", "--format=%(objectname) %(refname)"]);
    let listed = listed.arg(format!("refs/selfdex/{}/", run.name())).line()?;
    let refs = Vec::from_iter(listed.lines().filter_map(|line| line.split_once(' ')));
    let commits = run.state.commit.iter().chain(&run.state.delivery.fixed);
    let mut kept: Vec<ObjectId> = commits.map(|commit| commit.id.clone()).collect();
    kept.extend(refs.iter().flat_map(|(object, _)| ObjectId::try_from((*object).to_owned())));
    kept.retain(|object| origin.repo.has(object));
    take_objects(run, origin, &store, &kept)?;

    if let Some(GitDirs { workspace, verification }) = &run.state.linked_worktrees {
        convert(run, workspace, origin, context)?;
        let tree = run.worktrees().join(Side::Verification.folder());
        fs::remove(&tree)?;
        entry_for(&tree, verification, origin)?.map_or(Ok(()), |entry| fs::remove(&entry))?;
    }
    restore_hooks_path(run, &git)?;
    cache::move_into_private_home(&context.home, run)?;
    fs::remove(&run.dir().join("index"))?;
    let deletions: String = refs.iter().map(|(_, name)| format!("delete {name}\n")).collect();
    git.args(["update-ref", "--stdin"]).input(deletions).run().map(drop)
}

fn take_objects(run: &Run, origin: &Origin, store: &Store, objects: &[ObjectId]) -> Result<()> {
    store.copy_objects(&[origin.repo.common_dir()?.join("objects")], objects)?;
    for object in objects {
        store.adopt_lfs(origin, object)?;
        store.keep(&run.name(), object)?;
    }
    Ok(())
}

/// The folder in which the user's repository lists a linked worktree, if it still does.
fn entry_for(top: &Path, old_git_dir: &Path, origin: &Origin) -> Result<Option<PathBuf>> {
    let name = old_git_dir.file_name().unwrap_or_default();
    let entry = origin.repo.common_dir()?.join("worktrees").join(name);
    // Git gives the name of a removed worktree to the next one, which may be the user's.
    let registered = fs::read_text(&entry.join("gitdir"))?;
    Ok(registered
        .is_some_and(|path| Path::new(path.trim_end()) == top.join(".git"))
        .then_some(entry))
}

/// Gives the workspace a `.git` folder of its own, at the commit where it stood.
fn convert(run: &Run, old_git_dir: &Path, origin: &Origin, context: &Context) -> Result<()> {
    let tree = run.trees().workspace_as_it_is(context);
    let old = entry_for(&tree.top, old_git_dir, origin)?.map(|top| Repo { top });
    if run.state.has_trees && tree.top.is_dir() && (old.is_some() || !tree.git_dir().is_dir()) {
        let head = old.as_ref().and_then(|old| old.commit_at("HEAD").ok()?);
        let head = head.map_or_else(|| run.base().cloned(), Ok)?;
        if origin.repo.has(&head) {
            take_objects(run, origin, &tree.store, std::slice::from_ref(&head))?;
        }
        tree.store.import_files(origin, run.base()?)?;
        if let Some(old) = &old {
            // Setup cloned the submodules into the worktree's own git folder.
            tree.store.import_submodules(Some(&Origin::open(old, &context.env)?), run.base()?)?;
        }
        give_own_git_folder(run, &tree, &head)?;
    }
    old.map_or(Ok(()), |old| fs::remove(&old.top))
}

fn give_own_git_folder(run: &Run, tree: &Worktree, head: &ObjectId) -> Result<()> {
    let (branch, names_at) = (run.branch(), run.top_level().base()?);
    tree.reset_index(head)?;
    tree.write_submodule_git_dirs()?;
    let config = GitConfig::default();
    tree.write_git_dir(&Head { commit: head, branch: Some(&branch), names_at, config })
}

/// Setup could change `core.hooksPath` for the user, and a crash could keep it from being put back.
fn restore_hooks_path(run: &Run, git: &Git) -> Result<()> {
    let note = run.dir().join("hooks-path");
    let config = git.clone().args(["config", "--local"]);
    match fs::read_text(&note)?.as_deref() {
        None => return Ok(()),
        // It fails if the key is not set, which is as good.
        Some("") => drop(config.args(["--unset", "core.hooksPath"]).output()?),
        Some(path) => drop(config.args(["core.hooksPath", path]).run()?),
    }
    fs::remove(&note)
}
