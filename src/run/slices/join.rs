//! Putting the trees of slices together. Their boundaries keep them apart, so no file is merged.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::contract::Slice;
use crate::run::{Event, Live, Run, Side};
use crate::sys::{Edit, Env, Git, ObjectId, ObjectStore, Problem, Worktree};

type Edits = BTreeMap<PathBuf, Edit>;

impl Live<'_> {
    /// Fixes the commit that a slice starts from: the base, with all that it needs.
    pub(super) fn begin_slice(&mut self, slice: &Slice) -> Result<()> {
        if self.state.slices.contains_key(&slice.name) {
            return Ok(());
        }
        let (mut base, env) = (self.approved()?.base().clone(), &self.center.env);
        let needed = self.filed.contract.slices.needed_by(slice);
        if !needed.is_empty() {
            let bench = self.bench(env, None)?;
            let tree = bench.tree_with(&base, self.passed_edits(&bench, needed)?.values())?;
            let mut commit = Git::new(&self.repo().top, env).args([
                "commit-tree",
                "--no-gpg-sign",
                "-m",
                "Slices so far",
                "-p",
            ]);
            for who in ["GIT_AUTHOR", "GIT_COMMITTER"] {
                commit = commit
                    .env(&format!("{who}_NAME"), "Selfdex")
                    .env(&format!("{who}_EMAIL"), "selfdex@localhost");
            }
            base = commit.arg(&base).arg(tree).object_id()?;
            self.keep(&base, env)?;
        }
        self.append(Event::SliceBegan { name: slice.name.clone(), base })
    }
}

impl Run {
    /// The base with the edits of every slice, the unfinished ones as they are now.
    pub(in crate::run) fn join_slices(
        &self,
        env: &Env,
        objects: Option<ObjectStore>,
    ) -> Result<ObjectId> {
        let (bench, slices) = (self.bench(env, objects.clone())?, &self.filed.contract.slices);
        let mut edits = self.passed_edits(&bench, slices.iter())?;
        for run in self.slices()?.iter().filter(|it| it.state.is_prepared()) {
            let own = &run.part.as_ref().context("not a slice")?.slice;
            if self.has_passed(&own.name) {
                continue;
            }
            let tree = match run.require_workspace() {
                Ok(()) => Some(
                    run.snapshot(&Worktree {
                        objects: objects.clone(),
                        ..run.worktree(Side::Workspace, env)?
                    })?
                    .tree,
                ),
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
            slices.into_iter().filter_map(|it| self.state.slices.get(&it.name)?.passed())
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
    fn bench(&self, env: &Env, objects: Option<ObjectStore>) -> Result<Worktree> {
        Ok(Worktree {
            index: self.dir().join("join"),
            objects,
            ..self.worktree(Side::Proving, env)?
        })
    }
}
