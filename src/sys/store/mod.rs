//! A project's private git store: a bare repository from which its runs' trees are checked out.
//!
//! It holds a copy of the history that runs start from, so nothing that the user does to their own
//! repository can reach a run. No sandbox sees the store. Each tree is shown its own part of it.
//!
//! | Ref | Keeps |
//! |---|---|
//! | `refs/bases/<commit>` | A commit of the user's, once its history is here in full |
//! | `refs/selfdex/<run>/snapshots/<tree>` | A workspace as it once was, as a commit on its base |
//! | `refs/selfdex/<run>/kept/<object>` | A commit of the gate's or a person's, which is never released |

mod history;
mod import;
mod lfs;
mod submodules;
mod view;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use git2::{Signature, Time};

use super::{Env, Git, Lock, ObjectId, Repo, Stop, fs};
pub use import::Origin;

/// Long enough for the first copy of a very large history.
const COPY_DEADLINE: Duration = Duration::from_secs(2 * 3600);
/// An open run gives each object that it writes a ref well within this time.
const UNREFERENCED_FOR: Duration = Duration::from_secs(24 * 3600);
const RUN_REFS: &str = "refs/selfdex";

#[derive(Clone)]
pub struct Store {
    dir: PathBuf,
    env: Env,
    stop: Stop,
}

