//! Which files of a workspace make up its change, and keeping that change safe.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

use super::sealed::SealedFiles;
use super::worktrees::{lies_under, names};
use super::{Run, Step, preflight};
use crate::analysis::zones;
use crate::contract::{Code, Finding, secret};
use crate::lang::Class;
use crate::run::slices::join;
use crate::store::Context;
use crate::sys::{Env, ObjectId, Snapshot, Worktree, is_cipher};
use crate::verify::policy::Scope;
use crate::verify::{ChangedFile, Diff};

const MAX_RULES_BYTES: u64 = 1 << 20;

/// What setup and the checks leave behind on the base commit. It is never part of a change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ByProducts {
    /// Whole folders, whose files may have other names the next time.
    pub(super) folders_and_files: Vec<String>,
    /// Inside the boundary only these very files count, so that no new file there is lost.
    inside_boundary: BTreeSet<String>,
}

/// The workspace as it was read at some point, verified or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub tree: ObjectId,
    pub changes: Vec<ChangedFile>,
}

/// What commands have left in a tree, whatever the boundary.
#[derive(Serialize, Deserialize)]
pub struct Leavings {
    untracked: Vec<String>,
    /// The files among them that git does not ignore.
    new_files: Vec<String>,
}

impl Leavings {
    pub fn of(worktree: &Worktree) -> Result<Self> {
        Ok(Self {
            untracked: names(worktree.untracked()?),
            new_files: names(worktree.new_files()?),
        })
    }
}

impl ByProducts {
    pub(super) fn note(&mut self, run: &Run, worktree: &Worktree) -> Result<()> {
        self.add(run, Leavings::of(worktree)?);
        Ok(())
    }

    pub(super) fn add(&mut self, run: &Run, Leavings { untracked, new_files }: Leavings) {
        self.folders_and_files.extend(untracked);
        let may_write = |file: &String| run.change().may_write(Path::new(file));
        self.inside_boundary.extend(new_files.into_iter().filter(may_write));
    }

    /// Names each file that is a by-product now, since inside a boundary no whole folder counts.
    pub(super) fn keep_out_of_a_wider_boundary(
        &mut self,
        run: &Run,
        worktree: &Worktree,
    ) -> Result<()> {
        let mut files = worktree.new_files()?;
        files.retain(|file| self.include(run, file));
        self.inside_boundary.extend(names(files));
        Ok(())
    }

    fn include(&self, run: &Run, path: &Path) -> bool {
        if run.change().may_write(path) {
            self.inside_boundary.contains(&*path.to_string_lossy())
        } else {
            lies_under(path, &self.folders_and_files)
        }
    }
}

/// The edits in a run's workspace.
pub struct Change<'a> {
    pub(super) run: &'a Run,
}

