//! Putting the trees of slices together. Their boundaries keep them apart, so no file is merged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::contract::Slice;
use crate::run::{Event, LockedRun, Run};
use crate::store::Context;
use crate::sys::{Edit, ObjectId, Problem, Worktree};

type Edits = BTreeMap<PathBuf, Edit>;

/// Fixes the commit that a slice starts from: the base, with all that it needs.
pub(super) fn begin_slice(run: &mut LockedRun<'_>, slice: &Slice) -> Result<()> {
    if run.state.slices.contains_key(&slice.name) {
        return Ok(());
    }
    let mut base = run.approved()?.base().clone();
    let needed = run.stored.contract.slices.needed_by(slice);
    if !needed.is_empty() {
        let scratch = scratch_tree(run, run.context)?;
        let tree = scratch.tree_with(&base, passed_edits(run, &scratch, needed)?.values())?;
        base = run.trees().keep(&tree, run.context)?;
        run.trees().keep_commit(&base, run.context)?;
    }
    run.append(Event::SliceBegan { name: slice.name.clone(), base })
}

/// The base with the edits of every slice, the unfinished ones as they are now.
pub(in crate::run) fn join_slices(run: &Run, context: &Context) -> Result<ObjectId> {
    let (scratch, slices) = (scratch_tree(run, context)?, &run.stored.contract.slices);
    let mut edits = passed_edits(run, &scratch, slices.iter())?;
    for slice_run in run.slices().begun()?.iter().filter(|slice| slice.state.is_prepared()) {
        let own = &slice_run.part.as_ref().context("not a slice")?.slice;
        if run.slices().has_passed(&own.name) {
            continue;
        }
        let saved = slice_run.state.saved.as_ref().map(|saved| saved.tree.clone());
        let Some(tree) = slice_run.change().read_edits(context)?.or(saved) else { continue };
        for edit in scratch.edits(slice_run.approved()?.base(), &tree)? {
            // Where it strays into work that has passed, that work stands.
            if own.write.contains(&run.in_project(&edit.path)) || !edits.contains_key(&edit.path) {
                edits.insert(edit.path.clone(), edit);
            }
        }
    }
    scratch.tree_with(run.approved()?.base(), edits.values())
}

fn passed_edits<'s>(
    run: &Run,
    scratch: &Worktree,
    slices: impl IntoIterator<Item = &'s Slice>,
) -> Result<Edits> {
    let mut edits = Edits::new();
    for (from, to) in
        slices.into_iter().filter_map(|slice| run.state.slices.get(&slice.name)?.passed())
    {
        for edit in scratch.edits(from, to)? {
            let builds_on_it =
                edits.get(&edit.path).is_none_or(|earlier| earlier.after == edit.before);
            ensure!(builds_on_it, changed_twice(run, &edit.path));
            edits.insert(edit.path.clone(), edit);
        }
    }
    Ok(edits)
}

/// This can happen only where a boundary's entry was taken for a file, and is a folder.
fn changed_twice(run: &Run, path: &Path) -> Problem {
    let cause =
        format!("two slices that ran side by side both changed {}", run.in_project(path).display());
    Problem::new(cause, "Plan again, with one of them `after` the other.")
}

/// A worktree that only builds trees. Its index belongs to no folder.
fn scratch_tree(run: &Run, context: &Context) -> Result<Worktree> {
    let store = run.trees().workspace(context)?.store;
    Ok(Worktree { top: run.dir(), index: run.dir().join("join"), store })
}
