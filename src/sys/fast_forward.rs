//! Fast-forwarding the user's checkout, wholly or not at all.
//!
//! `git merge` rewrites files in place, so a kill or a full disk leaves half of them changed. Here
//! the new files and the new index are first written in full to a staging folder. Moving the branch
//! is then the one step that decides. Only renames follow it, and [`FastForward::recover`] repeats
//! them after a crash.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use git2::RepositoryState;
use serde::{Deserialize, Serialize};

use super::{Env, Git, GitConfig, Hint, ObjectId, Repo, fs, nul_joined, text};

const NAME: &str = "selfdex-merge";
/// How long a git that survived a crash, or one of the user's, gets to let go of a lock.
const LOCK_WAIT: Duration = Duration::from_secs(2);

/// Why the checkout was left as it was.
pub enum Obstacle {
    /// Edits or untracked files would be overwritten. The text is git's message, or a file's name.
    Edits(String),
    /// Another git command is at work there, or a merge or rebase is unfinished.
    Busy(String),
    /// Something could not be written, as on a full disk.
    Failed(String),
}

/// The caller holds a lock that keeps other fast-forwards of this checkout away.
pub struct FastForward<'a> {
    repo: &'a Repo,
    env: &'a Env,
    git_dir: PathBuf,
    /// Holds the plan and the new index.
    staging: PathBuf,
    /// Holds the new files, on the same file system as the checkout.
    files: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Plan {
    branch: String,
    to: ObjectId,
    changes: Vec<Change>,
}

#[derive(Serialize, Deserialize)]
struct Change {
    path: std::ffi::OsString,
    is_deleted: bool,
    /// Tells the file that is to be replaced from one that the user has written since.
    before: Option<Stamp>,
}

type Stamp = (u64, u64, i64, i64);

impl<'a> FastForward<'a> {
    pub fn of(repo: &'a Repo, env: &'a Env) -> Result<Self> {
        let git_dir = repo.open()?.path().canonicalize()?;
        let staging = git_dir.join(NAME);
        let is_same_disk = git_dir.metadata()?.dev() == repo.top.metadata()?.dev();
        let files =
            if is_same_disk { staging.join("files") } else { repo.top.join(format!(".{NAME}")) };
        Ok(Self { repo, env, git_dir, staging, files })
    }

    /// Moves `branch`, which is checked out at `from`, to its descendant `to`.
    pub fn run(
        &self,
        branch: &str,
        from: &ObjectId,
        to: &ObjectId,
    ) -> Result<Result<(), Obstacle>> {
        let outcome = self.stage(branch, from, to).and_then(|staged| match staged {
            Ok(()) => self.move_branch(branch, from, to).map(Ok),
            refused => Ok(refused),
        });
        self.recover()?;
        Ok(outcome.unwrap_or_else(|error| Err(Obstacle::Failed(format!("{error:#}")))))
    }

    /// Finishes a fast-forward whose branch has moved, and discards one whose branch has not.
    pub fn recover(&self) -> Result<()> {
        if !self.staging.exists() {
            return Ok(());
        }
        if let Some(text) = fs::read_text(&self.staging.join("plan.json"))? {
            let plan: Plan = serde_json::from_str(&text)?;
            self.remove_stale_ref_locks(&plan)?;
            let is_decided = self.repo.branch()?.is_some_and(|branch| branch == plan.branch)
                && self.repo.commit_at("HEAD")?.is_some_and(|head| head == plan.to);
            if is_decided {
                self.put_in_place(&plan).hint(
                    "The merge is half done. Fix the cause, then `selfdex resume` finishes it.",
                )?;
            }
        }
        if self.holds_index_lock() {
            fs::remove(&self.git_dir.join("index.lock"))?;
        }
        // The plan is removed first, since it must not outlive the files that it lists.
        [&self.staging.join("plan.json"), &self.files, &self.staging]
            .into_iter()
            .try_for_each(|path| fs::remove(path))
    }

