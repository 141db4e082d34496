//! A folder of files that is checked out from a [`Store`].
//!
//! Whatever runs there can write its `.git` folder, so Selfdex never uses that. Git is given the
//! store and an index that no sandbox can see.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{ObjectFormat, ObjectType, Oid};

use super::{Git, Head, ObjectId, Store, fs, nul_joined};

#[derive(Clone)]
pub struct Worktree {
    pub top: PathBuf,
    pub index: PathBuf,
    pub store: Store,
}

struct Submodule {
    path: PathBuf,
    commit: ObjectId,
    files: Worktree,
}

pub struct Snapshot {
    pub tree: ObjectId,
    /// Repositories of their own, and submodules with edits, which a tree cannot hold.
    pub nested_repositories: Vec<PathBuf>,
}

impl Worktree {
    /// The files as they are now, as a tree: `from`, with every edit, each of the `named` files
    /// that exists, and the `wanted` ones among the other new files that git does not ignore.
    pub fn snapshot(
        &self,
        from: &ObjectId,
        named: &[PathBuf],
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Snapshot> {
        self.reset_index(from)?;
        // `git add` is avoided, since it would run `git status` under a nested repository's own
        // config.
        let edited = self.edited()?;
        let mut new = self.new_files()?;
        new.retain(|path| wanted(path));
        let mut named: HashSet<&PathBuf> =
            named.iter().filter(|path| self.holds(path) && !self.top.join(path).is_dir()).collect();
        if !named.is_empty() {
            for tracked in self.tracked()? {
                named.remove(&tracked);
            }
        }
        new.extend(named.into_iter().cloned());
        let (mut nested_repositories, new): (Vec<PathBuf>, Vec<PathBuf>) =
            new.into_iter().partition(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        let (mut present, gone): (Vec<PathBuf>, Vec<PathBuf>) =
            edited.into_iter().partition(|path| self.holds(path));
        present.extend(new);
        let tree = self.write_tree_with(present, gone)?;
        nested_repositories.extend(self.edited_submodules()?);
        Ok(Snapshot { tree, nested_repositories })
    }

    /// `from`, with these paths as they are on disk. No other file is opened.
    pub fn snapshot_of(&self, from: &ObjectId, paths: &[PathBuf]) -> Result<ObjectId> {
        self.reset_index(from)?;
        let (present, gone) = (paths.iter().cloned())
            .partition(|path| self.holds(path) && !fs::is_real_dir(&self.top.join(path)));
        self.write_tree_with(present, gone)
    }

    fn write_tree_with(&self, present: Vec<PathBuf>, gone: Vec<PathBuf>) -> Result<ObjectId> {
        for (flags, paths) in
            [(&["--force-remove"][..], gone), (&["--add", "--remove", "--replace"], present)]
        {
            if !paths.is_empty() {
                let update = self.git().arg("update-index").args(flags).args(["-z", "--stdin"]);
                update.input(nul_joined(&paths)).run()?;
            }
        }
        self.git().arg("write-tree").object_id()
    }

    /// Takes the edits to tracked files into the index, and returns the tree that it then holds.
    pub fn keep_edits(&self) -> Result<ObjectId> {
        let tree = self.git().arg("write-tree").object_id()?;
        if self.edited()?.is_empty() {
            return Ok(tree);
        }
        Ok(self.snapshot(&tree, &[], |_| false)?.tree)
    }

    /// To git, a submodule is only the commit that it is at, so edits inside would be lost unseen.
    fn edited_submodules(&self) -> Result<Vec<PathBuf>> {
        let mut edited = Vec::new();
        for Submodule { path, commit, files } in self.submodules()? {
            let is_filled = !fs::list(&files.top)?.is_empty();
            if is_filled && !files.is_unedited_at(&commit)? {
                edited.push(path);
            }
        }
        Ok(edited)
    }

    fn is_unedited_at(&self, commit: &ObjectId) -> Result<bool> {
        if !self.store.repo().has(commit) {
            return Ok(false);
        }
        self.reset_index(commit)?;
        Ok(self.edited()?.is_empty() && self.edited_submodules()?.is_empty())
    }

    /// The submodules of the tree that is in the index.
    fn submodules(&self) -> Result<Vec<Submodule>> {
        if !self.top.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let listing = self.git().args(["ls-files", "-z", "--stage"]).run()?;
        let submodule = |(path, fields): (&Path, &str)| {
            let commit = fields.strip_prefix("160000 ")?.split(' ').next()?.to_owned();
            let store = self.store.of_submodule(path);
            let index = self.index.with_extension("modules").join(store.dir().file_name()?);
            let files = Self { top: self.top.join(path), index, store };
            Some(Submodule { path: path.to_owned(), commit: commit.try_into().ok()?, files })
        };
        Ok(index_entries(&listing).filter_map(submodule).collect())
    }

    /// Gives each submodule that has files a `.git` folder, at the commit that the index names.
    pub fn write_submodule_git_dirs(&self) -> Result<()> {
        for Submodule { commit, files, .. } in self.submodules()? {
            if files.store.repo().has(&commit) && !fs::list(&files.top)?.is_empty() {
                files.reset_index(&commit)?;
                files.write_git_dir(&Head::detached(&commit))?;
                files.write_submodule_git_dirs()?;
            }
        }
        Ok(())
    }

    /// This worktree and those of its submodules, at any depth.
    pub fn with_submodules(&self) -> Result<Vec<Self>> {
        let mut all = vec![self.clone()];
        for submodule in self.submodules()? {
            all.extend(submodule.files.with_submodules()?);
        }
        Ok(all)
    }

    /// Refreshes the index. After a checkout, git rereads every file that is no older than the
    /// index, and this does it once, in advance.
    pub fn refresh(&self) -> Result<()> {
        self.unlock()?;
        self.git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).output()?;
        Ok(())
    }

    /// Makes the tracked files those of `tree`, in its submodules too. Other files stay.
    pub fn check_out(&self, tree: &ObjectId) -> Result<()> {
        fs::create_private_dir(&self.top)?;
        self.read_tree(tree, &["-u"])?;
        for Submodule { path, commit, files } in self.submodules()? {
            if files.store.repo().has(&commit) {
                fs::create_dir_below(&self.top, path)?;
                files.check_out(&commit)?;
                files.write_git_dir(&Head::detached(&commit))?;
            }
        }
        Ok(())
    }

    /// Makes the index that of `tree`, and leaves the files as they are.
    pub fn reset_index(&self, tree: &ObjectId) -> Result<()> {
        self.read_tree(tree, &[])
    }

    /// Tracked files that differ from the tree that was checked out.
    pub fn edited(&self) -> Result<Vec<PathBuf>> {
        let mut edited = self.git().args(["ls-files", "-z", "--modified"]).paths()?;
        if !edited.is_empty() {
            let listing = self.git().args(["ls-files", "-z", "--stage"]).run()?;
            let stored: HashMap<&Path, &str> = index_entries(&listing).collect();
            let unchanged = |path: &Path| {
                stored.get(path).is_some_and(|fields| self.is_as_stored(path, fields))
            };
            edited.retain(|path| !unchanged(path));
        }
        Ok(edited)
    }

    /// Those of `paths` that git's attributes give a filter, each with the filter's name.
    pub fn filters_of(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<(PathBuf, String)>> {
        let git = self.git().args(["check-attr", "-z", "--stdin", "filter"]);
        let listed = git.input(nul_joined(paths)).paths()?;
        let named = |[path, _, filter]: &[PathBuf; 3]| {
            let filter =
                filter.to_str().filter(|name| !["unspecified", "unset", "set"].contains(name))?;
            Some((path.clone(), filter.to_owned()))
        };
        Ok(listed.as_chunks().0.iter().filter_map(named).collect())
    }

    pub fn tracked(&self) -> Result<Vec<PathBuf>> {
        self.git().args(["ls-files", "-z"]).paths()
    }

    /// Untracked files that git does not ignore. A nested repository is named with a final slash.
    pub fn new_files(&self) -> Result<Vec<PathBuf>> {
        let listed = self.git().args(["ls-files", "-z", "--others", "--exclude-standard"]);
        listed.args(["--exclude", fs::FINDERS_FILE]).paths()
    }

    /// The ignored files. A wholly ignored folder is listed as one entry.
    pub fn ignored(&self) -> Result<Vec<PathBuf>> {
        self.git()
            .args(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
            .paths()
    }

    /// Everything that is not tracked, ignored or not, with whole folders named once.
    pub fn untracked(&self) -> Result<Vec<PathBuf>> {
        self.git().args(["ls-files", "-z", "--others", "--directory"]).paths()
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove(&self.top)?;
        fs::remove(&self.shown_objects())?;
        fs::remove(&self.index.with_extension("modules"))?;
        fs::remove(&self.index)
    }

    pub(super) fn git(&self) -> Git {
        self.store.git_in(&self.top).env("GIT_INDEX_FILE", &self.index)
    }

    /// The index only saves time, so a damaged one is thrown away.
    fn read_tree(&self, tree: &ObjectId, flags: &[&str]) -> Result<()> {
        self.unlock()?;
        let read = self.git().args(["read-tree", "--reset"]).args(flags).arg(tree);
        if !read.clone().output()?.exit.success() {
            fs::remove(&self.index)?;
            read.run()?;
        }
        Ok(())
    }

    /// The run's lock is held, so a lock on its index can only be left over from a crash.
    fn unlock(&self) -> Result<()> {
        fs::create_private_dir(self.index.parent().unwrap_or(&self.index))?;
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

    /// Whether git can store what is at this path. False if the path now leads through a symlink.
    fn holds(&self, path: &Path) -> bool {
        let file = self.top.join(path);
        let storable = file
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_file() || metadata.is_symlink() || metadata.is_dir());
        storable
            && file.parent().is_some_and(|dir| dir.canonicalize().is_ok_and(|real| real == dir))
    }
}

/// Each path of `ls-files -z --stage`, with its mode, object and stage.
fn index_entries(listing: &[u8]) -> impl Iterator<Item = (&Path, &str)> {
    listing.split(|&byte| byte == 0).filter_map(|entry| {
        let (fields, path) = entry.split_at(entry.iter().position(|&byte| byte == b'\t')?);
        Some((Path::new(OsStr::from_bytes(&path[1..])), str::from_utf8(fields).ok()?))
    })
}
