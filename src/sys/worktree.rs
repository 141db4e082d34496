//! A linked worktree that belongs to Selfdex.
//!
//! Whatever runs in it can rewrite its `.git` file, so git is always told where its folder is.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{ObjectFormat, ObjectType, Oid};

use super::{Env, Git, ObjectId, Repo, fs};

/// Each of these, inherited from the user's checkout, could hide a file or a change.
const SEE_EVERYTHING: [&str; 8] = [
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.trustCtime=true",
    "core.checkStat=default",
    "submodule.recurse=false",
];

#[derive(Clone)]
pub struct Worktree {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    pub index: PathBuf,
    pub objects: Option<ObjectStore>,
    pub env: Env,
}

/// New objects go to `primary`; `alternate` is only read.
#[derive(Clone)]
pub struct ObjectStore {
    pub primary: PathBuf,
    pub alternate: PathBuf,
}

pub struct Snapshot {
    pub tree: ObjectId,
    /// Repositories of their own, and submodules with edits, which a tree cannot hold.
    pub nested_repositories: Vec<PathBuf>,
}

impl Worktree {
    /// Registers `top` at `commit`, on no branch and with no file yet. Returns its git folder.
    pub fn add(repo: &Repo, top: &Path, commit: &ObjectId, env: &Env) -> Result<PathBuf> {
        let git = see_everything(Git::new(&repo.top, env));
        // `--force` takes over the registration that an interrupted attempt left behind.
        git.args(["worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout"])
            .arg(top)
            .arg(commit)
            .run()?;
        Ok(git2::Repository::open(top)?.path().canonicalize()?)
    }

    /// The files as they are now, as a tree: `from`, with every edit, each of the `named` files
    /// that exists, and the `wanted` ones among the other new files that git does not ignore.
    pub fn snapshot(
        &self,
        from: &ObjectId,
        named: &[PathBuf],
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Snapshot> {
        self.unlock()?;
        self.git().args(["read-tree", "--reset"]).arg(from).run()?;
        // Not `git add`, which would run `git status` under a nested repository's own config.
        let edited = self.edited()?;
        let mut new = self.new_files()?;
        new.retain(|path| wanted(path));
        let mut named: HashSet<&PathBuf> =
            named.iter().filter(|path| self.holds(path) && !self.top.join(path).is_dir()).collect();
        if !named.is_empty() {
            for tracked in self.git().args(["ls-files", "-z"]).paths()? {
                named.remove(&tracked);
            }
        }
        new.extend(named.into_iter().cloned());
        let (mut nested_repositories, new): (Vec<PathBuf>, Vec<PathBuf>) =
            new.into_iter().partition(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        let (mut present, gone): (Vec<PathBuf>, Vec<PathBuf>) =
            edited.into_iter().partition(|path| self.holds(path));
        present.extend(new);

        for (flags, paths) in
            [(&["--force-remove"][..], gone), (&["--add", "--remove", "--replace"], present)]
        {
            if !paths.is_empty() {
                let update = self.git().arg("update-index").args(flags).args(["-z", "--stdin"]);
                update.input(nul_joined(&paths)).run()?;
            }
        }
        let tree = self.git().arg("write-tree").object_id()?;
        nested_repositories.extend(self.edited_submodules()?);
        Ok(Snapshot { tree, nested_repositories })
    }

    /// To git, a submodule is only the commit that it is at, so edits inside would be lost unseen.
    fn edited_submodules(&self) -> Result<Vec<PathBuf>> {
        if !self.top.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let listing = self.git().args(["ls-files", "-z", "--stage"]).run()?;
        let links = listing.split(|&byte| byte == 0).filter(|entry| entry.starts_with(b"160000 "));
        let mut edited = Vec::new();
        for name in links.filter_map(|entry| entry.splitn(2, |&byte| byte == b'\t').nth(1)) {
            let path = PathBuf::from(OsStr::from_bytes(name));
            let top = self.top.join(&path);
            let git_dir =
                git2::Repository::open(&top).ok().and_then(|it| it.path().canonicalize().ok());
            // Git runs there only under a git folder of ours, whose config no sandbox can write.
            let is_edited = match git_dir.filter(|dir| dir.starts_with(&self.git_dir)) {
                Some(git_dir) => {
                    let index = git_dir.join("index");
                    !Self { top, git_dir, index, objects: None, env: self.env.clone() }
                        .edited()?
                        .is_empty()
                }
                None => std::fs::read_dir(&top).is_ok_and(|mut entries| entries.next().is_some()),
            };
            edited.extend(is_edited.then_some(path));
        }
        Ok(edited)
    }

    /// Replaces what a tracked file holds, and never writes through a link.
    pub fn overwrite(&self, path: &Path, text: &str) -> Result<()> {
        let file = self.top.join(path);
        anyhow::ensure!(
            self.holds(path) && !file.is_symlink(),
            "{} is not a regular file",
            path.display()
        );
        Ok(std::fs::write(file, text)?)
    }

    /// Git reads again each file that is no older than the index, as after a checkout. This has it
    /// done once, ahead of need.
    pub fn refresh(&self) -> Result<()> {
        self.unlock()?;
        self.git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).output()?;
        Ok(())
    }

    /// Makes the tracked files those of `tree`. Others stay.
    pub fn check_out(&self, tree: &ObjectId) -> Result<()> {
        self.unlock()?;
        self.git().args(["read-tree", "--reset", "-u"]).arg(tree).run()?;
        Ok(())
    }

    /// Puts the named files back as they are in `tree`.
    pub fn restore(&self, tree: &ObjectId, paths: &[PathBuf]) -> Result<()> {
        if !paths.is_empty() {
            let restore =
                self.git().args(["restore", "--staged", "--worktree", "--source"]).arg(tree);
            restore
                .args(["--pathspec-from-file=-", "--pathspec-file-nul"])
                .input(nul_joined(paths))
                .run()?;
        }
        Ok(())
    }

    /// Tracked files that differ from the tree that was checked out.
    pub fn edited(&self) -> Result<Vec<PathBuf>> {
        let mut edited = self.git().args(["ls-files", "-z", "--modified"]).paths()?;
        if !edited.is_empty() {
            let listing = self.git().args(["ls-files", "-z", "--stage"]).run()?;
            let stored: HashMap<&Path, &[u8]> = (listing.split(|&byte| byte == 0))
                .filter_map(|entry| {
                    let (fields, path) =
                        entry.split_at(entry.iter().position(|&byte| byte == b'\t')?);
                    Some((Path::new(OsStr::from_bytes(&path[1..])), fields))
                })
                .collect();
            let unchanged = |path: &Path| {
                stored
                    .get(path)
                    .is_some_and(|fields| self.is_as_stored(path, &String::from_utf8_lossy(fields)))
            };
            edited.retain(|path| !unchanged(path));
        }
        Ok(edited)
    }

    /// Untracked files that git does not ignore. A nested repository is named with a final slash.
    pub fn new_files(&self) -> Result<Vec<PathBuf>> {
        self.git().args(["ls-files", "-z", "--others", "--exclude-standard"]).paths()
    }

    /// With whole folders named once.
    pub fn ignored(&self) -> Result<Vec<PathBuf>> {
        self.git()
            .args(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
            .paths()
    }

    /// Everything that is not tracked, ignored or not, with whole folders named once.
    pub fn untracked(&self) -> Result<Vec<PathBuf>> {
        self.git().args(["ls-files", "-z", "--others", "--directory"]).paths()
    }

    /// Detaches the head at `commit` and mends the `.git` file, for programs that run git here.
    pub fn anchor(&self, commit: &ObjectId) -> Result<()> {
        let link = self.top.join(".git");
        fs::remove(&link)?;
        std::fs::write(link, [b"gitdir: ", self.git_dir.as_os_str().as_bytes(), b"\n"].concat())?;
        self.git().args(["update-ref", "--no-deref", "HEAD"]).arg(commit).run()?;
        Ok(())
    }

    /// Makes `git diff` here show the files against `commit`. The files are left alone.
    pub fn rebase(&self, commit: &ObjectId) -> Result<()> {
        self.anchor(commit)?;
        let git = self.git().env("GIT_INDEX_FILE", self.git_dir.join("index"));
        git.args(["read-tree", "--reset"]).arg(commit).run().map(drop)
    }

    /// Git as the user would run it here. Call [`Self::anchor`] first.
    pub fn git_with_hooks(&self, env: &Env) -> Git {
        see_everything(Git::with_hooks(&self.top, env))
    }

    pub fn remove(self) -> Result<()> {
        fs::remove(&self.top)?;
        fs::remove(&self.git_dir)
    }

    pub(super) fn git(&self) -> Git {
        let git = see_everything(Git::new(&self.top, &self.env))
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.top)
            .env("GIT_INDEX_FILE", &self.index);
        match &self.objects {
            Some(ObjectStore { primary, alternate }) => git
                .env("GIT_OBJECT_DIRECTORY", primary)
                .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(alternate)),
            None => git,
        }
    }

