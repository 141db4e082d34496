//! Bringing a commit of the user's into the store. Their repository is only read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::view::named_object;
use super::{COPY_DEADLINE, Store};
use crate::sys::{Env, Git, GitConfig, Hint, ObjectId, Problem, Repo, fs, text};

/// The settings that decide which bytes a checkout has, and who commits.
const INHERITED: [&str; 8] = [
    "core.autocrlf",
    "core.eol",
    "core.filemode",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.symlinks",
    "user.email",
    "user.name",
];

const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/*/HEAD",
    "refs/remotes/*/main",
    "refs/remotes/*/master",
];

/// A repository of the user's, with the settings that apply there.
pub struct Origin {
    pub repo: Repo,
    pub config: GitConfig,
}

impl Origin {
    pub fn open(repo: &Repo, env: &Env) -> Result<Self> {
        repo.open()?;
        Ok(Self { repo: repo.clone(), config: GitConfig::read(&repo.top, env)? })
    }

    pub(super) fn objects(&self) -> Result<PathBuf> {
        Ok(self.repo.common_dir()?.join("objects"))
    }

    /// The remote from which a partial clone gets what it lacks.
    fn promisor(&self) -> Option<&str> {
        let mut keys = self.config.iter().filter(|(_, value)| *value == "true");
        keys.find_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".promisor"))
            .or(self.config.get("extensions.partialclone"))
    }
}

impl Store {
    /// Creates the store without any history. `like` is any object of the repository.
    pub fn create(&self, from: &Origin, like: &ObjectId) -> Result<()> {
        let _lock = self.lock()?;
        self.configure(Some(from), like)
    }

    /// Copies a commit with its history, the tags and branches along that history, and the default
    /// branch, against which checks compare. Repeating it brings those names up to date.
    pub fn import(&self, from: &Origin, commit: &ObjectId) -> Result<()> {
        let _lock = self.lock()?;
        self.configure(Some(from), commit)?;
        if !from.repo.has(commit) {
            let gone = format!("the commit {} is no longer in the repository", commit.short());
            ensure!(self.has_imported(commit), Problem::new(gone, "Plan again."));
            return Ok(());
        }
        self.follow_shallow_commits(from)?;
        let list = Git::new(&from.repo.top, &self.env)
            .offline()
            .args(["for-each-ref", "--format=%(objectname) %(refname)"]);
        let defaults = list.clone().args(DEFAULT_BRANCHES).line()?;
        let merged = list.arg("--merged").arg(commit);
        let along = merged.args(["refs/heads", "refs/remotes", "refs/tags"]).line()?;
        let mut names = BTreeSet::from_iter(along.lines().chain(defaults.lines()));
        names.retain(|line| !line.contains(" refs/heads/selfdex"));

        let others = Vec::from_iter(defaults.lines().filter_map(named_object));
        self.add_histories(&from.repo, commit, &others)?;
        let stored = self.repo().open()?;
        let named = names.iter().copied().filter_map(named_object);
        let tags = Vec::from_iter(named.filter(|id| stored.revparse_single(id.as_str()).is_err()));
        if !tags.is_empty() {
            self.copy_objects(&[from.objects()?], &tags)?;
        }
        fs::replace(&self.names_file(commit), as_lines(names))
    }

    /// Gets what a checkout of an imported commit needs besides: the files that a partial clone
    /// lacks, LFS files and submodules. Returns a sentence for each that could not be had.
    pub fn import_files(&self, from: &Origin, commit: &ObjectId) -> Result<Vec<String>> {
        self.fetch_promised(from, commit)?;
        let mut missing = Vec::from_iter(self.import_lfs(from, commit)?);
        missing.extend(self.import_submodules(Some(from), commit)?);
        Ok(missing)
    }

    pub(in crate::sys) fn names_file(&self, commit: &ObjectId) -> PathBuf {
        self.dir.join("names").join(commit.as_str())
    }

