//! Where a project is, and which commit of it is read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use git2::{ErrorCode, ObjectType, Oid, Repository};

use crate::sys::{Hint, ObjectId, Problem, Repo};

const HOW_TO_NAME: &str = "Name the folder that holds the project.";

#[derive(Debug, Clone)]
pub struct Target {
    /// The project root, canonical.
    pub dir: PathBuf,
    pub repo: Option<Repo>,
    /// From the top of the repository to the project root; empty when they are the same.
    pub subdir: PathBuf,
    /// `None` when nothing of the project is committed. It is then read from disk.
    pub base: Option<ObjectId>,
}

impl Target {
    pub fn locate(dir: &Path) -> Result<Self> {
        let dir = (dir.canonicalize())
            .with_context(|| format!("cannot open {}", dir.display()))
            .hint(HOW_TO_NAME)?;
        if !dir.is_dir() {
            let cause = format!("{} is not a folder", dir.display());
            return Err(Problem::new(cause, HOW_TO_NAME).into());
        }
        let mut target = Self { dir, repo: None, subdir: PathBuf::new(), base: None };
        let Some(repo) = Repo::discover(&target.dir)? else {
            return Ok(target);
        };
        // `core.worktree` can put a repository's files somewhere else altogether.
        let Ok(subdir) = target.dir.strip_prefix(&repo.top) else {
            return Ok(target);
        };
        target.subdir = subdir.to_owned();
        if let Some(head) = repo.commit_at("HEAD")? {
            target.base = target.tree_in(&repo.open()?, &head)?.map(|_| head);
        }
        target.repo = Some(repo);
        Ok(target)
    }

    /// The same project, to be read at another commit.
    pub fn at(self, commit: &ObjectId) -> Result<Self> {
        let repo = self.repo.as_ref().context("the project is not in a git repository")?;
        if self.tree_in(&repo.open()?, commit)?.is_none() {
            let cause = format!("{} has no folder {}", commit.short(), self.subdir.display());
            return Err(Problem::new(cause, "Start on a commit that has the project.").into());
        }
        Ok(Self { base: Some(commit.clone()), ..self })
    }

    /// A repository, from its top.
    pub fn whole(repo: &Repo, base: Option<&ObjectId>) -> Self {
        Self {
            dir: repo.top.clone(),
            repo: Some(repo.clone()),
            subdir: PathBuf::new(),
            base: base.cloned(),
        }
    }

    /// The top of the checkout, or the project root where there is none.
    pub fn top(&self) -> &Path {
        self.repo.as_ref().map_or(&self.dir, |repo| &repo.top)
    }

    /// The project's folder within a commit, or within a tree of the whole repository.
    pub(super) fn tree_in(&self, git: &Repository, revision: &ObjectId) -> Result<Option<Oid>> {
        let top = (revision.tree_in(git))
            .with_context(|| format!("cannot read {}", revision.short()))
            .hint("Check the repository with `git fsck`.")?;
        if self.subdir.as_os_str().is_empty() {
            return Ok(Some(top.id()));
        }
        match top.get_path(&self.subdir) {
            Ok(entry) => Ok((entry.kind() == Some(ObjectType::Tree)).then(|| entry.id())),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::fixture::Project;

    #[test]
    fn only_a_committed_folder_has_a_base() {
        let project = Project::folder(&[("app/a.py", "")]);
        assert!(project.target().repo.is_none());

        project.git(&["init", "-q"]);
        assert!(project.target().repo.is_some() && project.target().base.is_none());

        project.commit("start");
        project.write(&[("new/b.py", "")]);
        let app = Target::locate(&project.path("app")).unwrap();
        assert_eq!(app.subdir, Path::new("app"));
        assert!(app.base.is_some());
        assert_eq!(Target::locate(&project.path("new")).unwrap().base, None);
    }

    #[test]
    fn a_file_or_a_missing_folder_is_refused_with_a_next_step() {
        let project = Project::folder(&[("a.py", "")]);
        for name in ["a.py", "missing"] {
            let error = Target::locate(&project.path(name)).unwrap_err();
            assert_eq!(Problem::next_step_of(&error), Some(HOW_TO_NAME));
        }
    }
}
