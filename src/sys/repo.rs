//! Finding a repository and reading its refs, through git2, which runs no program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use git2::{ErrorCode, ObjectFormat, Repository, Tree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Hint, Problem};

/// A SHA-1 or SHA-256 object name. Being all hex, it is safe as a git argument.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, derive_more::Display)]
#[serde(try_from = "String")]
pub struct ObjectId(String);

impl ObjectId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..8]
    }

    pub fn is_sha256(&self) -> bool {
        self.0.len() == 64
    }

    /// The tree that this names, or that of the commit which it names.
    pub fn tree_in<'r>(&self, git: &'r Repository) -> Result<Tree<'r>, git2::Error> {
        git.revparse_single(self.as_str())?.peel_to_tree()
    }

    pub(super) fn format(&self) -> ObjectFormat {
        if self.is_sha256() { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 }
    }
}

impl TryFrom<String> for ObjectId {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> Result<Self> {
        let valid = matches!(hex.len(), 40 | 64) && hex.bytes().all(|b| b.is_ascii_hexdigit());
        ensure!(valid, "{hex:?} is not a git object id");
        Ok(Self(hex))
    }
}

impl From<git2::Oid> for ObjectId {
    fn from(oid: git2::Oid) -> Self {
        Self(oid.to_string())
    }
}

impl AsRef<OsStr> for ObjectId {
    fn as_ref(&self) -> &OsStr {
        self.0.as_ref()
    }
}

/// Whether git takes this for a branch, and neither git nor a person could take it for anything else.
pub fn is_branch_name(name: &str) -> bool {
    name.len() <= 200
        && !name.contains(super::text::is_unprintable)
        && !name.starts_with("refs/")
        && name != "@"
        && git2::Branch::name_is_valid(name).unwrap_or(false)
}

/// A repository, named by the top folder of its checkout, or by its own folder if it is bare.
#[derive(Debug, Clone)]
pub struct Repo {
    pub top: PathBuf,
}

impl Repo {
    /// The checkout that holds `dir`, or `None` for a folder outside any.
    pub fn discover(dir: &Path) -> Result<Option<Self>> {
        let repository = match Repository::discover(dir) {
            Ok(repository) => repository,
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(None),
            Err(error) => return Err(error).hint("Check that `git status` works in that folder."),
        };
        let top = repository.workdir().ok_or_else(|| {
            let cause = format!("{} is a bare repository", dir.display());
            Problem::new(cause, "Clone it, and plan in the clone.")
        })?;
        Ok(Some(Self { top: top.canonicalize()? }))
    }

    /// A handle is not shared between threads, so each opens its own.
    pub fn open(&self) -> Result<Repository> {
        Repository::open(&self.top)
            .map_err(|error| anyhow!("cannot open the repository at {}: {}", self.top.display(), error.message()))
            .hint("If the project has moved, run this command in its new folder. A run's edits are safe.")
    }

    /// The git folder that all worktrees share.
    pub fn common_dir(&self) -> Result<PathBuf> {
        Ok(self.open()?.commondir().canonicalize()?)
    }

    /// Whether a tree can be there without its files.
    pub fn is_partial(&self) -> Result<bool> {
        let packs = super::fs::list(&self.common_dir()?.join("objects/pack"))?;
        Ok(packs.iter().any(|file| file.extension().is_some_and(|end| end == "promisor")))
    }

    /// The commit that a name such as `HEAD` or `refs/heads/main` stands for, if there is one.
    pub fn commit_at(&self, name: &str) -> Result<Option<ObjectId>> {
        match self.open()?.refname_to_id(name) {
            Ok(oid) => Ok(Some(oid.into())),
            Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::UnbornBranch) => {
                Ok(None)
            }
            Err(error) => Err(error).with_context(|| format!("cannot read {name}")),
        }
    }

    /// The branch that is checked out, or `None` on a detached head.
    pub fn branch(&self) -> Result<Option<String>> {
        let repository = self.open()?;
        let head = repository.head()?;
        let name = String::from_utf8_lossy(head.shorthand_bytes());
        Ok(head.is_branch().then(|| name.into_owned()))
    }

    /// Git finds this out about the file system when it makes a repository.
    pub fn ignores_case(&self) -> bool {
        self.open().is_ok_and(|git| {
            git.config().and_then(|config| config.get_bool("core.ignorecase")) == Ok(true)
        })
    }

    pub fn has(&self, id: &ObjectId) -> bool {
        self.open().is_ok_and(|repository| repository.revparse_single(id.as_str()).is_ok())
    }

    /// The commit and its nearest ancestors, as far as they can be read.
    pub fn ancestors(&self, commit: &ObjectId, limit: usize) -> Vec<ObjectId> {
        let Ok(repository) = self.open() else { return Vec::new() };
        let first =
            repository.revparse_single(commit.as_str()).and_then(|object| object.peel_to_commit());
        let line = std::iter::successors(first.ok(), |commit| commit.parent(0).ok());
        line.take(limit).map(|commit| commit.id().into()).collect()
    }

    /// The newest commit that is in the history of all of these, if there is one.
    pub fn merge_base(&self, commits: &[&ObjectId]) -> Option<ObjectId> {
        let repository = self.open().ok()?;
        let found = commits.iter().filter_map(|id| repository.revparse_single(id.as_str()).ok());
        let ids = Vec::from_iter(found.map(|object| object.id()));
        repository.merge_base_octopus(&ids).ok().map(ObjectId::from)
    }

    /// Whether `commit` is `tip` or one of its ancestors. False if the repository lacks `commit`.
    pub fn contains(&self, tip: &ObjectId, commit: &ObjectId) -> Result<bool> {
        let repository = self.open()?;
        let find =
            |id: &ObjectId| repository.revparse_single(id.as_str()).map(|object| object.id());
        Ok(match find(commit) {
            Ok(older) => tip == commit || repository.graph_descendant_of(find(tip)?, older)?,
            Err(_) => false,
        })
    }

    /// As [`Self::contains`], for what is checked out. False before the first commit.
    pub fn head_contains(&self, commit: &ObjectId) -> Result<bool> {
        self.commit_at("HEAD")?.map_or(Ok(false), |head| self.contains(&head, commit))
    }

    pub fn tree_of(&self, commit: &ObjectId) -> Result<ObjectId> {
        Ok(commit.tree_in(&self.open()?)?.id().into())
    }
}
