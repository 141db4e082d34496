//! What a checkout holds beyond its last commit, as a git tree that is kept outside its `.git`.
//!
//! No hook, filter or file monitor runs, and the user's index is only read.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{AttrCheckFlags, Repository, RepositoryInitOptions};

use super::subject::OmittedFile;
use super::tree::{self, Withheld};
use crate::store::{Context, Home, Scratch};
use crate::sys::{Git, Hint, ObjectId, Problem, Repo, Stop, fs, is_cipher};

const MAX_FILES: usize = 20_000;
const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_BYTES: u64 = 256 << 20;

/// A repository of our own, which borrows the objects of the user's.
pub struct Snapshot {
    pub store: Repo,
    /// The changed files that could not be put into a tree.
    pub left_out: Vec<OmittedFile>,
    checkout: Repo,
    reading: Git,
    writing: Git,
    home: Home,
    _scratch: Scratch,
}

/// A line of `git status`.
pub struct Edit {
    path: PathBuf,
    /// The mode and object in the index, where that differs from the last commit.
    staged: Option<String>,
    is_conflicted: bool,
}

impl Snapshot {
    pub fn of(context: &Context, checkout: &Repo, stop: &Stop) -> Result<Self> {
        let home = &context.home;
        let scratch = Scratch::under(home, &home.snapshots()).or_else(|_| Scratch::in_temp())?;
        let (top, theirs) = (scratch.path().join("store"), checkout.open()?);
        let mut options = RepositoryInitOptions::new();
        options.bare(true).external_template(false).object_format(theirs.object_format());
        Repository::init_opts(&top, &options)?;
        let objects = checkout.common_dir()?.join("objects");
        fs::create_private_dir(&top.join("objects/info"))?;
        std::fs::write(top.join("objects/info/alternates"), objects.as_os_str().as_bytes())?;

        let reading = Git::new(&checkout.top, &context.env).offline().stop(stop);
        let mut reading = reading.without_filters()?;
        // In a hook of `git commit -a`, what is about to be committed is in another index.
        let index =
            context.env.path("GIT_INDEX_FILE").map(|path| fs::resolve(&path)).transpose()?;
        if let Some(index) =
            index.filter(|path| path.parent() == theirs.path().canonicalize().ok().as_deref())
        {
            reading = reading.env("GIT_INDEX_FILE", index);
        }
        let writing = (reading.clone())
            .config("core.splitIndex=false")
            .config("core.sparseCheckout=false")
            .config("core.safecrlf=false")
            .config("core.looseCompression=1")
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .env("GIT_OBJECT_DIRECTORY", top.join("objects"));
        Ok(Self {
            store: Repo { top },
            left_out: Vec::new(),
            checkout: checkout.clone(),
            home: home.clone(),
            reading,
            writing,
            _scratch: scratch,
        })
    }

    /// Staged, edited and untracked files.
    pub fn edits(&self) -> Result<Vec<Edit>> {
        let status = (self.reading.clone())
            .args(["status", "--porcelain=v2", "-z", "--no-renames"])
            // Looking for edits inside a submodule would run that repository's filters.
            .args(["--untracked-files=all", "--ignore-submodules=dirty"])
            .run()
            .hint("Check that `git status` works here.")?;
        let mut edits: Vec<Edit> =
            status.split(|&byte| byte == 0).filter_map(Edit::parse).collect();
        if self.home.dir().starts_with(&self.checkout.top) {
            edits.retain(|edit| !self.home.holds(&self.checkout.top.join(&edit.path)));
        }
        Ok(edits)
    }

    /// `None` stands for the empty tree, before the first commit.
    pub fn tree_of(&self, commit: Option<&ObjectId>) -> Result<ObjectId> {
        match commit {
            Some(commit) => self.checkout.tree_of(commit),
            None => Ok(self.store.open()?.treebuilder(None)?.write()?.into()),
        }
    }

    /// The tree that `git commit` would make.
    pub fn staged(&self, head: Option<&ObjectId>, edits: &[Edit]) -> Result<ObjectId> {
        if let Some(edit) = edits.iter().find(|edit| edit.is_conflicted) {
            let cause =
                format!("{} has a conflict, so nothing is staged for it", edit.path.display());
            let next_step = "Resolve it and `git add` it, or use `--scope working-tree`.";
            return Err(Problem::new(cause, next_step).into());
        }
        let mut entries = Vec::new();
        for edit in edits {
            if let Some(staged) = &edit.staged {
                entries.extend(
                    [staged.as_bytes(), b"\t", edit.path.as_os_str().as_bytes(), b"\0"].concat(),
                );
            }
        }
        self.write(head, [(&["--index-info"][..], entries)])
    }