impl Store {
    /// The store is created by its first import.
    pub fn at(dir: PathBuf, env: &Env, stop: &Stop) -> Self {
        Self { dir, env: env.clone(), stop: stop.clone() }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn objects(&self) -> PathBuf {
        self.dir.join("objects")
    }

    pub fn repo(&self) -> Repo {
        Repo { top: self.dir.clone() }
    }

    pub fn git(&self) -> Git {
        Git::isolated(&self.dir, &self.dir, &self.env)
    }

    /// Git for the files in `top`.
    pub fn git_in(&self, top: &Path) -> Git {
        Git::isolated(&self.dir, top, &self.env)
            .env("GIT_WORK_TREE", top)
            // The tree's own `.lfsconfig` could send git-lfs anywhere.
            .config(&format!("lfs.url={}", self.lfs_url()))
    }

    /// Keeps a tree as a commit on `base`, and returns that commit. The same input gives the same one.
    pub fn keep_snapshot(&self, run: &str, tree: &ObjectId, base: &ObjectId) -> Result<ObjectId> {
        let repository = self.repo().open()?;
        let parent = repository.revparse_single(base.as_str())?.peel_to_commit()?;
        let files = tree.tree_in(&repository)?;
        let time = Time::new(parent.time().seconds(), 0);
        let selfdex = Signature::new("Selfdex", "selfdex@localhost", &time)?;
        let message = format!("Snapshot of run {run}\n");
        let commit =
            repository.commit(None, &selfdex, &selfdex, &message, &files, &[&parent])?.into();
        self.set_ref(&format!("{RUN_REFS}/{run}/snapshots/{}", tree.short()), &commit)?;
        Ok(commit)
    }

    pub fn keep(&self, run: &str, object: &ObjectId) -> Result<()> {
        self.set_ref(&format!("{RUN_REFS}/{run}/kept/{}", object.short()), object)
    }

    /// Deletes the refs of a run's snapshots, except those of these trees.
    pub fn release_snapshots(&self, run: &str, except: &[ObjectId]) -> Result<()> {
        for file in fs::list(&self.dir.join(RUN_REFS).join(run).join("snapshots"))? {
            if !except.iter().any(|id| file.ends_with(id.short())) {
                fs::remove(&file)?;
            }
        }
        Ok(())
    }

    /// Deletes what no ref keeps. `is_idle` is asked under the lock that a new run has to take,
    /// and says whether no run could be writing objects that have no ref yet.
    pub fn prune(&self, is_idle: impl FnOnce() -> Result<bool>) -> Result<()> {
        let _lock = self.lock()?;
        let is_idle = is_idle()?;
        // `git prune` cannot walk the history of a partial clone. Imports are packed, and stay.
        let list =
            self.git().args(["rev-list", "--objects", "--no-object-names", "--missing=allow-any"]);
        let kept = list.arg("--all").stop(&self.stop).line()?;
        let kept = BTreeSet::from_iter(kept.lines());
        for folder in fs::list(&self.objects())? {
            let start = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            for file in fs::list(&folder)?.into_iter().filter(|_| start.len() == 2) {
                let id = format!("{start}{}", file.file_name().unwrap_or_default().display());
                let age =
                    file.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
                let is_settled = is_idle || matches!(age, Ok(Ok(age)) if age > UNREFERENCED_FOR);
                if is_settled && !kept.contains(id.as_str()) {
                    fs::remove(&file)?;
                }
            }
        }
        if !is_idle {
            return Ok(());
        }
        let mut unfinished = fs::list(&self.objects().join("pack"))?;
        unfinished.retain(|file| {
            file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"tmp_"))
        });
        unfinished.iter().try_for_each(|file| fs::remove(file))?;
        self.prune_lfs()
    }

    /// Copies a commit into the user's repository, with whatever else of its history they lack.
    pub fn export(&self, to: &Origin, commit: &ObjectId, parent: &ObjectId) -> Result<()> {
        self.export_lfs(to, commit, parent)?;
        if to.repo.has(commit) {
            return Ok(());
        }
        let known = Some(parent.clone()).filter(|parent| to.repo.has(parent));
        let known = known.or(to.repo.commit_at("HEAD")?);
        let git =
            self.git().env("GIT_OBJECT_DIRECTORY", to.objects()?).borrowing(&[self.objects()]);
        let prefix = to.objects()?.join("pack/pack");
        self.pack(git, &prefix, std::slice::from_ref(commit), known.as_slice(), &[])
    }

    /// Copies these objects, and all that they lead to, from other folders of objects.
    pub fn copy_objects(&self, from: &[PathBuf], wanted: &[ObjectId]) -> Result<()> {
        let names = fs::list(&self.dir.join("refs/bases"))?.into_iter();
        let bases = names.filter_map(|file| file.file_name()?.to_str()?.to_owned().try_into().ok());
        let prefix = self.objects().join("pack/pack");
        self.pack(self.git().borrowing(from), &prefix, wanted, &Vec::from_iter(bases), &[])
    }

    /// Writes one pack, whose files' paths start with `prefix`. It appears whole or not at all.
    fn pack(
        &self,
        git: Git,
        prefix: &Path,
        wanted: &[ObjectId],
        known: &[ObjectId],
        flags: &[&str],
    ) -> Result<()> {
        let git = git.deadline(COPY_DEADLINE).stop(&self.stop);
        let revisions: String = (wanted.iter().map(|id| format!("{id}\n")))
            .chain(known.iter().map(|id| format!("^{id}\n")))
            .collect();
        let pack = (git.clone().args(["pack-objects", "--quiet", "--non-empty"]))
            .args(["--delta-base-offset", "--window=0"])
            .args(flags)
            .arg(prefix);
        if !pack.clone().arg("--revs").input(revisions.as_str()).output()?.exit.success() {
            // A partial clone lacks objects, and only `rev-list` can walk past all kinds of them.
            let list = git.args(["rev-list", "--objects", "--missing=allow-any", "--stdin"]);
            pack.input(list.input(revisions).run()?).run()?;
        }
        Ok(())
    }

    /// Writes a ref with one rename, so that a crash leaves no lock file. Refs are never packed
    /// here.
    fn set_ref(&self, name: &str, object: &ObjectId) -> Result<()> {
        let (file, line) = (self.dir.join(name), format!("{object}\n"));
        if fs::read_text(&file)?.is_some_and(|text| text == line) {
            Ok(())
        } else {
            fs::replace(&file, line)
        }
    }

    fn lock(&self) -> Result<Lock> {
        Lock::wait(&self.dir.join("selfdex.lock"))
    }
}
