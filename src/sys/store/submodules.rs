//! Submodules. Each has a store of its own, filled from the user's checkout before any remote.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::ObjectType;
use sha2::{Digest, Sha256};

use super::{COPY_DEADLINE, Origin, Store};
use crate::sys::{Git, GitConfig, ObjectId, Repo, Stopped, text};

struct Declared {
    name: String,
    path: PathBuf,
    commit: ObjectId,
    /// `None` for one that is marked `update = none`.
    url: Option<String>,
}

impl Store {
    pub fn of_submodule(&self, path: &Path) -> Self {
        let name = hex::encode(&Sha256::digest(path.as_os_str().as_bytes())[..8]);
        Self { dir: self.dir.join("modules").join(name), ..self.clone() }
    }

    /// Returns a sentence for each submodule or file that could not be had.
    pub fn import_submodules(
        &self,
        from: Option<&Origin>,
        commit: &ObjectId,
    ) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        for submodule in self.declared(from, commit)? {
            let (store, commit) = (self.of_submodule(&submodule.path), &submodule.commit);
            let local = from.and_then(|origin| submodule.clone_in(origin));
            let imported = match (local, &submodule.url) {
                (Some(repo), _) => Origin::open(&repo, &self.env).and_then(|origin| {
                    store.import(&origin, commit)?;
                    store.import_files(&origin, commit)
                }),
                (None, _) if store.has_imported(commit) => store.import_submodules(None, commit),
                (None, Some(url)) => {
                    store.fetch(url, commit).and_then(|()| store.import_submodules(None, commit))
                }
                (None, None) => continue,
            };
            match imported {
                Ok(inside) => missing.extend(inside),
                Err(error) if error.is::<Stopped>() => return Err(error),
                Err(error) => missing.push(format!(
                    "the submodule {} stays empty, as your checkout lacks its commit and {}",
                    submodule.path.display(),
                    text::without_url_credentials(
                        format!("{error:#}").lines().next().unwrap_or_default()
                    ),
                )),
            }
        }
        Ok(missing)
    }

    fn declared(&self, from: Option<&Origin>, commit: &ObjectId) -> Result<Vec<Declared>> {
        let repository = self.repo().open()?;
        let tree = commit.tree_in(&repository)?;
        let Some(file) = tree.get_name(".gitmodules") else {
            return Ok(Vec::new());
        };
        let declared =
            GitConfig::list(self.git().args(["config", "--blob", &file.id().to_string()]))?;
        let own = GitConfig::list(self.git().arg("config"))?;
        let users = from.map_or(&own, |origin| &origin.config);
        let parent_url = (users.get("remote.origin.url").map(str::to_owned))
            .or_else(|| Some(from?.repo.top.display().to_string()));
        let submodule = |(key, path): (&str, &str)| {
            let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
            let setting = |key: &str| {
                let key = format!("submodule.{name}.{key}");
                users.get(&key).or_else(|| declared.get(&key))
            };
            let entry = tree.get_path(Path::new(path)).ok()?;
            let url = setting("url").filter(|_| setting("update") != Some("none"));
            (entry.kind() == Some(ObjectType::Commit)).then(|| Declared {
                name: name.to_owned(),
                path: Path::new(path).components().collect(),
                commit: entry.id().into(),
                url: url.map(|url| absolute_url(url, parent_url.as_deref().unwrap_or_default())),
            })
        };
        Ok(declared.iter().filter_map(submodule).collect())
    }

    /// Runs with the user's credentials, and with git's own limits on where a submodule may lead.
    fn fetch(&self, url: &str, commit: &ObjectId) -> Result<()> {
        let _lock = self.lock()?;
        self.configure(None, commit)?;
        let fetch = Git::new(&self.dir, &self.env)
            .env("GIT_DIR", &self.dir)
            .env("GIT_PROTOCOL_FROM_USER", "0")
            .config("fetch.unpackLimit=1")
            .args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"])
            .args(["--", url, commit.as_str()]);
        fetch.deadline(COPY_DEADLINE).stop(&self.stop).unattended().run()?;
        // The addresses of its own submodules may be relative to this one.
        let remember = ["config", "remote.origin.url", &text::without_url_credentials(url)];
        self.git().args(remember).run()?;
        self.add_history(&[], commit)
    }
}

impl Declared {
    /// The user's own clone of it, if that has the commit. It need not be checked out.
    fn clone_in(&self, parent: &Origin) -> Option<Repo> {
        let repository = parent.repo.open().ok()?;
        let is_plain_name = !self.name.split('/').any(|part| matches!(part, "" | ".."));
        let git_dirs =
            [repository.path(), repository.commondir()].into_iter().filter(|_| is_plain_name);
        let places = git_dirs.map(|dir| dir.join("modules").join(&self.name));
        ([parent.repo.top.join(&self.path)].into_iter().chain(places))
            .map(|top| Repo { top })
            .find(|repo| repo.has(&self.commit))
    }
}

/// An address that starts with `./` or `../` is relative to that of the parent repository.
fn absolute_url(url: &str, parent: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.to_owned();
    }
    let mut absolute = format!("{}/", parent.trim_end_matches('/'));
    for part in url.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            let folder = absolute.trim_end_matches('/').rfind(['/', ':']);
            absolute.truncate(folder.map_or(0, |at| at + 1));
        } else {
            absolute.extend([part, "/"]);
        }
    }
    absolute.trim_end_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_addresses_resolve_as_git_resolves_them() {
        for (url, parent, absolute) in [
            (
                "../lib.git",
                "https://host.invalid/team/app.git",
                "https://host.invalid/team/lib.git",
            ),
            ("../../other/lib", "git@host.invalid:team/app", "git@host.invalid:other/lib"),
            ("./lib", "/srv/app/", "/srv/app/lib"),
            ("ssh://host.invalid/lib", "/srv/app", "ssh://host.invalid/lib"),
        ] {
            assert_eq!(absolute_url(url, parent), absolute);
        }
    }
}