    /// The tree that `git add --all` and `git commit` would make.
    pub fn working(&mut self, head: Option<&ObjectId>, edits: &[Edit]) -> Result<ObjectId> {
        let theirs = self.checkout.open()?;
        let (mut gone, mut present, mut bytes) = (Vec::new(), Vec::new(), 0);
        if edits.len() > MAX_FILES {
            return Err(too_much(&format!("{MAX_FILES} files")).into());
        }
        for edit in edits {
            let name = [edit.path.as_os_str().as_bytes(), b"\0"].concat();
            match self.weigh(&theirs, edit) {
                Ok(None) => gone.extend(name),
                Ok(Some(size)) => {
                    present.extend(name);
                    bytes += size;
                }
                Err(why) => self.left_out.push(OmittedFile::new(&edit.path, why)),
            }
        }
        if bytes > MAX_BYTES {
            return Err(too_much(&format!("{} MiB", MAX_BYTES >> 20)).into());
        }
        let remove = (&["--force-remove", "--stdin"][..], gone);
        self.write(head, [remove, (&["--add", "--remove", "--replace", "--stdin"], present)])
    }

    /// The file's size, or `None` if there is nothing at its path that git would store.
    fn weigh(&self, theirs: &Repository, edit: &Edit) -> Result<Option<u64>, Withheld> {
        if edit.is_repository() {
            return Err(Withheld::Repository);
        }
        let file = self.checkout.top.join(&edit.path);
        let is_direct = |dir: &Path| dir.canonicalize().is_ok_and(|real| real == dir);
        // A file that was removed from the index is listed again as untracked, unless it is now
        // ignored.
        let is_unstaged = edit.staged.as_ref().is_some_and(|staged| staged.starts_with("000000"));
        let found = file.symlink_metadata().ok();
        let Some(found) = found.filter(|_| !is_unstaged && file.parent().is_some_and(is_direct))
        else {
            return Ok(None);
        };
        if !found.is_file() {
            let is_submodule = found.is_dir() && file.join(".git").exists();
            return Ok((found.is_symlink() || is_submodule).then_some(0));
        }
        let filter = theirs.get_attr(&edit.path, "filter", AttrCheckFlags::default());
        let filter = filter.ok().flatten().unwrap_or_default();
        if is_cipher(filter) {
            return Err(Withheld::Credentials);
        }
        let opened = File::open(&file).map_err(|_| Withheld::Unreadable)?;
        if found.len() <= MAX_FILE_BYTES {
            return Ok(Some(found.len()));
        }
        let mut start = Vec::new();
        match opened.take(1 << 16).read_to_end(&mut start) {
            Ok(_) if tree::is_binary(&start) => Err(Withheld::Binary),
            _ => Err(Withheld::TooLarge),
        }
    }

    fn write<const N: usize>(
        &self,
        head: Option<&ObjectId>,
        updates: [(&[&str], Vec<u8>); N],
    ) -> Result<ObjectId> {
        let (start, git) = (self.tree_of(head)?, || self.writing.clone());
        if updates.iter().all(|(_, input)| input.is_empty()) {
            return Ok(start);
        }
        git().arg("read-tree").arg(&start).run()?;
        for (flags, input) in updates.into_iter().filter(|(_, input)| !input.is_empty()) {
            git().args(["update-index", "-z"]).args(flags).input(input).run()?;
        }
        git().args(["write-tree", "--missing-ok"]).object_id()
    }
}

impl Edit {
    /// Whether this is an untracked nested repository, which is the only kind of folder that
    /// `git status` lists here.
    pub fn is_repository(&self) -> bool {
        self.path.as_os_str().as_bytes().ends_with(b"/")
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let count = match line.first()? {
            b'?' => 2,
            b'1' => 9,
            b'u' => 11,
            _ => return None,
        };
        let fields: Vec<&[u8]> = line.splitn(count, |&byte| byte == b' ').collect();
        let staged = match fields[..] {
            [b"1", [index, _], _, _, mode, _, _, object, _] if *index != b'.' => {
                Some(String::from_utf8_lossy(&[mode, object].join(&b' ')).into_owned())
            }
            _ => None,
        };
        Some(Self {
            path: OsStr::from_bytes(fields.get(count - 1)?).into(),
            is_conflicted: line[0] == b'u',
            staged,
        })
    }
}

fn too_much(limit: &str) -> Problem {
    Problem::new(
        format!("more than {limit} are changed or untracked"),
        "Add what is built or downloaded to .gitignore, or stage a part and use `--scope staged`.",
    )
}
