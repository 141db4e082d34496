//! The `.git` folder of a [`Worktree`], which is there for the programs that run in it.
//!
//! The folder reads its objects from the store as alternates and holds nothing else of value, so
//! setup may install hooks and change settings there. Every write here assumes that symlinks were
//! planted in it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{GitConfig, ObjectId, Repo, Worktree, fs};

/// The commit, branch and settings that git sees in a worktree.
pub struct Head<'a> {
    pub commit: &'a ObjectId,
    pub branch: Option<&'a str>,
    /// The imported commit whose tags and branches are visible in the worktree.
    pub names_at: &'a ObjectId,
    pub config: GitConfig,
}

impl<'a> Head<'a> {
    pub fn detached(commit: &'a ObjectId) -> Self {
        Self { commit, branch: None, names_at: commit, config: GitConfig::default() }
    }
}

impl Worktree {
    pub fn git_dir(&self) -> PathBuf {
        self.top.join(".git")
    }

    /// The part of the store that git in the worktree reads. No sandbox can write there.
    pub fn shown_objects(&self) -> PathBuf {
        self.index.with_extension("objects")
    }

    /// Rewrites `HEAD`, the config and the index of the `.git` folder. Hooks, and commits made
    /// there, stay.
    pub fn write_git_dir(&self, head: &Head<'_>) -> Result<()> {
        let (dir, store) = (fs::create_dir_below(&self.top, ".git")?, self.store.dir());
        for folder in ["hooks", "objects/pack", "refs/heads", "refs/tags"] {
            fs::create_dir_below(&dir, folder)?;
        }
        for leftover in ["commondir", "config.lock", "index.lock", "HEAD.lock", "shallow"] {
            fs::remove(&dir.join(leftover))?;
        }
        let staged = self.git().args(["write-tree", "--missing-ok"]).object_id()?;
        self.store.show(&self.shown_objects(), head.commit, head.names_at, &staged)?;
        fs::write_below(&dir, "objects/info/alternates", self.alternates())?;
        let names = self.store.names_file(head.names_at);
        let copied = ["attributes", "info/exclude", "info/attributes", "shallow"]
            .map(|name| (store.join(name), name));
        for (source, name) in copied.into_iter().chain([(names, "packed-refs")]) {
            if let Ok(content) = std::fs::read(source) {
                fs::write_below(&dir, name, content)?;
            }
        }

        let own = (head.config.clone().with("core.bare", "false"))
            .with("core.logAllRefUpdates", "true")
            .with("core.attributesFile", dir.join("attributes").to_string_lossy())
            .with("gc.auto", "0")
            .with("submodule.active", ".")
            .with("lfs.url", self.store.lfs_url());
        let inherited = std::fs::read_to_string(store.join("config"))?;
        fs::write_below(&dir, "config", inherited + &own.to_text())?;
        let line = format!("{}\n", head.commit);
        match head.branch.map(|branch| format!("refs/heads/{branch}")) {
            Some(name) => {
                fs::remove(&fs::vacate_below(&dir, format!("{name}.lock"))?)?;
                fs::write_below(&dir, &name, line)?;
                fs::write_below(&dir, "HEAD", format!("ref: {name}\n"))?;
            }
            None => fs::write_below(&dir, "HEAD", line)?,
        }
        fs::copy_with_time(&self.index, &fs::vacate_below(&dir, "index")?)
    }

    /// After [`Self::write_git_dir`]: makes `git diff` there show the files against `commit`.
    pub fn unstage(&self, commit: &ObjectId) -> Result<()> {
        Self { index: self.git_dir().join("index"), ..self.clone() }.reset_index(commit)
    }

    /// The `core.hooksPath` that something has set in the worktree, as husky's installer does.
    /// A folder of the worktree is named from its top, so that the name holds in another one.
    pub fn hooks_path(&self) -> Option<String> {
        let file = self.git_dir().join("config");
        if !file.canonicalize().is_ok_and(|real| real == file && real.is_file()) {
            return None;
        }
        let config = GitConfig::list(self.store.git().args(["config", "--file"]).arg(file));
        let path = PathBuf::from(config.ok()?.get("core.hookspath")?);
        Some(path.strip_prefix(&self.top).unwrap_or(&path).to_string_lossy().into_owned())
    }

    /// The commits that a person made in the worktree: those at its `HEAD`, branches and stash that
    /// the store lacks.
    pub fn own_commits(&self) -> Vec<ObjectId> {
        let Ok(repository) = (Repo { top: self.git_dir() }).open() else {
            return Vec::new();
        };
        let references = repository.references().into_iter().flatten().chain([repository.head()]);
        let mut commits: Vec<ObjectId> =
            references.flatten().filter_map(|reference| Some(reference.target()?.into())).collect();
        let stashes = repository.reflog("refs/stash");
        commits.extend(
            stashes.iter().flat_map(git2::Reflog::iter).map(|stash| ObjectId::from(stash.id_new())),
        );
        commits.sort_by(|one, other| one.as_str().cmp(other.as_str()));
        commits.dedup();
        let stored = self.store.repo().open();
        let is_stored =
            |id: &ObjectId| stored.iter().any(|store| store.revparse_single(id.as_str()).is_ok());
        commits.retain(|id| !is_stored(id));
        commits
    }

    /// Copies commits that were made or fetched in the worktree into the store.
    pub fn adopt(&self, commits: &[ObjectId]) -> Result<()> {
        if commits.iter().all(|commit| self.store.repo().has(commit)) {
            return Ok(());
        }
        let objects = self.git_dir().join("objects");
        let alternates = std::fs::read(objects.join("info/alternates"))?;
        // A link could lead to the objects of any other repository on the machine.
        let is_plain = |path: &Path| path.canonicalize().is_ok_and(|real| real == path);
        let is_intact = alternates == self.alternates() && is_plain(&objects.join("pack"));
        ensure!(is_intact, "{} was tampered with", self.git_dir().display());
        self.store.copy_objects(&[objects], commits)
    }

    fn alternates(&self) -> Vec<u8> {
        [self.shown_objects().as_os_str().as_bytes(), b"\n"].concat()
    }
}