    /// Creates the store, or brings its settings up to date. No filter but LFS is taken over: a
    /// filter may run a script from the tree, or decrypt a secret.
    pub(super) fn configure(&self, from: Option<&Origin>, commit: &ObjectId) -> Result<()> {
        for folder in ["objects/pack", "refs"] {
            fs::create_private_dir(&self.dir.join(folder))?;
        }
        let theirs = from.map(|origin| origin.config.clone()).unwrap_or_default();
        let mut config = (theirs.only(|key, _| INHERITED.contains(&key)))
            .with("core.repositoryFormatVersion", if commit.is_sha256() { "1" } else { "0" })
            .with("core.bare", "true")
            .with("core.attributesFile", self.dir.join("attributes").to_string_lossy());
        if commit.is_sha256() {
            config = config.with("extensions.objectFormat", "sha256");
        }
        if let Some(url) = theirs.get("remote.origin.url").filter(|url| url.contains(':')) {
            config = config.with("remote.origin.url", text::without_url_credentials(url));
        }
        if from.is_some_and(|origin| self.uses_lfs(origin)) {
            config = (config.with("filter.lfs.process", "git-lfs filter-process"))
                .with("filter.lfs.required", "true")
                .with("lfs.skipDownloadErrors", "true");
        }
        let mut files = vec![
            ("HEAD", b"ref: refs/heads/none\n".to_vec()),
            ("config", config.to_text().into_bytes()),
        ];
        if let Some(origin) = from {
            let common = origin.repo.common_dir()?;
            let global = |key, default| rules_in(theirs.global_rules(key, default, &self.env));
            let local = |name| rules_in(Some(common.join(name)));
            files.extend([
                (
                    "info/exclude",
                    [global("core.excludesfile", "ignore"), local("info/exclude")].concat(),
                ),
                // Git ranks the project's `.gitattributes` between these two files, so they cannot
                // be joined.
                ("attributes", global("core.attributesfile", "attributes")),
                ("info/attributes", local("info/attributes")),
            ]);
        }
        for (name, content) in files {
            if std::fs::read(self.dir.join(name)).unwrap_or_default() != content {
                fs::replace(&self.dir.join(name), content)?;
            }
        }
        Ok(())
    }

    /// The store's history ends where that of the user's clone does, and grows when they deepen it.
    fn follow_shallow_commits(&self, from: &Origin) -> Result<()> {
        let file = self.dir.join("shallow");
        let theirs = fs::read_text(&from.repo.common_dir()?.join("shallow"))?.unwrap_or_default();
        let ours = fs::read_text(&file)?.unwrap_or_default();
        let theirs = BTreeSet::from_iter(theirs.lines());
        // A history that the store has already is not cut short, as its packs build on each other.
        let is_new = |end: &&str| named_object(end).is_some_and(|id| !self.repo().has(&id));
        let mut ends =
            BTreeSet::from_iter(theirs.iter().copied().filter(is_new).chain(ours.lines()));
        if ends.is_empty() {
            return Ok(());
        }
        fs::replace(&file, as_lines(ends.iter().copied()))?;
        let (repository, mut parents) = (from.repo.open()?, Vec::new());
        for end in ours.lines().filter(|end| !theirs.contains(end)) {
            if let Ok(commit) =
                repository.revparse_single(end).and_then(|found| found.peel_to_commit())
            {
                parents.extend(commit.parent_ids().map(ObjectId::from));
                ends.remove(end);
            }
        }
        let objects = [from.objects()?];
        parents.iter().try_for_each(|parent| self.add_history(&objects, parent))?;
        if ends.is_empty() { fs::remove(&file) } else { fs::replace(&file, as_lines(ends)) }
    }

    fn fetch_promised(&self, from: &Origin, commit: &ObjectId) -> Result<()> {
        let Some(remote) = from.promisor() else {
            return Ok(());
        };
        let missing = || -> Result<String> {
            let list = self.git().args(["rev-list", "--objects", "--no-walk", "--missing=print"]);
            let listed = list.arg(commit).line()?;
            Ok(as_lines(listed.lines().filter_map(|line| line.strip_prefix('?'))))
        };
        // A clone without trees learns which files it lacks only from the first fetch.
        for _ in 0..2 {
            let wanted = missing()?;
            if wanted.is_empty() {
                break;
            }
            // The user's remote and credentials are used, and the objects go to the store.
            Git::new(&from.repo.top, &self.env)
                .env("GIT_OBJECT_DIRECTORY", self.objects())
                .borrowing(&[from.objects()?])
                .config("fetch.negotiationAlgorithm=noop")
                .args(["fetch", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"])
                .args(["--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote])
                .input(wanted)
                .deadline(COPY_DEADLINE)
                .stop(&self.stop)
                .unattended()
                .run()
                .hint("This partial clone lacks files of the base commit. Make its remote reachable, then resume.")?;
        }
        Ok(())
    }
}

fn as_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

/// Like git, this treats an unreadable file as empty.
fn rules_in(file: Option<PathBuf>) -> Vec<u8> {
    let text = file.and_then(|file| fs::read_text(&file).ok()?);
    text.map(|text| (text + "\n").into_bytes()).unwrap_or_default()
}
