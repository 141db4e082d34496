//! Putting the trees of slices together. Their boundaries keep them apart, so no file is merged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::contract::Slice;
use crate::run::{Event, LockedRun, Run, Side};
use crate::store::Context;
use crate::sys::{Edit, ObjectId, Problem, Worktree};

type Edits = BTreeMap<PathBuf, Edit>;

impl LockedRun<'_> {
    /// Fixes the commit that a slice starts from: the base, with all that it needs.
    pub(super) fn begin_slice(&mut self, slice: &Slice) -> Result<()> {
        if self.state.slices.contains_key(&slice.name) {
            return Ok(());
        }
        let mut base = self.approved()?.base().clone();
        let needed = self.stored.contract.slices.needed_by(slice);
        if !needed.is_empty() {
            let bench = self.bench(self.context)?;
            let tree = bench.tree_with(&base, self.passed_edits(&bench, needed)?.values())?;
            base = self.keep(&tree, self.context)?;
            self.keep_commit(&base, self.context)?;
        }
        self.append(Event::SliceBegan { name: slice.name.clone(), base })
    }
}

impl Run {
    /// The base with the edits of every slice, the unfinished ones as they are now.
    pub(in crate::run) fn join_slices(&self, context: &Context) -> Result<ObjectId> {
        let (bench, slices) = (self.bench(context)?, &self.stored.contract.slices);
        let mut edits = self.passed_edits(&bench, slices.iter())?;
        for run in self.slices()?.iter().filter(|slice| slice.state.is_prepared()) {
            let own = &run.part.as_ref().context("not a slice")?.slice;
            if self.has_passed(&own.name) {
                continue;
            }
            let tree = match run.require_workspace() {
                Ok(()) => Some(run.snapshot(&run.worktree(Side::Workspace, context)?)?.tree),
                Err(_) => run.state.saved.as_ref().map(|saved| saved.tree.clone()),
            };
            let Some(tree) = tree else { continue };
            for edit in bench.edits(run.approved()?.base(), &tree)? {
                // Where it strays into work that has passed, that work stands.
                if own.write.contains(&self.in_project(&edit.path))
                    || !edits.contains_key(&edit.path)
                {
                    edits.insert(edit.path.clone(), edit);
                }
            }
        }
        bench.tree_with(self.approved()?.base(), edits.values())
    }

    fn passed_edits<'s>(
        &self,
        bench: &Worktree,
        slices: impl IntoIterator<Item = &'s Slice>,
    ) -> Result<Edits> {
        let mut edits = Edits::new();
        for (from, to) in
            slices.into_iter().filter_map(|slice| self.state.slices.get(&slice.name)?.passed())
        {
            for edit in bench.edits(from, to)? {
                let builds_on_it =
                    edits.get(&edit.path).is_none_or(|earlier| earlier.after == edit.before);
                ensure!(builds_on_it, self.changed_twice(&edit.path));
                edits.insert(edit.path.clone(), edit);
            }
        }
        Ok(edits)
    }

    /// Possible only where a boundary's entry was taken for a file, and is a folder.
    fn changed_twice(&self, path: &Path) -> Problem {
        let cause = format!(
            "two slices that ran side by side both changed {}",
            self.in_project(path).display()
        );
        Problem::new(cause, "Plan again, with one of them `after` the other.")
    }

    /// For making trees, with an index that belongs to no folder.
    fn bench(&self, context: &Context) -> Result<Worktree> {
        let store = self.worktree(Side::Verification, context)?.store;
        Ok(Worktree { top: self.dir(), index: self.dir().join("join"), store })
    }
}
