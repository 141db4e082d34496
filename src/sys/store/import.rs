//! Bringing a commit of the user's into the store. Their repository is only read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};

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
    pub fn has_imported(&self, commit: &ObjectId) -> bool {
        self.dir.join("refs/bases").join(commit.as_str()).exists()
    }

    /// Creates the store without any history. `like` is any object of the repository.
    pub fn create(&self, from: &Origin, like: &ObjectId) -> Result<()> {
        let _lock = self.lock()?;
        self.configure(Some(from), like)
    }

    /// Copies a commit with its history, and the tags and branches along that history.
    pub fn import(&self, from: &Origin, commit: &ObjectId) -> Result<()> {
        let _lock = self.lock()?;
        self.configure(Some(from), commit)?;
        if self.has_imported(commit) {
            return Ok(());
        }
        let gone = format!("the commit {} is no longer in the repository", commit.short());
        ensure!(from.repo.has(commit), Problem::new(gone, "Plan again."));
        self.note_shallow_commits(from)?;
        let names = Git::new(&from.repo.top, &self.env)
            .offline()
            .args(["for-each-ref", "--format=%(objectname) %(refname)", "--merged"])
            .arg(commit)
            .args(["refs/heads", "refs/remotes", "refs/tags"])
            .line()?;
        let names = names.lines().filter(|line| !line.contains(" refs/heads/selfdex"));
        let names: String = names.flat_map(|line| [line, "\n"]).collect();
        let named =
            names.lines().filter_map(|line| line.split(' ').next()?.to_owned().try_into().ok());
        self.copy_objects(&[from.objects()?], &Vec::from_iter(named.chain([commit.clone()])))?;
        fs::replace(&self.names_file(commit), names)?;
        self.mark_imported(commit)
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

    pub(super) fn mark_imported(&self, commit: &ObjectId) -> Result<()> {
        self.set_ref(&format!("refs/bases/{commit}"), commit)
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
            .with("core.bare", "true");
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
            for (file, key, default) in [
                ("info/exclude", "core.excludesfile", "ignore"),
                ("info/attributes", "core.attributesfile", "attributes"),
            ] {
                files.push((file, theirs.local_rules(key, default, &common.join(file), &self.env)));
            }
        }
        for (name, content) in files {
            if std::fs::read(self.dir.join(name)).unwrap_or_default() != content {
                fs::replace(&self.dir.join(name), content)?;
            }
        }
        Ok(())
    }

    /// The store's history ends wherever that of any clone which it was copied from ended.
    fn note_shallow_commits(&self, from: &Origin) -> Result<()> {
        let Some(theirs) = fs::read_text(&from.repo.common_dir()?.join("shallow"))? else {
            return Ok(());
        };
        let ours = fs::read_text(&self.dir.join("shallow"))?.unwrap_or_default();
        let all = BTreeSet::from_iter(theirs.lines().chain(ours.lines()));
        fs::replace(
            &self.dir.join("shallow"),
            String::from_iter(all.iter().flat_map(|id| [id, "\n"])),
        )
    }

    fn fetch_promised(&self, from: &Origin, commit: &ObjectId) -> Result<()> {
        let Some(remote) = from.promisor() else {
            return Ok(());
        };
        let missing = || -> Result<String> {
            let list = self.git().args(["rev-list", "--objects", "--no-walk", "--missing=print"]);
            let listed = list.arg(commit).line()?;
            Ok(listed
                .lines()
                .filter_map(|line| line.strip_prefix('?'))
                .flat_map(|id| [id, "\n"])
                .collect())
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