    fn stage(&self, branch: &str, from: &ObjectId, to: &ObjectId) -> Result<Result<(), Obstacle>> {
        if self.repo.open()?.state() != RepositoryState::Clean {
            return Ok(Err(Obstacle::Busy(
                "A merge, rebase or bisection is under way.".to_owned(),
            )));
        }
        fs::create_private_dir(&self.staging)?;
        if !self.take_index_lock()? {
            let lock = self.git_dir.join("index.lock");
            return Ok(Err(Obstacle::Busy(format!("{} exists.", lock.display()))));
        }
        let index = self.staging.join("index");
        if self.git_dir.join("index").exists() {
            fs::copy_with_time(&self.git_dir.join("index"), &index)?;
        }
        let git = self.git().config("submodule.recurse=false").env("GIT_INDEX_FILE", &index);
        git.clone().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).output()?;
        let changes = self.changes(from, to)?;
        let merge =
            self.with_filters_in_checkout(git)?.args(["read-tree", "-m", "-u"]).args([from, to]);
        let trial = merge.clone().arg("--dry-run").output()?;
        if !trial.exit.success() {
            return Ok(Err(Obstacle::Edits(String::from_utf8_lossy(&trial.stderr).into_owned())));
        }
        if let Some(path) = self.in_the_way(from, &changes)? {
            return Ok(Err(Obstacle::Edits(format!("{} would be overwritten.", path.display()))));
        }
        fs::create_private_dir(&self.files)?;
        changes.iter().try_for_each(|change| self.require_writable(change.path.as_ref()))?;
        // In an empty folder git writes just the files that change, with the user's filters.
        merge.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.files).run()?;
        let plan = Plan { branch: branch.to_owned(), to: to.clone(), changes };
        fs::replace(&self.staging.join("plan.json"), serde_json::to_vec(&plan)?).map(Ok)
    }

    /// Checks ahead that the file can be renamed into place, since nothing may fail once the branch
    /// has moved.
    fn require_writable(&self, path: &Path) -> Result<()> {
        let path = self.repo.top.join(path);
        let folder = path.ancestors().skip(1).find(|above| fs::is_real_dir(above));
        let folder = folder.unwrap_or(&self.repo.top);
        let is_same_disk = folder.metadata()?.dev() == self.files.metadata()?.dev();
        ensure!(is_same_disk, "{} is on another file system than the checkout", folder.display());
        rustix::fs::access(folder, rustix::fs::Access::WRITE_OK)
            .with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// A filter may name a script of the project, and must get the user's copy, not the agent's.
    fn with_filters_in_checkout(&self, git: Git) -> Result<Git> {
        let top = text::shell_word(&self.repo.top.to_string_lossy()).to_string();
        let settings = GitConfig::read(&self.repo.top, self.env)?;
        let filters = settings
            .iter()
            .filter(|(key, command)| key.starts_with("filter.") && !command.is_empty());
        Ok(filters.fold(git, |git, (key, command)| match key.rsplit('.').next() {
            Some("smudge") => {
                git.config(&format!("{key}=cd {} && {command}", top.replace('%', "%%")))
            }
            Some("process") => git.config(&format!("{key}=cd {top} && {command}")),
            _ => git,
        }))
    }

    fn changes(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<Change>> {
        let diff = self.git().args(["diff-tree", "-r", "-z", "--no-renames", "--name-status"]);
        let change = |[status, path]: &[PathBuf; 2]| Change {
            path: path.into(),
            is_deleted: status == Path::new("D"),
            before: self.stamp(path),
        };
        Ok(diff.args([from, to]).paths()?.as_chunks().0.iter().map(change).collect())
    }

    /// Git overwrites ignored files without a word, so those are looked for here.
    fn in_the_way(&self, from: &ObjectId, changes: &[Change]) -> Result<Option<PathBuf>> {
        let repository = self.repo.open()?;
        let old = from.tree_in(&repository)?;
        let is_untracked = |path: &Path| self.stamp(path).is_some() && old.get_path(path).is_err();
        let kept = changes.iter().filter(|change| !change.is_deleted);
        let written = kept.map(|change| Path::new(&change.path));
        for path in written {
            let is_submodule = old
                .get_path(path)
                .is_ok_and(|entry| entry.kind() == Some(git2::ObjectType::Commit));
            let below = walkdir::WalkDir::new(self.repo.top.join(path)).follow_root_links(false);
            let below = below.into_iter().flatten().take_while(|_| !is_submodule);
            let below = below.filter_map(|entry| {
                Some(entry.path().strip_prefix(&self.repo.top).ok()?.to_owned())
            });
            if let Some(found) =
                path.ancestors().map(Path::to_owned).chain(below).find(|path| is_untracked(path))
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn move_branch(&self, branch: &str, from: &ObjectId, to: &ObjectId) -> Result<()> {
        let (name, why) =
            (format!("refs/heads/{branch}"), format!("merge {}: Fast-forward", to.short()));
        self.git().args(["update-ref", "-m", &why, &name]).args([to, from]).run()?;
        // `ORIG_HEAD` is only a convenience, so failing to write it must not fail the merge.
        let _ = fs::replace(&self.git_dir.join("ORIG_HEAD"), format!("{from}\n"));
        Ok(())
    }

    fn put_in_place(&self, plan: &Plan) -> Result<()> {
        let top = &self.repo.top;
        for change in plan.changes.iter().filter(|change| change.is_deleted) {
            let path = Path::new(&change.path);
            if change.before.is_some() && self.stamp(path) == change.before {
                fs::remove(&top.join(path))?;
            }
            let folders = path.ancestors().take_while(|folder| *folder != Path::new(""));
            // Removing a folder that still holds something fails, which is what is wanted.
            folders.for_each(|folder| drop(std::fs::remove_dir(top.join(folder))));
        }
        for change in plan.changes.iter().filter(|change| !change.is_deleted) {
            let path = Path::new(&change.path);
            let (new, place) = (self.files.join(path), top.join(path));
            let is_untouched = self.stamp(path).is_none_or(|now| Some(now) == change.before);
            if new.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                // Git does not see empty folders, so they give way to a file.
                let below =
                    walkdir::WalkDir::new(&place).follow_root_links(false).contents_first(true);
                for entry in below.into_iter().flatten() {
                    let _ = std::fs::remove_dir(entry.path());
                }
            }
            if new.symlink_metadata().is_ok() && is_untouched && !fs::is_real_dir(&place) {
                std::fs::create_dir_all(place.parent().unwrap_or(top))
                    .and_then(|()| std::fs::rename(&new, &place))
                    .with_context(|| format!("cannot write {}", place.display()))?;
            }
        }
        let index = self.staging.join("index");
        if self.holds_index_lock() && index.exists() {
            std::fs::rename(index, self.git_dir.join("index"))?;
        } else if index.exists() {
            // The user has removed the lock since the crash, and may have staged other files.
            let flags = ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
            let reset = self.git().args(flags);
            reset.input(nul_joined(plan.changes.iter().map(|change| &change.path))).run()?;
        }
        Ok(())
    }

    /// Takes git's index lock, and writes our name into it so that it can be recognised after a
    /// crash.
    fn take_index_lock(&self) -> Result<bool> {
        let (mut ours, started) =
            (tempfile::NamedTempFile::new_in(&self.staging)?, std::time::Instant::now());
        std::fs::write(&ours, NAME)?;
        loop {
            match ours.persist_noclobber(self.git_dir.join("index.lock")) {
                Ok(_) => return Ok(true),
                Err(failed) if failed.error.kind() != std::io::ErrorKind::AlreadyExists => {
                    return Err(failed.error.into());
                }
                Err(_) if started.elapsed() > LOCK_WAIT => return Ok(false),
                Err(failed) => ours = failed.file,
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn holds_index_lock(&self) -> bool {
        std::fs::read(self.git_dir.join("index.lock")).is_ok_and(|held| held == NAME.as_bytes())
    }

    /// A git that was killed while it moved the branch leaves locks that are empty or name the commit.
    fn remove_stale_ref_locks(&self, plan: &Plan) -> Result<()> {
        let branch = self.repo.common_dir()?.join(format!("refs/heads/{}.lock", plan.branch));
        let planned = self.staging.join("plan.json").metadata()?.modified()?;
        let is_ours = |lock: &PathBuf| {
            lock.metadata().and_then(|found| found.modified()).is_ok_and(|made| made >= planned)
                && std::fs::read_to_string(lock)
                    .is_ok_and(|text| plan.to.as_str().starts_with(text.trim()))
        };
        let locks = [branch, self.git_dir.join("HEAD.lock")];
        if locks.iter().any(is_ours) {
            std::thread::sleep(LOCK_WAIT);
        }
        locks.iter().filter(|lock| is_ours(lock)).try_for_each(|lock| fs::remove(lock))
    }

    /// A file's inode, size and mtime. `None` for a folder or a missing file.
    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let found: Metadata = self.repo.top.join(path).symlink_metadata().ok()?;
        (!found.is_dir()).then(|| (found.ino(), found.size(), found.mtime(), found.mtime_nsec()))
    }

    fn git(&self) -> Git {
        Git::new(&self.repo.top, self.env)
    }
}