impl Change<'_> {
    /// A file that the boundary names is always taken, even if it is ignored or a by-product.
    pub(super) fn snapshot(&self, workspace: &Worktree) -> Result<Snapshot> {
        let entries = self.run.stored.contract.write.entries().iter();
        let named: Vec<PathBuf> = entries.map(|entry| self.run.subdir().join(entry)).collect();
        let by_products = &self.run.state.baseline.by_products;
        let is_wanted = |path: &Path| !by_products.include(self.run, path);
        let mut snapshot = workspace.snapshot(self.run.base()?, &named, is_wanted)?;
        if let Some(sealed) = SealedFiles::of(self.run) {
            snapshot.tree = sealed.with_holdout(workspace, &snapshot.tree)?;
        }
        Ok(snapshot)
    }

    /// What git ignores in the workspace, and neither setup nor the baseline made.
    pub(super) fn newly_ignored(&self, workspace: &Worktree) -> Result<Vec<PathBuf>> {
        let known = &self.run.state.baseline.by_products.folders_and_files;
        let mut ignored = workspace.ignored()?;
        // A folder that ignores itself is listed along with what it holds.
        ignored.dedup_by(|path, folder| path.starts_with(folder));
        ignored.retain(|path| !lies_under(path, known));
        Ok(ignored)
    }

    /// The ignored files that are inside the boundary. They will not be committed.
    pub(super) fn left_out(&self, ignored: &[PathBuf]) -> Vec<String> {
        let inside = ignored.iter().filter(|path| self.may_write(path));
        names(inside.take(20).map(|path| self.run.in_project(path)).collect())
    }

    /// Builds leave ignored files anywhere, and none is committed. But no build writes a credential
    /// file, or adds a rule that hides the code it wrote.
    pub(super) fn hidden_breaches(
        &self,
        workspace: &Worktree,
        ignored: &[PathBuf],
        diff: &Diff,
        scope: &Scope,
    ) -> Result<Vec<Finding>> {
        let is_rules = |path: &Path| path.ends_with(".gitignore");
        let mut new_rules = Vec::new();
        for change in &diff.changes {
            if let Some(new) = change.new.as_ref().filter(|new| is_rules(&new.repo_path)) {
                let (before, after) = (diff.text_or_empty(&change.old)?, diff.text_of(new)?);
                new_rules.push(added_rules(&new.repo_path, &before, &after)?);
            }
        }
        for path in ignored.iter().filter(|path| is_rules(path)) {
            let file = workspace.top.join(path);
            let found = file.symlink_metadata();
            if found.is_ok_and(|found| found.is_file() && found.len() < MAX_RULES_BYTES) {
                let bytes = std::fs::read(file)?;
                new_rules.push(added_rules(path, "", &String::from_utf8_lossy(&bytes))?);
            }
        }
        let is_suspect = |path: &&PathBuf| {
            let hides = |(folder, rules): &(PathBuf, Gitignore)| {
                path.strip_prefix(folder)
                    .is_ok_and(|below| rules.matched_path_or_any_parents(below, false).is_ignore())
            };
            let is_secret = zones::is_secret(path);
            // A virtual environment may be called `.env`.
            !workspace.top.join(path).is_dir()
                && (is_secret || (Class::of(path).is_maintained() && new_rules.iter().any(hides)))
        };
        let mut breaches = Vec::new();
        for path in ignored.iter().filter(is_suspect) {
            if let Some(mut finding) = scope.judge(&self.run.in_project(path), path) {
                finding.message += " Git ignores it; remove it.";
                breaches.push(finding);
            }
        }
        Ok(breaches)
    }

    /// A tree has such files as they are stored, so an edit would be committed in plain text.
    pub(super) fn unencrypted(&self, workspace: &Worktree, diff: &Diff) -> Result<Vec<Finding>> {
        let written = diff.changes.iter().filter_map(|change| {
            let is_unchanged = |new| change.old.as_ref().is_some_and(|old| old.has_content_of(new));
            change.new.as_ref().filter(|new| !is_unchanged(new))
        });
        let mut filtered = workspace.filters_of(written.map(|version| &version.repo_path))?;
        filtered.retain(|(_, filter)| is_cipher(filter));
        let finding = |(path, filter): &(PathBuf, String)| {
            let message = format!(
                "Git encrypts this file with `{filter}`, and a run has no key. Edit it in your checkout."
            );
            Finding::new(Code::ProtectedPath, message).at(self.run.in_project(path))
        };
        Ok(filtered.iter().map(finding).collect())
    }

    /// The run's edits as they are now, if it has anywhere to edit.
    pub(super) fn read_edits(&self, context: &Context) -> Result<Option<ObjectId>> {
        if self.run.state.stage.step() == Step::Slices
            && self.run.state.has_trees
            && self.run.worktrees().is_dir()
        {
            return join::join_slices(self.run, context).map(Some);
        }
        if preflight::require_workspace(self.run).is_err() {
            return Ok(None);
        }
        Ok(Some(self.snapshot(&self.run.trees().workspace(context)?)?.tree))
    }

    /// Reads the workspace, if there is one, and keeps its tree in the store.
    pub(super) fn save(&self, context: &Context) -> Result<Option<Saved>> {
        let Some(tree) = self.read_edits(context)? else {
            return Ok(None);
        };
        self.run.trees().keep(&tree, context)?;
        Ok(Some(Saved { changes: self.diff_to(&tree)?.summary(), tree }))
    }

    /// Keeps the commits that a person made in the workspace, which only its `.git` folder has.
    /// Returns each with the store that now has it.
    pub(super) fn keep_own_commits(
        &self,
        workspace: &Worktree,
    ) -> Result<Vec<(PathBuf, ObjectId)>> {
        let mut kept = Vec::new();
        for tree in workspace.with_submodules()? {
            let commits = tree.own_commits();
            tree.adopt(&commits)?;
            for commit in commits {
                tree.store.keep(&self.run.name(), &commit)?;
                kept.push((tree.store.dir().to_owned(), commit));
            }
        }
        Ok(kept)
    }

    pub fn diff_to(&self, tree: &ObjectId) -> Result<Diff> {
        Diff::between(&self.run.trees().objects(), self.run.subdir(), self.run.base()?, tree)
    }

    fn may_write(&self, repo_path: &Path) -> bool {
        self.run.stored.contract.write.contains(&self.run.in_project(repo_path))
    }

    /// The change as of the last turn or verification, with secrets masked.
    pub fn patch(&self, env: &Env) -> Result<String> {
        self.run.remember_secrets(env);
        Ok(match &self.run.state.saved {
            Some(saved) => secret::mask(&self.diff_to(&saved.tree)?.patch()),
            None => String::new(),
        })
    }
}

/// The folder that a `.gitignore` governs, and the rules that it has gained.
fn added_rules(file: &Path, before: &str, after: &str) -> Result<(PathBuf, Gitignore)> {
    let (known, mut rules) = (BTreeSet::from_iter(before.lines()), GitignoreBuilder::new(""));
    for rule in after.lines().filter(|rule| !known.contains(rule)) {
        // Git passes over a rule that it cannot read, too.
        let _ = rules.add_line(None, rule);
    }
    Ok((file.parent().unwrap_or(file).to_owned(), rules.build()?))
}
