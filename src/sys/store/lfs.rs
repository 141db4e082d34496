//! Git LFS files. The store has its own copies, so `git lfs prune` in the checkout loses nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{COPY_DEADLINE, Origin, RUN_REFS, Store};
use crate::sys::{Git, ObjectId, fs, text};

impl Store {
    /// An address that leads back to the store, so that git-lfs downloads nothing.
    pub(in crate::sys) fn lfs_url(&self) -> String {
        url::Url::from_directory_path(&self.dir).map(String::from).unwrap_or_default()
    }

    pub(super) fn uses_lfs(&self, origin: &Origin) -> bool {
        origin.config.iter().any(|(key, _)| key.starts_with("filter.lfs."))
            && self.env.find_program("git-lfs").is_some()
    }

    /// Whether the user has LFS set up, and the commit has attributes that ask for it.
    pub fn has_lfs_files(&self, origin: &Origin, commit: &ObjectId) -> Result<bool> {
        let grep = (self.git().env("GIT_LITERAL_PATHSPECS", "0"))
            .args(["grep", "--quiet", "--fixed-strings", "filter=lfs"])
            .arg(commit)
            .args(["--", ":(glob)**/.gitattributes"]);
        Ok(self.uses_lfs(origin) && grep.output()?.exit.success())
    }

    /// Takes the files from the user's repository, and else from its remote.
    pub(super) fn import_lfs(&self, from: &Origin, commit: &ObjectId) -> Result<Option<String>> {
        if !self.has_lfs_files(from, commit)? {
            return Ok(None);
        }
        let (theirs, ours) = (self.lfs_folder_of(from)?, self.lfs_folder());
        let needed = self.lfs_files(&[commit.as_str()])?;
        needed.iter().try_for_each(|name| link_or_copy(&theirs.join(name), &ours.join(name)))?;
        let missing = || needed.iter().filter(|name| !ours.join(name).exists()).count();
        if missing() > 0 {
            let settings = from.repo.common_dir()?.join("config");
            let keys = from.config.iter().map(|(key, _)| key);
            let remotes = keys.filter_map(|key| key.strip_prefix("remote.")?.strip_suffix(".url"));
            let remote = remotes.min_by_key(|name| *name != "origin").unwrap_or("origin");
            let mut git = Git::new(&from.repo.top, &self.env)
                .config(&format!("include.path={}", settings.display()));
            // A remote on this machine would inherit the setting, so it is given only where needed.
            if from.config.get("lfs.storage").is_some() {
                git = git.config(&format!("lfs.storage={}", self.dir.join("lfs").display()));
            }
            git.env("GIT_DIR", &self.dir)
                .env("GIT_WORK_TREE", &from.repo.top)
                .args(["lfs", "fetch", remote, commit.as_str()])
                .deadline(COPY_DEADLINE)
                .stop(&self.stop)
                .unattended()
                .output()?;
        }
        Ok(Some(missing()).filter(|count| *count > 0).map(|count| {
            let files = text::count(count, "LFS file");
            format!("neither your repository nor its remote gave {files}, so only pointers are checked out")
        }))
    }

    /// Copies LFS files that a run of Selfdex 0.2 left in the user's repository.
    pub fn adopt_lfs(&self, from: &Origin, tree: &ObjectId) -> Result<()> {
        if !self.has_lfs_files(from, tree)? {
            return Ok(());
        }
        let (theirs, ours) = (self.lfs_folder_of(from)?, self.lfs_folder());
        let needed = self.lfs_files(&[tree.as_str()])?;
        needed.iter().try_for_each(|name| link_or_copy(&theirs.join(name), &ours.join(name)))
    }

    pub(super) fn export_lfs(
        &self,
        to: &Origin,
        commit: &ObjectId,
        parent: &ObjectId,
    ) -> Result<()> {
        if !self.has_lfs_files(to, commit)? {
            return Ok(());
        }
        let (theirs, ours) = (self.lfs_folder_of(to)?, self.lfs_folder());
        let added = self.lfs_files(&[parent.as_str(), commit.as_str()])?;
        added.iter().try_for_each(|name| link_or_copy(&ours.join(name), &theirs.join(name)))
    }

    /// Deletes the files that nothing kept by a run refers to.
    pub(super) fn prune_lfs(&self) -> Result<()> {
        let folder = self.lfs_folder();
        if !folder.exists() {
            return Ok(());
        }
        let mut kept = BTreeSet::new();
        let refs = self.git().args(["for-each-ref", "--format=%(objectname)", RUN_REFS]).line()?;
        for object in BTreeSet::from_iter(refs.lines()) {
            kept.extend(self.lfs_files(&[object])?.into_iter().map(|name| folder.join(name)));
        }
        let files = walkdir::WalkDir::new(&folder).min_depth(3).into_iter().flatten();
        files
            .filter(|file| !kept.contains(file.path()))
            .try_for_each(|file| fs::remove(file.path()))
    }

    /// The files of one revision, or those that differ between two, as paths in a folder of objects.
    fn lfs_files(&self, revisions: &[&str]) -> Result<Vec<PathBuf>> {
        let listed = self.git().args(["lfs", "ls-files", "--long"]).args(revisions).line()?;
        let name = |line: &str| {
            let id = line.get(..64).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some(PathBuf::from_iter([&id[..2], &id[2..4], id]))
        };
        Ok(listed.lines().filter_map(name).collect())
    }

    fn lfs_folder(&self) -> PathBuf {
        self.dir.join("lfs/objects")
    }

    fn lfs_folder_of(&self, origin: &Origin) -> Result<PathBuf> {
        let storage = origin.config.path("lfs.storage", &self.env).unwrap_or_else(|| "lfs".into());
        Ok(origin.repo.common_dir()?.join(storage).join("objects"))
    }
}

/// Does nothing if the source is absent, or the target is there already.
fn link_or_copy(from: &Path, to: &Path) -> Result<()> {
    let Some(folder) = to.parent().filter(|_| from.exists() && !to.exists()) else {
        return Ok(());
    };
    let transfer = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        std::fs::hard_link(from, to).or_else(|_| {
            let copy = tempfile::NamedTempFile::new_in(folder)?;
            std::fs::copy(from, &copy)?;
            Ok(copy.persist(to).map(drop)?)
        })
    };
    transfer().with_context(|| format!("cannot write {}", to.display()))
}