    /// The run's lock is held, so a lock on its index can only be left over from a crash.
    pub(super) fn unlock(&self) -> Result<()> {
        fs::remove(&self.index.with_extension("lock"))
    }

    /// Git calls a file modified when it was committed before the attributes that would now
    /// convert it, although no byte of it has changed. `fields` are its mode, blob and stage.
    fn is_as_stored(&self, path: &Path, fields: &str) -> bool {
        let file = self.top.join(path);
        let Some(found) = file.symlink_metadata().ok().filter(|found| found.is_file()) else {
            return false;
        };
        let mode = if found.mode() & 0o100 == 0 { "100644" } else { "100755" };
        let is_sha1 = fields.split(' ').nth(1).is_some_and(|blob| blob.len() == 40);
        let format = if is_sha1 { ObjectFormat::Sha1 } else { ObjectFormat::Sha256 };
        Oid::hash_file_ext(ObjectType::Blob, file, format)
            .is_ok_and(|blob| fields == format!("{mode} {blob} 0"))
    }

    /// False for what git cannot store, and for a path that now leads through a symlink.
    fn holds(&self, path: &Path) -> bool {
        let file = self.top.join(path);
        let storable =
            file.symlink_metadata().is_ok_and(|it| it.is_file() || it.is_symlink() || it.is_dir());
        storable
            && file.parent().is_some_and(|dir| dir.canonicalize().is_ok_and(|real| real == dir))
    }
}

fn see_everything(git: Git) -> Git {
    SEE_EVERYTHING.into_iter().fold(git, Git::config)
}

/// Git splits a list of folders at colons, unless an entry is quoted.
fn quoted(dir: &Path) -> String {
    format!("\"{}\"", dir.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

fn nul_joined(paths: &[PathBuf]) -> Vec<u8> {
    paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"].concat()).collect()
}
